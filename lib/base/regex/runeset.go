package regex

import (
	"slices"
	"sort"
	"strconv"
	"unicode"
)

// runeSet holds the first and last rune of each of its ranges, in order, as regexp/syntax does.
type runeSet []rune

// setOf takes the runes of a string two at a time as ranges.
func setOf(ranges string) runeSet { return runeSet(ranges).sorted() }

func setOfTables(tables ...*unicode.RangeTable) runeSet {
	var set runeSet
	add := func(lo, hi, stride rune) {
		if stride == 1 {
			set = append(set, lo, hi)
			return
		}
		for r := lo; r <= hi; r += stride {
			set = append(set, r, r)
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return set.sorted()
}

// sorted makes a proper set of ranges that may overlap and come in any order.
func (s runeSet) sorted() runeSet {
	ranges := slices.Collect(slices.Chunk(s, 2))
	sort.Slice(ranges, func(i, j int) bool { return ranges[i][0] < ranges[j][0] })
	var out runeSet
	for _, r := range ranges {
		last := len(out) - 1
		if last > 0 && r[0] <= out[last]+1 {
			out[last] = max(out[last], r[1])
		} else {
			out = append(out, r...)
		}
	}
	return out
}

func (s runeSet) negated() runeSet {
	var out runeSet
	next := rune(0)
	for r := range slices.Chunk(s, 2) {
		if r[0] > next {
			out = append(out, next, r[0]-1)
		}
		next = r[1] + 1
	}
	if next <= unicode.MaxRune {
		out = append(out, next, unicode.MaxRune)
	}
	return out
}

func (s runeSet) union(t runeSet) runeSet { return slices.Concat(s, t).sorted() }

func (s runeSet) intersect(t runeSet) runeSet { return s.negated().union(t.negated()).negated() }

func (s runeSet) contains(r rune) bool {
	i, found := slices.BinarySearch(s, r)
	return found || i%2 == 1
}

// lastFoldingRune is the highest rune that has another letter case.
const lastFoldingRune = 0x1E943

// folded adds the other letter cases of its members, among the runes up to last.
func (s runeSet) folded(last rune) runeSet {
	out := slices.Clone(s)
	for span := range slices.Chunk(s, 2) {
		for r := span[0]; r <= min(span[1], last); r++ {
			for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
				if other <= last {
					out = append(out, other, other)
				}
			}
		}
	}
	return out.sorted()
}

// String formats the set as one atom, for RE2 and .NET alike.
func (s runeSet) String() string {
	if len(s) == 0 {
		return `[^\x{0}-\x{10ffff}]`
	}
	if len(s) == 2 && s[0] == s[1] {
		return string(appendEscaped(nil, s[0]))
	}
	out := []byte{'['}
	for r := range slices.Chunk(s, 2) {
		out = appendEscaped(append(appendEscaped(out, r[0]), '-'), r[1])
	}
	return string(append(out, ']'))
}

func appendEscaped(dst []byte, r rune) []byte {
	return append(strconv.AppendInt(append(dst, `\x{`...), int64(r), 16), '}')
}
