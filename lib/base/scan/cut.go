package scan

import "unsafe"

// Cut fills cells with the text that follows the given mark of each row, from skip bytes after it up to the next mark.
// It reports whether any cell is empty. It is the loop under every field that is used, so it does without bounds checks.
func (x *Index) Cut(cells []string, data string, rows []int32, mark, skip int32) (anyEmpty bool) {
	base := unsafe.Pointer(unsafe.StringData(data))
	marks, starts := unsafe.Pointer(&x.Marks[0]), unsafe.Pointer(&x.Rows[0])
	var lengths int32 // negative once a length has been 0
	out := asCells(cells)[:len(rows)]
	for at, row := range rows {
		span := (*[2]int32)(unsafe.Add(starts, 4*int(row)))
		var start, length int32
		first := span[0] + mark
		if first < span[1] {
			ends := (*[2]int32)(unsafe.Add(marks, 4*int(first)))
			start = ends[0] + skip
			length = ends[1] - start
		}
		out[at] = cell{unsafe.Add(base, start), int(length)}
		lengths |= length - 1
	}
	return lengths < 0
}

// cell has a string's own layout, which spares the checks of unsafe.String.
type cell struct {
	data   unsafe.Pointer
	length int
}

func asCells(texts []string) []cell {
	return unsafe.Slice((*cell)(unsafe.Pointer(unsafe.SliceData(texts))), len(texts))
}
