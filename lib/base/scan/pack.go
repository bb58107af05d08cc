package scan

import (
	"slices"
	"unsafe"
)

// shortBytes is the longest text that packShort copies, and how many bytes it writes for each.
const shortBytes = 32

// Pack appends the texts with nothing between them, and sets where each ends, counting from the first.
// It gives up if they have more than so many bytes.
func Pack(dst []byte, texts []string, ends []int32, most int) (_ []byte, fits bool) {
	start := len(dst)
	for done := 0; done < len(texts); {
		dst = slices.Grow(dst, shortBytes*(len(texts)-done))
		if n := packShort(dst[start:cap(dst)], texts[done:], ends[done:len(texts)], len(dst)-start); n > 0 {
			done += n
			dst = dst[:start+int(ends[done-1])]
		}
		for isFirst := true; done < len(texts) && (isFirst || len(texts[done]) > shortBytes); done, isFirst = done+1, false {
			if len(dst)-start+len(texts[done]) > most {
				return dst, false
			}
			dst = append(dst, texts[done]...)
			ends[done] = int32(len(dst) - start)
		}
	}
	return dst, len(dst)-start <= most
}

// packShortPortable packs from an offset on, up to the first long text, and returns how many it has done.
func packShortPortable(dst []byte, texts []string, ends []int32, at int) int {
	for i, text := range texts {
		if len(text) > shortBytes {
			return i
		}
		at += copy(dst[at:], text)
		ends[i] = int32(at)
	}
	return len(texts)
}

// Unpack sets the texts to the given rows of what Pack made, or with nil to all. At least one byte must follow data.
func Unpack(texts []string, data string, ends, rows []int32) {
	if rows != nil {
		for i, row := range rows[:len(texts)] {
			start := int32(0)
			if row > 0 {
				start = ends[row-1]
			}
			texts[i] = data[start:ends[row]]
		}
		return
	}
	out, base, start := asCells(texts), unsafe.Pointer(unsafe.StringData(data)), int32(0)
	for i, end := range ends[:len(out)] {
		out[i], start = cell{unsafe.Add(base, start), int(end - start)}, end
	}
}
