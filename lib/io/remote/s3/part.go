package s3

import (
	"bytes"
	"errors"
	"io"
	"os"
	"sync"

	"pigpipe/lib/io/files"
)

const (
	// memoryBytes is as much of a part as is kept in memory.
	memoryBytes = 8 << 20
	mostParts   = 10_000
	largestPart = 5 << 30
)

// partBytes returns the length of a part, counted from 1. It doubles every thousand, so that 10,000 hold over 7 TiB.
func partBytes(number int) int64 { return min(int64(memoryBytes)<<((number-1)/1000), largestPart) }

// partBuffers has *[]byte of memoryBytes.
var partBuffers sync.Pool

// part is bytes that have yet to be sent: those in a temporary file, and then those in memory.
type part struct {
	spillPath string
	spilled   int64
	memory    []byte
}

func (p *part) size() int64 { return p.spilled + int64(len(p.memory)) }

// add takes as much of data as fits in memory, and returns how much that is.
func (p *part) add(data []byte) (int, error) {
	if len(p.memory) == memoryBytes {
		if err := p.spill(); err != nil {
			return 0, err
		}
	}
	n := min(len(data), memoryBytes-len(p.memory))
	if len(p.memory)+n > memoryBytes/8 && cap(p.memory) < memoryBytes {
		whole, ok := partBuffers.Get().(*[]byte)
		if !ok {
			whole = new(make([]byte, memoryBytes))
		}
		p.memory = append((*whole)[:0], p.memory...)
	}
	p.memory = append(p.memory, data[:n]...)
	return n, nil
}

// spill moves the bytes in memory to the file. That is not kept open, since there may be more uploads than descriptors.
func (p *part) spill() (err error) {
	var file *os.File
	if p.spillPath == "" {
		file, err = os.CreateTemp(files.TempDir(), "pig-upload")
	} else {
		file, err = os.OpenFile(p.spillPath, os.O_WRONLY|os.O_APPEND, 0)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(p.memory)
	p.spillPath, p.spilled = file.Name(), p.size()
	p.releaseMemory()
	return errors.Join(err, file.Close())
}

// with calls send with a function that gives the part's bytes from their start.
func (p *part) with(send func(body func() io.Reader) error) error {
	if p.spillPath == "" {
		return send(func() io.Reader { return bytes.NewReader(p.memory) })
	}
	if err := p.spill(); err != nil {
		return err
	}
	file, err := os.Open(p.spillPath)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	return send(func() io.Reader { return io.NewSectionReader(file, 0, p.spilled) })
}

func (p *part) releaseMemory() {
	if cap(p.memory) >= memoryBytes {
		partBuffers.Put(new(p.memory))
	}
	p.memory = nil
}

func (p *part) release() {
	if p.spillPath != "" {
		_ = os.Remove(p.spillPath) // the upload's result stands either way
	}
	p.releaseMemory()
	*p = part{}
}
