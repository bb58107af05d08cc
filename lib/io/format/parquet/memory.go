package parquet

import (
	"math/bits"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/parquet-go/bitpack"

	"pigpipe/lib/base/memory"
)

// slack is the room after a buffer's end, which bitpack reads into.
const slack = 2 * bitpack.PaddingInt64

// sizeSteps is how many sizes of buffer there are for each power of two.
const sizeSteps = 4

// spare has the buffers that are not in use, by size, so that a scan soon stops allocating.
var spare [bits.UintSize * sizeSteps]sync.Pool

type buffer struct {
	bytes []byte
	class int
}

func newBuffer(n int) *buffer {
	n = max(n+slack, 1<<10)
	shift := bits.Len(uint(n-1)) - 3
	steps := (n-1)>>shift + 1 // from 5 to 8
	class := shift*sizeSteps + steps - sizeSteps - 1
	if b, ok := spare[class].Get().(*buffer); ok {
		return b
	}
	return &buffer{allocate(steps << shift), class}
}

// firstBuffers is where buffers come from once a scan has proved large. It is on huge pages, since faulting in
// the heap's small ones took a fifth of a short scan. What it gives never goes back to the system, so it is small.
var firstBuffers struct {
	sync.Mutex
	asked int
	free  []byte
}

func allocate(n int) []byte {
	const largeFrom, firstBytes, alignment = 1 << 20, 16 << 20, 64
	f := &firstBuffers
	f.Lock()
	defer f.Unlock()
	if f.asked += n; f.asked > largeFrom && f.free == nil {
		f.free = memory.Make[byte](firstBytes)
	}
	if n%alignment != 0 || n > len(f.free) {
		return make([]byte, n)
	}
	taken := f.free[:n:n]
	f.free = f.free[n:]
	return taken
}

func (b *buffer) free() {
	if memory.Poisons {
		memory.Poison(b.bytes)
	}
	spare[b.class].Put(b)
}

// account limits the memory that one row group holds at a time, whatever its headers claim.
type account struct {
	held, peak atomic.Int64
	limit      int
}

// holding is the buffers of one page.
type holding struct {
	account *account
	buffers []*buffer
	bytes   int64
}

// reserve counts memory that is allocated elsewhere.
func (h *holding) reserve(n int64) error {
	h.bytes += n
	held := h.account.held.Add(n)
	if held > int64(h.account.limit) {
		return tooLarge("its pages", held, h.account.limit)
	}
	h.account.peak.Store(max(h.account.peak.Load(), held))
	return nil
}

// take returns n items, which hold no pointers, to set.
func take[T any](h *holding, n int) ([]T, error) {
	var item T
	size := int64(n) * int64(unsafe.Sizeof(item))
	if err := h.reserve(size); err != nil {
		return nil, err
	}
	b := newBuffer(int(size))
	h.buffers = append(h.buffers, b)
	return view[T](b.bytes)[:n], nil
}

func (h *holding) free() {
	for _, b := range h.buffers {
		b.free()
	}
	clear(h.buffers)
	h.account.held.Add(-h.bytes)
	h.buffers, h.bytes = h.buffers[:0], 0
}

// view returns the same memory as items of another type. Like Parquet, all our platforms are little-endian.
func view[To, From any](items []From) []To {
	var to To
	var from From
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(from))/int(unsafe.Sizeof(to)))
}
