package stream

import (
	"fmt"
	"io"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/location"
)

// Files opens the files of one input in turn, and passes over the empty ones.
type Files struct {
	Paths []string
	// Sniff is as for Open.
	Sniff bool
	// Encoding, if set, is that of the files that have no byte order mark.
	Encoding codec.Encoding
	// Check, if set, may refuse a file by its first bytes.
	Check func(*File) error
	// DecodeThreads and DecodeBytes are what may be spent on decoding compressed data before its turn.
	DecodeThreads, DecodeBytes int

	opened int // of the paths
	held   *File
	// prefetched has the paths that follow those opened.
	prefetched []chan prefetched
	// stdinStart is where standard input stood before it was first read.
	stdinStart *int64
}

// Next returns the next file, or nil after the last.
func (fs *Files) Next() (*File, error) {
	f, err := fs.Peek()
	fs.held = nil
	return f, err
}

// Peek returns the file that Next will. It waits for that file's first bytes.
func (fs *Files) Peek() (*File, error) {
	for fs.held == nil && fs.opened < len(fs.Paths) {
		path := fs.Paths[fs.opened]
		if path == "-" && fs.stdinStart == nil {
			start, _ := Stdin.Seek(0, io.SeekCurrent) // a pipe is never read again
			fs.stdinStart = &start
		}
		f, err := fs.open()
		if err != nil {
			return nil, err
		}
		fs.opened++
		if fs.Encoding != nil && !f.hadByteOrderMark {
			f.readThrough(fs.Encoding(f.rest()))
		}
		if len(f.Ahead()) == 0 {
			_, err = f.More()
		}
		if err == nil && fs.Check != nil {
			err = fs.Check(f)
		}
		if err == nil && len(f.Ahead()) > 0 {
			fs.held = f
			break
		}
		f.Close()
		if err != nil {
			return nil, err
		}
	}
	return fs.held, nil
}

// Held returns the file that Peek has opened, or nil.
func (fs *Files) Held() *File { return fs.held }

// PutBack undoes Next, for a file of which nothing has been skipped.
func (fs *Files) PutBack(f *File) { fs.held = f }

// Restart makes Next begin again at the first file. None of the files may be a pipe.
func (fs *Files) Restart() {
	if fs.held != nil {
		fs.held.Close()
	}
	fs.dropPrefetched()
	if fs.stdinStart != nil {
		_, _ = Stdin.Seek(*fs.stdinStart, io.SeekStart) // a regular file can seek
	}
	fs.opened, fs.held = 0, nil
}

// CheckReadable fails for the first path that is missing or a folder, so that nothing is written before that is known.
func CheckReadable(paths []string) (size int64, err error) {
	for _, path := range paths {
		info, err := Stdin.Stat()
		if path != "-" {
			info, err = location.Stat(path)
		}
		switch {
		case err != nil:
			return 0, ReadError(path, err)
		case info.IsDir():
			return 0, fmt.Errorf("cannot read %s: it is a folder", path)
		case size < 0 || !info.Mode().IsRegular():
			size = -1
		default:
			size += info.Size()
		}
	}
	return size, nil
}
