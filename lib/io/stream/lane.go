package stream

import "maps"

// turn says which task may take an in-order step.
type turn struct {
	next int64
	// passed has the later tasks that will not want it.
	passed map[int64]bool
}

func (t *turn) pass(task int64) {
	if task < t.next {
		return
	}
	if t.passed == nil {
		t.passed = map[int64]bool{}
	}
	for t.passed[task] = true; t.passed[t.next]; t.next++ {
		delete(t.passed, t.next)
	}
}

// InLane is InOrder for one of several steps that each task takes in order. Each lane, which any pointer names,
// has its own turn, so tasks can be in different lanes at once.
func (w *Worker) InLane(lane any, step func() error) error {
	r := w.run
	r.mu.Lock()
	t := r.lanes[lane]
	if t == nil {
		t = &turn{r.ended.next, maps.Clone(r.ended.passed)}
		r.lanes[lane] = t
	}
	r.mu.Unlock()
	return w.inTurn(t, step)
}
