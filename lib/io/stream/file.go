package stream

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/location"
)

// Stdin is the file that the path "-" stands for.
var Stdin = os.Stdin

// MaxRow is the length of the longest row that is read.
const MaxRow = 256 << 20

// headBytes is how much of a file is read at once while its start is looked at.
const headBytes = 32 << 10

// File is an open input, decompressed and without its byte order mark.
// Its start can be looked at and skipped before a Reader takes the rest.
type File struct {
	// Name is what messages call the file.
	Name string
	// Cut, if set, returns how many leading bytes of data are whole records, in place of "up to the last newline".
	// What it leaves at the end of the file comes as a last block.
	Cut func(data []byte) int
	// CutsAtLines says that Cut returns only the ends of lines. Workers can then read a stored file side by side.
	CutsAtLines bool
	// Uncut, if set, describes why Cut might find no end of a record. It goes into the error for a row past the limit.
	Uncut string
	// Linger, if set, is the silence after which the whole lines that Cut has left come as a block all the same.
	Linger time.Duration
	// State belongs to the caller that opened the file, and is passed along with each block.
	State any

	source  io.Reader
	closer  io.Closer
	handle  *os.File // nil for a remote file
	regular bool     // also if it is compressed
	size    int64    // of a regular file that is read as it is stored; else -1
	offset  int64    // in such a file, of the first byte not yet in a block or in ahead
	ahead   []byte
	ended   bool
	skipped int64 // lines
	users   atomic.Int32
	// hadByteOrderMark says that a byte order mark has set the encoding.
	hadByteOrderMark bool
	// unfinished passes the partial record at the end of one range to the next range.
	unfinished chan partialRecord
	// isBarePipe says that the bytes come from handle, which is no regular file, through no decoder.
	isBarePipe bool
	// frameMark and renewOffer are set if the writer of a pipe is made an offer.
	frameMark  []byte
	renewOffer func()
	// dates scans the start of a pipe for the order of its dates, if that is wanted.
	dates *dateWatcher
}

// BytesRead counts what the process has read from its inputs, as they are stored.
var BytesRead atomic.Int64

type countingReader struct{ io.Reader }

func (r countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	BytesRead.Add(int64(n))
	return n, err
}

// Open opens a file, or standard input for "-". Compression is known by the name; with sniff,
// also by the first bytes, and so is UTF-16.
func Open(path string, sniff bool) (*File, error) { return openAhead(path, sniff, codec.Ahead{}) }

func openAhead(path string, sniff bool, ahead codec.Ahead) (*File, error) {
	if path == "-" {
		return NewFile(StdinName, Stdin, sniff)
	}
	source, err := location.Open(path)
	if err != nil {
		return nil, ReadError(path, err)
	}
	return newWatchedFile(path, source, sniff, ahead)
}

// NewFile is Open for a file that is open already.
func NewFile(name string, source io.ReadCloser, sniff bool) (*File, error) {
	return newWatchedFile(name, source, sniff, codec.Ahead{})
}

func newWatchedFile(name string, source io.ReadCloser, sniff bool, ahead codec.Ahead) (*File, error) {
	f, err := newDecodedFile(name, source, sniff, ahead)
	if err == nil {
		f.watchDates(sniff)
	}
	return f, err
}

