package codec

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/base/process"
)

const bufferBytes = 256 << 10

// ErrTruncated says that the data ends too early.
var ErrTruncated = errors.New("truncated")

// Unsupported is an error about sound data that we do not read, such as an archive of several files.
type Unsupported string

func (u Unsupported) Error() string { return string(u) }

// NewReader returns the data that packed holds. Closing it does not close packed, but may wait for it.
func (c *Codec) NewReader(packed io.Reader) (io.ReadCloser, error) {
	return c.newReader(packed, bufferBytes)
}

func (c *Codec) newReader(packed io.Reader, buffer int) (io.ReadCloser, error) {
	if c.Code == nil {
		return nil, c.Refusal()
	}
	code, err := c.Code.Get()
	if err != nil {
		return StartFullBinary(c.Name, packed, DecodeOption, c.Name)
	}
	decoded, err := code.NewReader(bufio.NewReaderSize(packed, buffer))
	if err != nil {
		return nil, c.Damaged(err)
	}
	return decoder{c, decoded}, nil
}

// Damaged words a library's error for the user.
func (c *Codec) Damaged(err error) error {
	if unsupported, ok := errors.AsType[Unsupported](err); ok {
		return unsupported
	}
	if errors.Is(err, ErrTruncated) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return fmt.Errorf("the %s data is truncated", c.Name)
	}
	return fmt.Errorf("the %s data is corrupt: %w", c.Name, err)
}

type decoder struct {
	codec   *Codec
	decoded io.Reader
}

func (d decoder) Read(p []byte) (int, error) {
	n, err := d.decoded.Read(p)
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is an early end
		err = d.codec.Damaged(err)
	}
	return n, err
}

func (d decoder) Close() error {
	if closer, ok := d.decoded.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

// DecodeOption, with a codec's name, makes the full binary a filter that decompresses.
const DecodeOption = "--decode"

// ServeDecoder is that filter.
func ServeDecoder(name string, in io.Reader, out io.Writer) error {
	c := find(func(c *Codec) bool { return c.Name == name })
	if c == nil {
		return fmt.Errorf("there is no codec %s", name)
	}
	decoded, err := c.NewReader(in)
	if err == nil {
		_, err = io.CopyBuffer(struct{ io.Writer }{out}, decoded, make([]byte, bufferBytes))
	}
	return err
}

// childDecoder has the full binary decode for a small command, which found the codec too late to exec:
// by its magic, or among the files of a folder.
type childDecoder struct {
	child     *exec.Cmd
	decoded   io.Reader
	complaint strings.Builder
	// readErr gets the error of a read of the packed data, before the child sees its input end.
	readErr chan error
	wait    func() error
}

// StartFullBinary returns the output of the full binary, which it runs on packed for the sake of the named part.
func StartFullBinary(part string, packed io.Reader, args ...string) (io.ReadCloser, error) {
	d := &childDecoder{child: process.Sibling(heavy.FullBinary, args...), readErr: make(chan error, 1)}
	d.child.Stderr = &d.complaint
	d.child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is ours to handle, and our end closes its pipes
	d.wait = sync.OnceValue(d.child.Wait)
	in, err := d.child.StdinPipe()
	if err != nil {
		return nil, err
	}
	d.decoded, err = d.child.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := d.child.Start(); err != nil {
		return nil, fmt.Errorf("%w (%s)", heavy.Missing(part), err.Error())
	}
	go d.feed(in, packed)
	return d, nil
}

func (d *childDecoder) feed(in io.WriteCloser, packed io.Reader) {
	defer func() { _ = in.Close() }() // closing a pipe cannot fail
	for buffer := make([]byte, bufferBytes); ; {
		n, err := packed.Read(buffer)
		_, gone := in.Write(buffer[:n])
		if gone != nil || errors.Is(err, io.EOF) {
			return // a child that has gone says why
		}
		if err != nil {
			d.readErr <- err
			return
		}
	}
}

// Read reports the end of the data only if the child has succeeded.
func (d *childDecoder) Read(p []byte) (int, error) {
	n, err := d.decoded.Read(p)
	if err == nil {
		return n, nil
	}
	err = d.wait()
	speaker, message, _ := strings.Cut(strings.TrimSpace(d.complaint.String()), ": ")
	said := speaker == heavy.FullBinary || speaker == "pigload"
	switch {
	case len(d.readErr) > 0:
		return n, <-d.readErr
	case err == nil:
		return n, io.EOF
	case said:
		return n, errors.New(message)
	}
	return n, fmt.Errorf("%s, which was decoding it, failed: %w", heavy.FullBinary, err)
}

func (d *childDecoder) Close() error {
	// Read has reported any failure that mattered.
	_ = d.child.Process.Kill()
	_ = d.wait()
	return nil
}
