package window

// Frame is an aggregate over a moving range of rows, which takes constant time for each row and never subtracts.
// S is the aggregate's state, and the zero Frame is empty. Each method takes the same ring, which has a place for each
// row of the frame, and a merge that adds the state of later rows to that of earlier ones.
//
// This is the two-stack method. Each place in the front part of the ring has the state of the rows from there to the end of
// that part. The back part has single rows, and back is their state. When the front is used up, the back takes its place.
type Frame[S any] struct {
	back               S
	first, front, size int32
}

// Len returns the number of rows in the frame.
func (f *Frame[S]) Len() int { return int(f.size) }

func (f *Frame[S]) place(ring []S, row int32) *S {
	at := int(f.first + row)
	if at >= len(ring) {
		at -= len(ring)
	}
	return &ring[at]
}

// Push adds a row at the end.
func (f *Frame[S]) Push(ring []S, row S, merge func(earlier, later S) S) {
	*f.place(ring, f.size) = row
	if f.size > f.front {
		row = merge(f.back, row)
	}
	f.back = row
	f.size++
}

// Pop drops the first row.
func (f *Frame[S]) Pop(ring []S, merge func(earlier, later S) S) {
	if f.front == 0 {
		for row := f.size - 2; row > 0; row-- {
			place := f.place(ring, row)
			*place = merge(*place, *f.place(ring, row+1))
		}
		f.front = f.size
	}
	f.first, f.front, f.size = f.first+1, f.front-1, f.size-1
	if int(f.first) == len(ring) {
		f.first = 0
	}
}

// Total returns the state of all the rows, of which there must be one.
func (f *Frame[S]) Total(ring []S, merge func(earlier, later S) S) S {
	switch f.front {
	case 0:
		return f.back
	case f.size:
		return ring[f.first]
	}
	return merge(ring[f.first], f.back)
}
