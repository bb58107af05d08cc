package stream

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"sync/atomic"
	"time"
)

// A block aims at rowsPerBlock rows, so that it and its columns stay in the processor's cache.
const (
	leastRow     = 4
	maxBlock     = 256 << 10
	rowsPerBlock = 4096
)

// BlockBytesVariable names the environment variable with which tests make blocks smaller. No answer depends on it.
const BlockBytesVariable = "PIG_TEST_BLOCK_BYTES"

// MostBlockBytes returns the size of the largest block.
func MostBlockBytes() int {
	if n, err := strconv.Atoi(os.Getenv(BlockBytesVariable)); err == nil && n > 0 {
		return min(n, maxBlock)
	}
	return maxBlock
}

// Reader cuts a sequence of files into blocks for a pool's workers.
type Reader struct {
	open        func() (*File, error)
	file        *File
	started     bool // file has given a block
	done        bool
	blocks      int64
	lineCounter *lineCounter
	blockSize   atomic.Int64
	blockRows   int
	mostBytes   int
	// affordable is the greatest block for which the workers have the memory.
	affordable atomic.Int64

	deadline time.Time
	pending  chan streamed // a read that a deadline overtook
}

// NewReader returns a reader of the files that open gives, one at a time, until it gives nil.
func NewReader(open func() (*File, error)) *Reader {
	r := &Reader{open: open, lineCounter: newLineCounter(), blockRows: rowsPerBlock, mostBytes: MostBlockBytes()}
	r.aimAt(leastRow)
	r.affordable.Store(firstBlock)
	return r
}

// Each calls visit with every block, each as one task.
func (r *Reader) Each(pool *Pool, visit func(w *Worker, b *Block) error) error {
	return r.each(pool, func(w *Worker, b *Block) error {
		r.count(b, bytes.Count(b.Data, newline))
		return visit(w, b)
	})
}

// each leaves it to visit to call count, since splitting the block gives that number for free.
func (r *Reader) each(pool *Pool, visit func(w *Worker, b *Block) error) error {
	return pool.run(surelyAffordable, func(w *Worker) (func() error, error) {
		b, load, err := r.claim(w)
		if b == nil {
			return nil, err
		}
		return func() error {
			if err := load(); err != nil || len(b.Data) == 0 {
				b.setLines(0)
				if errors.Is(err, errRowTooLong) {
					return b.File.rowTooLong(b.Place(bytes.Count(b.Data, newline)).Line)
				}
				return err
			}
			defer w.discardLongRow(b)
			defer r.measureFootprint(w, b)
			return visit(w, b)
		}, nil
	})
}

var errRowTooLong = errors.New("row too long")

func (r *Reader) count(b *Block, lines int) {
	b.setLines(lines)
	r.aimAt(max(len(b.Data)/max(lines, 1), leastRow))
}

// aimAt sizes the coming blocks for rows of the given length.
func (r *Reader) aimAt(rowBytes int) {
	r.blockSize.Store(int64(min(rowBytes*r.blockRows, r.mostBytes)))
}

// ShrinkBlocks makes a block about so many rows, for a command to which each row is much work.
func (r *Reader) ShrinkBlocks(rows int) {
	r.blockRows = min(max(rows, 1), rowsPerBlock)
	r.aimAt(leastRow)
}

// StopAt makes Each return at the given time, even while it waits for input. A later Each goes on from there.
func (r *Reader) StopAt(deadline time.Time) { r.deadline = deadline }

// Done reports whether the last file has been read to its end.
func (r *Reader) Done() bool { return r.done }

