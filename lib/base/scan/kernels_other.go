//go:build !amd64 || purego

package scan

func classify(data []byte, classes *Classes, first, second []uint64) bool {
	return classifyPortable(data, classes, first, second)
}

func count(masks []uint64) int { return countPortable(masks) }

func locate(marks, rowEnds []uint64, offsets, rows []int32) {
	locatePortable(marks, rowEnds, offsets, rows)
}

func joinRows(dst []byte, columns [][]string, delimiter byte) {
	joinRowsPortable(dst, columns, delimiter)
}

func packShort(dst []byte, texts []string, ends []int32, at int) int {
	return packShortPortable(dst, texts, ends, at)
}
