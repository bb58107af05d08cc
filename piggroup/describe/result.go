package describe

import (
	"slices"
	"strings"
	"sync/atomic"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/lang/schema"
)

// leastSampled is how often the sample must have a value for that to be more than chance.
const leastSampled = 4

// field is one field of the input, and in the end all that is known of it.
type field struct {
	name     string
	number   int
	declared schema.Type
	// isEstimated says that it has more than mostExact values.
	isEstimated atomic.Bool

	summary summary
	// all has every value, and known those that are no placeholders.
	all, known ranking
}

// ranking counts different values, and finds the commonest.
type ranking struct {
	distinct        int64
	exact, inSample occurrences
}

// occurrences are those of one value.
type occurrences struct {
	text  string
	count int64
	first uint64 // the row that had it first
}

func (o *occurrences) keepCommoner(other occurrences) {
	if other.count > o.count || other.count == o.count && other.first < o.first {
		*o = other
		o.text = strings.Clone(o.text)
	}
}

func (r *ranking) add(exact, inSample occurrences) {
	r.distinct += int64(number.Bit(exact.count > 0))
	r.exact.keepCommoner(exact)
	r.inSample.keepCommoner(inSample)
}

// merger adds up the sorter's records, in which those of a field and those of a value lie together.
type merger struct {
	ctx   column.Context
	level byte // from which a row is in the sample

	field           *field
	key             []byte
	exact, inSample occurrences
	// texts and counts wait for the field's summary.
	texts  []string
	counts []int64
}

// finish merges what the workers have found, and returns the fields.
func (s *scan) finish() ([]*field, error) {
	partitions, err := s.sorter.Finish()
	m := merger{level: levelFor(s.rows)}
	for partition := 0; partition < partitions && err == nil; partition++ {
		err = s.sorter.Read(0, partition, func(b *spill.Batch) error {
			for i, key := range b.Keys {
				m.add(s.fields, key, b.Payloads[i], b.Positions[i])
			}
			return nil
		})
	}
	m.endValue()
	m.endField()
	for _, own := range s.workers {
		for _, t := range own.tallies {
			if t != nil {
				t.field.summary.merge(&t.summary)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(s.fields), func(f *field) bool { return f.declared.Rest != schema.NoRest }), err
}

func (m *merger) add(fields []*field, key, payload string, position uint64) {
	if key != string(m.key) {
		m.endValue()
		m.key = append(m.key[:0], key...)
		at, rest := number.CutUvarint(value.View(m.key))
		_, text := number.CutUvarint(rest)
		if fields[at] != m.field {
			m.endField()
			m.field = fields[at]
			m.field.summary.mayBeText = !m.field.hasValueType()
		}
		m.exact, m.inSample = occurrences{text: text}, occurrences{text: text}
	}
	if payload[0] != counted {
		m.inSample.count += int64(number.Bit(payload[0] >= m.level))
		return
	}
	if m.exact.count == 0 {
		m.exact.first = position // equal keys come in the order of their positions
	}
	count, _ := number.CutUvarint(payload[1:])
	m.exact.count += int64(count)
}

func (m *merger) endValue() {
	const mostBytes = 1 << 20
	if m.field == nil {
		return
	}
	m.field.all.add(m.exact, m.inSample)
	if !number.IsPlaceholder(m.exact.text) {
		m.field.known.add(m.exact, m.inSample)
	}
	if m.exact.count > 0 {
		m.texts, m.counts = append(m.texts, m.ctx.Clone(m.exact.text)), append(m.counts, m.exact.count)
	}
	if len(m.texts) == piece || len(m.exact.text)*len(m.texts) > mostBytes {
		m.summarize()
	}
}

// summarize also sketches the values, since the field may yet prove to have too many.
func (m *merger) summarize() {
	if len(m.texts) > 0 {
		m.field.summary.add(&m.ctx, m.texts, m.counts)
		m.field.summary.sketchAll(m.texts)
	}
	m.texts, m.counts = m.texts[:0], m.counts[:0]
	m.ctx.Release(column.Mark{})
}

func (m *merger) endField() {
	if m.field == nil {
		return
	}
	m.summarize()
	if m.field.all.distinct > mostExact {
		m.field.isEstimated.Store(true)
	}
	if !m.field.isEstimated.Load() {
		m.field.summary.sketch = nil
	}
}

// hasValueType reports whether the field is declared to hold something else than text.
func (f *field) hasValueType() bool { return !f.declared.Kind.IsText() }

func (f *field) kind() schema.Kind {
	if f.declared.Kind.IsUntyped() {
		return f.summary.narrowest()
	}
	return f.declared.Kind
}

func (f *field) hasUnsettledDates() bool {
	return f.kind() == schema.DateTime && f.summary.kinds&(ambiguous|dayFirst|monthFirst) == ambiguous && datetime.DefaultDateOrder() == datetime.UnknownOrder
}

// bounds returns the lowest and the highest value, by the order of the field's type.
func (f *field) bounds() (low, high string) {
	s := &f.summary
	switch kind := f.kind(); {
	case kind.IsNested() || f.hasUnsettledDates():
		return "", ""
	case kind.IsNumber():
		return s.numbers.lowText, s.numbers.highText
	case kind == schema.Boolean:
		return s.known.lowText, s.known.highText
	case kind == schema.DateTime:
		e := &s.times[number.Bit(s.kinds&dayFirst == 0)]
		return e.lowText, e.highText
	}
	return s.texts.lowText, s.texts.highText
}

// row returns the field's row of the result, given the number of rows in the input.
func (f *field) row(rows int64, untyped schema.Kind) value.Value {
	kind, values, ranked := f.kind(), f.summary.values, &f.all
	if f.declared.Kind.IsUntyped() && kind != schema.Chararray {
		values, ranked = values-f.summary.placeholders, &f.known
	}
	distinct, commonest := ranked.distinct, ranked.exact.text
	if f.isEstimated.Load() {
		distinct, commonest = min(max(int64(f.summary.sketch.Estimate()), mostExact+1), values), ""
		if ranked.inSample.count >= leastSampled {
			commonest = ranked.inSample.text
		}
	}
	var mean value.Value
	if kind.IsNumber() {
		mean = f.summary.mean()
	}
	cell := func(text string) value.Value {
		switch {
		case text == "":
			return value.Value{}
		case kind == schema.Chararray && untyped == schema.Auto:
			return jsonl.AsStrings(nil, value.Text(untyped, text))
		}
		return value.Text(untyped, text)
	}
	low, high := f.bounds()
	return value.Tuple([]value.Value{
		value.Chararray(f.name), value.Chararray(kind.String()), value.Long(rows - values), value.Long(distinct),
		cell(low), cell(high), mean, cell(commonest),
	})
}