// claim reserves the next block. What can be done outside the pool's lock is left to load.
func (r *Reader) claim(w *Worker) (b *Block, load func() error, err error) {
	for !r.done && (r.deadline.IsZero() || time.Now().Before(r.deadline)) {
		if r.file == nil {
			r.file, err = r.open()
			if r.file == nil {
				r.done = true
				return nil, nil, err
			}
			r.started = false
		}
		f, size := r.file, min(r.blockSize.Load(), r.affordable.Load())
		b = &Block{File: f, lineCounter: r.lineCounter, number: r.blocks}
		// A small file is read to its end, since one under /sys holds less than its size says.
		// While a read is pending, the offset is that goroutine's.
		if r.pending == nil && f.endsRowsAtLines() && f.offset < f.size && f.size > headBytes {
			load = r.claimRange(w, b, size)
		} else {
			load, err = r.claimStreamed(w, b, int(size))
			if err != nil {
				return nil, nil, err
			}
		}
		if load != nil {
			r.blocks++
			return b, load, nil
		}
	}
	return nil, nil, nil
}

func (r *Reader) endFile() {
	r.file.Close()
	r.file = nil
}

type streamed struct {
	buffer []byte
	err    error
}

// claimStreamed takes the whole lines that one read brings. It gives no load at the file's end or the deadline.
func (r *Reader) claimStreamed(w *Worker, b *Block, size int) (load func() error, err error) {
	var got streamed
	f, buffer := r.file, w.block
	if r.deadline.IsZero() && r.pending == nil {
		got = f.readRecords(buffer, size)
	} else {
		if r.pending == nil {
			pending := make(chan streamed, 1)
			r.pending, w.block = pending, nil
			go func() { pending <- f.readRecords(buffer, size) }()
		}
		select {
		case got = <-r.pending:
			r.pending = nil
		case <-time.After(time.Until(r.deadline)):
			return nil, nil
		}
	}
	w.block, b.Data = got.buffer, got.buffer
	if len(b.Data) == 0 && got.err == nil {
		r.endFile()
		return nil, nil
	}
	if got.err != nil && !errors.Is(got.err, errRowTooLong) {
		return nil, got.err
	}
	r.done = got.err != nil
	return func() error { return got.err }, nil
}

// readRecords reads until it has a whole record, and leaves the unfinished one in f.ahead.
func (f *File) readRecords(buffer []byte, size int) streamed {
	if f.Cut == nil { // a long look ahead is not to be copied again for each block
		whole := f.wholeRecords(f.ahead, 0, size)
		if whole > 0 {
			buffer, f.ahead = append(buffer[:0], f.ahead[:whole]...), f.ahead[whole:]
			return streamed{buffer: buffer}
		}
	}
	buffer = append(buffer[:0], f.ahead...)
	f.ahead = f.ahead[:0]
	for searched := 0; ; {
		whole := f.wholeRecords(buffer, searched, size)
		if whole > 0 {
			f.ahead = append(f.ahead, buffer[whole:]...)
			return streamed{buffer: buffer[:whole]}
		}
		searched = len(buffer)
		if searched > MaxRow {
			return streamed{buffer[:0], errRowTooLong}
		}
		if f.Linger > 0 && searched > 0 && buffer[searched-1] == '\n' && !f.Ready(f.Linger) {
			return streamed{buffer: buffer}
		}
		want := max(size, headBytes, min(searched/2, MaxRow+1-searched))
		buffer = growBlock(buffer, want+1)
		n, err := f.readSome(buffer[searched:searched+want], searched)
		buffer = buffer[:searched+n]
		if n == 0 {
			if len(buffer) > 0 && f.endsRowsAtLines() && buffer[len(buffer)-1] != '\n' {
				buffer = append(buffer, '\n')
			}
			return streamed{buffer, err}
		}
	}
}

func (f *File) wholeRecords(data []byte, searched, size int) int {
	if f.Cut != nil {
		return f.Cut(data)
	}
	if f.startsWithFrame(data) {
		return f.wholeFrames(data, size)
	}
	return f.linesBeforeFrame(data[:wholeLines(data, searched, size)])
}

// wholeLines returns the length of about size bytes of lines. None ends within the bytes that have been searched.
func wholeLines(data []byte, searched, size int) int {
	enough := max(searched, size)
	if enough < len(data) {
		i := bytes.IndexByte(data[enough:], '\n')
		if i >= 0 {
			return enough + i + 1
		}
	}
	last := bytes.LastIndexByte(data[searched:], '\n')
	if last >= 0 {
		return searched + last + 1
	}
	return 0
}
