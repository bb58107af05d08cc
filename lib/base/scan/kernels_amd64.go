//go:build !purego

package scan

import "golang.org/x/sys/cpu"

// GODEBUG=cpu.avx2=off turns both off.
var (
	useAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT
	useAVX512 = useAVX2 && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2
)

func classify(data []byte, classes *Classes, first, second []uint64) bool {
	switch {
	case useAVX512:
		return classifyAVX512(&data[0], len(data)/chunk, classes, &first[0], &second[0])
	case useAVX2:
		return classifyAVX2(&data[0], len(data)/chunk, classes, &first[0], &second[0])
	}
	return classifyPortable(data, classes, first, second)
}

func count(masks []uint64) int {
	if useAVX2 && len(masks) > 0 {
		return countPOPCNT(&masks[0], len(masks))
	}
	return countPortable(masks)
}

func locate(marks, rowEnds []uint64, offsets, rows []int32) {
	switch {
	case useAVX512:
		locateAVX512(&marks[0], &rowEnds[0], len(marks), &offsets[0], &rows[0])
	case useAVX2:
		locateBMI(&marks[0], &rowEnds[0], len(marks), &offsets[0], &rows[0])
	default:
		locatePortable(marks, rowEnds, offsets, rows)
	}
}

func joinRows(dst []byte, columns [][]string, delimiter byte) {
	if useAVX2 {
		joinRowsAVX2(&dst[0], &columns[0], len(columns), len(columns[0]), delimiter)
		return
	}
	joinRowsPortable(dst, columns, delimiter)
}

func packShort(dst []byte, texts []string, ends []int32, at int) int {
	if useAVX2 {
		return packShortAVX2(&dst[0], &texts[0], &ends[0], len(texts), at)
	}
	return packShortPortable(dst, texts, ends, at)
}

//go:noescape
func packShortAVX2(dst *byte, texts *string, ends *int32, n, at int) int

//go:noescape
func classifyAVX512(data *byte, chunks int, classes *Classes, first, second *uint64) bool

//go:noescape
func classifyAVX2(data *byte, chunks int, classes *Classes, first, second *uint64) bool

//go:noescape
func countPOPCNT(masks *uint64, n int) int

//go:noescape
func locateAVX512(marks, rowEnds *uint64, n int, offsets, rows *int32)

//go:noescape
func locateBMI(marks, rowEnds *uint64, n int, offsets, rows *int32)

//go:noescape
func joinRowsAVX2(dst *byte, columns *[]string, width, rows int, delimiter byte)
