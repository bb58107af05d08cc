package describe

import (
	"cmp"
	"strings"
	"unsafe"

	"github.com/axiomhq/hyperloglog"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/lang/schema"
)

// kinds has a bit for each sort of text that a field has.
type kinds uint16

const (
	wholes kinds = 1 << iota
	fractions
	booleans
	times
	arrays
	objects
	words
	// codes are numbers such as 007, which a number's type would change.
	codes
	// Dates such as 25/3/2024, 3/25/2024 and 3/4/2024 are these as well as times.
	dayFirst
	monthFirst
	ambiguous
)

// summary is what some values of a field come to. Summaries merge, and the order of the values never shows.
type summary struct {
	// mayBeText says that a word makes the whole field text.
	mayBeText            bool
	values, placeholders int64
	kinds                kinds
	// texts has the extremes by bytes, known those of the values that are no placeholders, and numbers those by value.
	texts, known extremes[string]
	numbers      extremes[float64]
	// times has the extremes if the day comes first, and if the month does.
	times [2]extremes[uint64]

	count    int64 // of numbers
	decimals number.DecimalSum
	doubles  number.Precise // the numbers that are no decimals

	sketch *hyperloglog.Sketch
}

// extremes are the lowest and the highest of some texts, each of which has a place that orders it.
type extremes[T cmp.Ordered] struct {
	isSet             bool
	low, high         T
	lowText, highText string
}

// mayWiden is the quick test that spares most values the call of add.
func (e *extremes[T]) mayWiden(place T) bool { return place <= e.low || place >= e.high || !e.isSet }

// add breaks a tie by the text: 1.0 and 1.00 have one place, and so have whole numbers that a double can't tell apart.
func (e *extremes[T]) add(place T, text string) {
	if !e.isSet || place < e.low || place == e.low && text != e.lowText && number.CompareAuto(text, e.lowText) < 0 {
		e.low, e.lowText = place, strings.Clone(text)
	}
	if !e.isSet || place > e.high || place == e.high && text != e.highText && number.CompareAuto(text, e.highText) > 0 {
		e.high, e.highText = place, strings.Clone(text)
	}
	e.isSet = true
}

func (e *extremes[T]) merge(other *extremes[T]) {
	if other.isSet {
		e.add(other.low, other.lowText)
		e.add(other.high, other.highText)
	}
}

// addTexts finds the extremes of texts by their bytes.
func addTexts(e *extremes[string], texts ...string) {
	low, high := texts[0], texts[0]
	for _, text := range texts[1:] {
		if text < low {
			low = text
		} else if text > high {
			high = text
		}
	}
	for _, text := range [...]string{low, high} {
		if !e.isSet || text < e.low || text > e.high {
			text = strings.Clone(text)
			e.add(text, text)
		}
	}
}

// add takes some values. Each stands for as many rows as its count says, or without counts for one.
func (s *summary) add(ctx *column.Context, texts []string, counts []int64) {
	if counts == nil {
		s.values += int64(len(texts))
	} else {
		for _, count := range counts[:len(texts)] {
			s.values += count
		}
	}
	addTexts(&s.texts, texts...)
	if s.kinds&words != 0 && s.mayBeText {
		return // the field is text, whatever else comes
	}
	parsed := ctx.NewDecimals(len(texts))
	parsed.Parse(texts)
	var pending number.Decimal
	for i, text := range texts {
		count, scale := int64(1), int(parsed.Scales[i])
		if counts != nil {
			count = counts[i]
		}
		if scale == number.Unread || count > 1 {
			s.addOne(text, count)
			continue
		}
		s.addNumber(text, parsed.Float(i), scale == number.NoPoint, 1)
		// Neighbours mostly have one scale, and add up in a word.
		if max(scale, 0) != pending.Scale || pending.Digits > 1e17 || pending.Digits < -1e17 {
			s.decimals.Add(pending)
			pending = number.Decimal{Scale: max(scale, 0)}
		}
		pending.Digits += parsed.Digits[i]
	}
	s.decimals.Add(pending)
}

func (s *summary) addNumber(text string, place float64, isWhole bool, count int64) {
	s.count += count
	switch {
	case text[0] == '0' && len(text) > 1 && ascii.IsDigit(text[1]):
		s.kinds |= codes
	case isWhole:
		s.kinds |= wholes
	default:
		s.kinds |= fractions
	}
	if s.numbers.mayWiden(place) {
		s.numbers.add(place, text)
	}
}

