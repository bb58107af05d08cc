package builtin

import (
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/window"
)

// windowFold is an aggregate over the window of each row. S is its state.
type windowFold[S any] struct {
	empty S
	// read converts a tuple's first field. Nulls are then left out.
	read func(*Args, value.Value) value.Value
	add  func(*Args, *S, value.Value)
	// merge adds the state of some later rows.
	merge  func(state, later *S)
	result func(*Args, *S) value.Value
	// refoldUpTo is the width up to which a moving window is added up anew for each row, from left to right.
	refoldUpTo int
}

// compute takes linear time. A window that only grows, or is narrow, is added up from left to right. Any other is a moving frame.
func (f windowFold[S]) compute(w *bagWindow, results []value.Value) {
	inputs := w.Values(len(w.tuples))
	for i, tuple := range w.tuples {
		inputs[i] = f.read(w.Args, tuple.Field(0))
	}
	merge := func(earlier, later S) S {
		f.merge(&earlier, &later)
		return earlier
	}
	var frame window.Frame[S]
	var ring []S
	state := f.empty
	added, pushed := 0, 0 // the rows before these have been given to state and to frame
	for row := range results {
		start, end := w.bounds(row)
		start, end = max(start, 0), min(end, len(inputs))
		if start == 0 || end-start <= f.refoldUpTo {
			if start > 0 {
				state, added = f.empty, start
			}
			for ; added < end; added++ {
				f.addRow(w.Args, &state, inputs[added])
			}
			results[row] = f.result(w.Args, &state)
			continue
		}
		if ring == nil {
			ring, pushed = make([]S, end-start), start // no later window is wider
		}
		for pushed-frame.Len() < start {
			frame.Pop(ring, merge)
		}
		for ; pushed < end; pushed++ {
			state = f.empty
			f.addRow(w.Args, &state, inputs[pushed])
			frame.Push(ring, state, merge)
		}
		state = frame.Total(ring, merge)
		results[row] = f.result(w.Args, &state)
	}
}

func (f windowFold[S]) addRow(a *Args, state *S, v value.Value) {
	if !v.IsNull() {
		f.add(a, state, v)
	}
}