func newDecodedFile(name string, source io.ReadCloser, sniff bool, ahead codec.Ahead) (*File, error) {
	f := &File{Name: name, source: countingReader{source}, closer: source, size: -1}
	f.handle, _ = source.(*os.File)
	f.users.Store(1)
	if prefix, ok := source.(*location.Prefix); ok && prefix.File != nil {
		f.handle, f.size = prefix.File, prefix.Size
	} else if info, err := f.handle.Stat(); err == nil && info.Mode().IsRegular() {
		f.size = info.Size()
		f.offset, _ = f.handle.Seek(0, io.SeekCurrent) // a regular file can seek
	} else if f.handle != nil {
		GrowPipe(f.handle)
		f.source = countingReader{pipeReader(f.handle)}
		f.isBarePipe = true
	}
	_, isObject := source.(files.Object)
	f.regular = f.size >= 0 || isObject
	if err := f.decode(sniff, ahead); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// ReadError says that a file could not be read, and why.
func ReadError(name string, err error) error {
	if wrapped, ok := errors.AsType[*fs.PathError](err); ok {
		err = wrapped.Err
	}
	if strings.HasPrefix(err.Error(), "cannot read ") { // as a child process has said
		return err
	}
	return fmt.Errorf("cannot read %s: %w", name, err)
}

// Close closes the file once no block is still to be read from it.
func (f *File) Close() {
	if f.users.Add(-1) == 0 && f.handle != Stdin {
		_ = f.closer.Close() // nothing was written
	}
}

// Size returns the length of a regular file that is read as it is stored, and -1 for any other input.
func (f *File) Size() int64 { return f.size }

// Ahead returns what has been read and not yet skipped.
func (f *File) Ahead() []byte { return f.ahead }

// More reads once more into Ahead, and reports whether there was more.
func (f *File) More() (bool, error) {
	if len(f.ahead) > MaxRow {
		line := f.skipped + 1
		if start := bytes.LastIndexByte(f.ahead, '\n') + 1; start < len(f.ahead)/2 { // otherwise the first record has many lines
			line += int64(bytes.Count(f.ahead[:start], newline))
		}
		return false, f.rowTooLong(line)
	}
	before := len(f.ahead)
	f.ahead = roomFor(f.ahead, headBytes)
	n, err := f.readSome(f.ahead[before:before+max(headBytes, min(before, cap(f.ahead)-before))], before)
	f.ahead = f.ahead[:before+n]
	return n > 0, err
}

// roomFor makes room for n more bytes. A long row grows its buffer in few steps, and never far past the limit.
func roomFor(buffer []byte, n int) []byte {
	if cap(buffer)-len(buffer) >= n {
		return buffer
	}
	size := max(len(buffer)+n, 4*len(buffer))
	if size > MaxRow/4 {
		size = max(len(buffer)+n, MaxRow) + 16*maxBlock
	}
	return append(make([]byte, 0, size), buffer...)
}

func (f *File) rowTooLong(line int64) error {
	err := fmt.Errorf("%s line %d: the row is longer than the limit of %d MiB", f.Name, line, MaxRow>>20)
	if f.Uncut != "" {
		return fmt.Errorf("%w, or %s", err, f.Uncut)
	}
	return err
}

// read returns some bytes, or none at the end of the file.
func (f *File) read(p []byte) (int, error) {
	if f.renewOffer != nil && !f.dates.needsText() {
		f.renewOffer()
	}
	for !f.ended {
		n, err := f.source.Read(p)
		f.offset += int64(n)
		f.ended = err == io.EOF
		if err != nil && !f.ended {
			return 0, ReadError(f.Name, err)
		}
		if n > 0 {
			return n, nil
		}
	}
	return 0, nil
}

// readSome is read for a caller that has so many bytes pending, and will search them all again.
// If they are many, it gathers what follows soon, so that a long record is searched only a few times.
func (f *File) readSome(p []byte, pending int) (int, error) {
	n, err := f.read(p)
	// The wait, a nanosecond a byte, is about what another search would take.
	for pending > maxBlock && n < len(p) && err == nil && !f.ended && f.Ready(time.Duration(pending)) {
		var more int
		more, err = f.read(p[n:])
		if err != nil {
			return 0, err
		}
		n += more
	}
	return n, err
}

// peekLine waits for a whole line and returns it with its line end, or nothing at the end of the file.
func (f *File) peekLine() ([]byte, error) {
	for searched := 0; ; {
		i := bytes.IndexByte(f.ahead[searched:], '\n')
		if i >= 0 {
			return f.ahead[:searched+i+1], nil
		}
		searched = len(f.ahead)
		if more, err := f.More(); !more {
			return f.ahead, err
		}
	}
}

// Skip drops the first n bytes of Ahead.
func (f *File) Skip(n int) {
	f.skipped += int64(bytes.Count(f.ahead[:n], newline))
	f.ahead = f.ahead[n:]
}

// startsWith waits only while what has arrived could still become one of the prefixes, so a live input is not held up.
func (f *File) startsWith(prefixes ...string) (int, error) {
	for {
		head := string(f.ahead[:min(len(f.ahead), 16)])
		i := slices.IndexFunc(prefixes, func(p string) bool { n := min(len(p), len(head)); return p[:n] == head[:n] })
		if i < 0 || len(head) >= len(prefixes[i]) {
			return i, nil
		}
		if more, err := f.More(); !more {
			return -1, err
		}
	}
}

var newline = []byte{'\n'}

// trimLineEnd returns a line without its LF or CRLF.
func trimLineEnd(line []byte) []byte {
	return bytes.TrimSuffix(bytes.TrimSuffix(line, newline), []byte{'\r'})
}

// PathOf returns the path of an open regular file, such as a redirected standard output, or "".
func PathOf(f *os.File) string {
	if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return descriptorPath(f)
}