// addOne takes a value of any sort.
func (s *summary) addOne(text string, count int64) {
	if place, isISO := datetime.ISOPlace(text); isISO {
		s.addTime(text, place, place)
		return
	}
	if _, place, class := number.ParseAuto(text); class != number.None {
		s.addNumber(text, place, class == number.Whole, count)
		s.addToSum(text, place, count)
		return
	}
	byDay, fit := datetime.Place(text, datetime.DayFirst)
	switch {
	case fit != datetime.NotADate:
		byMonth, _ := datetime.Place(text, datetime.MonthFirst)
		s.addTime(text, byDay, byMonth)
		s.kinds |= [...]kinds{datetime.DayFirstOnly: dayFirst, datetime.MonthFirstOnly: monthFirst, datetime.Ambiguous: ambiguous}[fit]
	case number.IsPlaceholder(text):
		s.placeholders += count
	case strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		s.kinds |= booleans
		addTexts(&s.known, text)
	case jsonl.MayBeNested(text) && jsonl.IsLiteral(text) && text[0] == '[':
		s.kinds |= arrays
	case jsonl.MayBeNested(text) && jsonl.IsLiteral(text):
		s.kinds |= objects
	default:
		s.kinds |= words
	}
}

func (s *summary) addTime(text string, byDay, byMonth uint64) {
	s.kinds |= times
	for i, place := range [...]uint64{byDay, byMonth} {
		if s.times[i].mayWiden(place) {
			s.times[i].add(place, text)
		}
	}
}

func (s *summary) addToSum(text string, nearest float64, count int64) {
	d, _, isDecimal := number.ParseDecimal(text)
	if !isDecimal {
		s.doubles = s.doubles.Plus(number.Precise{High: nearest}.Times(number.PreciseWhole(count)))
		return
	}
	// The product of a decimal and a count need not fit a decimal, so the sum is doubled up.
	var power number.DecimalSum
	for power.Add(d); count > 0; count >>= 1 {
		if count&1 != 0 {
			s.decimals.Merge(power)
		}
		power.Merge(power)
	}
}

// sketchAll counts texts towards the estimate of how many are different.
func (s *summary) sketchAll(texts []string) {
	if s.sketch == nil {
		s.sketch = hyperloglog.New16NoSparse()
	}
	for _, text := range texts {
		s.sketch.Insert(unsafe.Slice(unsafe.StringData(text), len(text)))
	}
}

func (s *summary) merge(other *summary) {
	s.values, s.placeholders, s.count = s.values+other.values, s.placeholders+other.placeholders, s.count+other.count
	s.kinds |= other.kinds
	s.texts.merge(&other.texts)
	s.known.merge(&other.known)
	s.numbers.merge(&other.numbers)
	s.times[0].merge(&other.times[0])
	s.times[1].merge(&other.times[1])
	s.decimals.Merge(other.decimals)
	s.doubles = s.doubles.Plus(other.doubles)
	if other.sketch != nil {
		s.sketchAll(nil)
		_ = s.sketch.Merge(other.sketch) // all have one precision
	}
}

// narrowest returns the narrowest type that fits the values of an untyped field.
func (s *summary) narrowest() schema.Kind {
	found := s.kinds &^ ambiguous
	switch found {
	case wholes:
		return schema.Long
	case fractions, wholes | fractions:
		return schema.Double
	case booleans:
		return schema.Boolean
	case times, times | dayFirst, times | monthFirst:
		return schema.DateTime
	case arrays:
		return schema.Bag
	case objects:
		return schema.Map
	}
	if s.values == 0 {
		return schema.Null
	}
	return schema.Chararray
}

func (s *summary) mean() value.Value {
	if s.count == 0 {
		return value.Value{}
	}
	if sum, fits := s.decimals.Decimal(); fits && s.doubles == (number.Precise{}) {
		return value.Fraction(schema.Real, sum.Over(number.Decimal{Digits: s.count})+0)
	}
	return value.Fraction(schema.Real, s.decimals.Precise().Plus(s.doubles).Rounded()/float64(s.count))
}
