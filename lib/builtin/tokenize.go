package builtin

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"

	"pigpipe/lib/ascii"
	"pigpipe/lib/column"
	"pigpipe/lib/schema"
	"pigpipe/lib/value"
)

func tokenizeForms() []Form {
	text := paramOf[string]()
	list := forms(formOf[value.Value](tokenBags, text), formOf[value.Value](tokenBags, text, paramOf[*delimiters]()))
	for i := range list {
		list[i].pieces, list[i].Refine = tokenize, refineTokenize
	}
	return list
}

func refineTokenize(call *Call, form *Form) error {
	token := schema.Field{Name: "token", Type: schema.Of(pieceKind(call))}
	form.Result.Type = schema.BagOf(schema.Schema{token})
	form.Result.TupleName = "tuple_of_tokens"
	if call.Settings.Pig {
		form.Result.Name = "bag_of_tokenTuples_from_" + cmp.Or(call.Args[0].Name, "null")
	}
	return nil
}

// pieceKind is the type of the pieces that a function cuts from its first argument.
func pieceKind(call *Call) schema.Kind {
	if call.Args[0].Kind == schema.Auto {
		return schema.Auto
	}
	return schema.Chararray
}

// delimiters is a set of characters that end words.
type delimiters struct {
	text      string
	isASCII   bool
	has       [256]bool
	low, high byte
}

func (*delimiters) prepare(_ *Call, text string) (*delimiters, error) {
	return newDelimiters(text), nil
}

func newDelimiters(text string) *delimiters {
	d := &delimiters{text: text, isASCII: ascii.Valid(text), low: 0x7f}
	for _, c := range []byte(text) {
		d.has[c], d.low, d.high = true, min(d.low, c), max(d.high, c)
	}
	return d
}

// appendWords finds the bytes that may be delimiters without a branch on each, which costs
// a third of what a byte loop does.
func (d *delimiters) appendWords(words []string, s string) []string {
	if !d.isASCII {
		return slices.AppendSeq(words, strings.FieldsFuncSeq(s, func(r rune) bool { return strings.ContainsRune(d.text, r) }))
	}
	start := 0
	for base := 0; base < len(s); base += 64 {
		for mask := d.candidates(s, base); mask != 0; mask &= mask - 1 {
			if at := base + bits.TrailingZeros64(mask); d.has[s[at]] {
				if at > start {
					words = append(words, s[start:at])
				}
				start = at + 1
			}
		}
	}
	if start < len(s) {
		words = append(words, s[start:])
	}
	return words
}

// candidates returns a bit for each of up to 64 bytes of s from base: whether it is from low to high.
func (d *delimiters) candidates(s string, base int) uint64 {
	low, high := d.low, d.high
	pack := func(word uint64) uint64 { return ascii.Between(word, low, high) >> 7 * 0x0102040810204080 >> 56 }
	if len(s) < 8 {
		return pack(ascii.ShortWord(s)) & (1<<len(s) - 1)
	}
	var mask uint64
	at, end := base, min(base+64, len(s))
	for ; at+8 < end; at += 8 {
		mask |= pack(ascii.Word(s[at:])) << ((at - base) & 63)
	}
	return mask | pack(ascii.Word(s[end-8:]))>>((at+8-end)&63)<<((at-base)&63)
}

// tokenizer is a worker's state. It learns the number of words only at the end of a batch.
type tokenizer struct {
	defaults []*delimiters
	words    []string
	ends     []int // in words, for each row
}

func (t *tokenizer) split(a *Args) {
	if t.defaults == nil {
		t.defaults = []*delimiters{newDelimiters(` ",()*`)}
	}
	texts, sets := operandAt[string](a, 0), operand[*delimiters]{items: t.defaults}
	if len(a.columns) > 1 {
		sets = operandAt[*delimiters](a, 1)
	}
	t.words, t.ends = t.words[:0], t.ends[:0]
	for row := range a.N {
		if !a.isNull(row) {
			t.words = sets.at(row).appendWords(t.words, texts.at(row))
		}
		t.ends = append(t.ends, len(t.words))
	}
}

func tokenize(a *Args) Pieces {
	t := state[tokenizer](a)
	t.split(a)
	out := Pieces{Field: a.New(pieceKind(a.call), len(t.words)), Owners: a.Rows(len(t.words)), Nulls: a.nulls}
	copy(out.Field.Strs, t.words)
	// Counting up past the rows that end at each word spares a mispredicted branch for each row.
	clear(out.Owners)
	for _, end := range t.ends {
		if end < len(out.Owners) {
			out.Owners[end]++
		}
	}
	row := int32(0)
	for i, ended := range out.Owners {
		row += ended
		out.Owners[i] = row
	}
	return out
}

func tokenBags(a *Args) *column.Column {
	t := state[tokenizer](a)
	t.split(a)
	kind, fields, tuples := pieceKind(a.call), a.Values(len(t.words)), a.Values(len(t.words))
	for i, word := range t.words {
		fields[i], tuples[i] = value.Text(kind, word), value.Tuple(fields[i:i+1])
	}
	bags, start := a.Values(a.N), 0
	for row, end := range t.ends {
		bags[row], start = value.Bag(tuples[start:end]), end
	}
	return a.fromValues(bags)
}
