package expr

import (
	"maps"
	"slices"

	"pigpipe/lib/engine/column"
)

// frame is the rows on which the terms of one scope are being evaluated.
type frame struct {
	*column.Batch
	// shared has a column for each term that the scope computes only once.
	shared *column.Batch
	// outer is set when the rows are items of bags: row i belongs to row owners[i] of it.
	outer  *frame
	owners []int32
}

// frame starts the evaluation of a scope's terms on a batch.
func (s *scope) frame(ctx *column.Context, b *column.Batch, outer *frame, owners []int32) *frame {
	f := &frame{Batch: b}
	if s.captures {
		f.outer, f.owners = outer, owners
	}
	for _, watch := range s.watches {
		watch(ctx, f)
	}
	if len(s.shared) == 0 {
		return f
	}
	s.addShared(f)
	// A volatile term gets its one value now, before a reader can ask for only some of the rows.
	for _, t := range s.eager {
		if !t.onlyIfLarge || largeGroup(ctx) != nil {
			f.shared.Column(ctx, t.index)
		}
	}
	return f
}

// lazyFrame is frame for a part of a step that is computed ahead of the rest.
func (s *scope) lazyFrame(b *column.Batch) *frame {
	f := &frame{Batch: b}
	s.addShared(f)
	return f
}

func (s *scope) addShared(f *frame) {
	f.shared = column.Computed(f.N, len(s.shared), func(ctx *column.Context, i int, rows []int32) *column.Column {
		return s.shared[i].eval(ctx, f.pick(ctx, rows))
	})
}

// pick returns a frame of the given rows, which may repeat. Nil means every row.
func (f *frame) pick(ctx *column.Context, rows []int32) *frame {
	if rows == nil {
		return f
	}
	picked := &frame{Batch: f.Select(ctx, rows), outer: f.outer}
	if f.shared != nil {
		picked.shared = f.shared.Select(ctx, rows)
	}
	if f.outer != nil {
		picked.owners = column.Compose(ctx, f.owners, rows)
	}
	return picked
}

// keep is pick for rows that ascend without repeats.
func (f *frame) keep(ctx *column.Context, rows []int32) *frame {
	if len(rows) == f.N {
		return f
	}
	return f.pick(ctx, rows)
}

// fieldSet is the fields of a row that something reads.
type fieldSet struct {
	all    bool
	fields map[int]bool
}

func everyField() fieldSet { return fieldSet{all: true} }

func (s *fieldSet) add(field int) {
	if s.fields == nil {
		s.fields = map[int]bool{}
	}
	s.fields[field] = true
}

func (s *fieldSet) addAll(other fieldSet) {
	s.all = s.all || other.all
	for field := range other.fields {
		s.add(field)
	}
}

func (s fieldSet) with(other fieldSet) fieldSet {
	var both fieldSet
	both.addAll(s)
	both.addAll(other)
	return both
}

func (s fieldSet) list() (fields []int, all bool) {
	return slices.Sorted(maps.Keys(s.fields)), s.all
}
