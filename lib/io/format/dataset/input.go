package dataset

import (
	"errors"
	"io"
	"os"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format/load"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/stream"
)

// Input is the bytes of one file. A format takes them either from Stream or from Random.
type Input struct {
	// Name is what messages call the file.
	Name    string
	Options load.Options
	// Memory is the command's budget in bytes. A file that claims to need more at once should be refused.
	Memory int

	path   string
	tmpDir string
	// file is set once the start has been read, and stored once Random has been called.
	file   *stream.File
	stored files.Random
}

// Error says that the file could not be read, and why.
func (in *Input) Error(err error) error { return stream.ReadError(in.Name, err) }

// IsRemote reports whether each read is a request to a server, so that few large ones are best.
func (in *Input) IsRemote() bool { return !files.SchemeOf(in.path).HasDescriptors }

// Stream returns the bytes from first to last, decompressed. A pipe's are passed on as they come.
func (in *Input) Stream() (_ io.Reader, err error) {
	if in.file == nil {
		in.file, err = stream.OpenBinary(in.path)
		if err != nil {
			return nil, cause(err)
		}
	}
	return in.file.Unread(), nil
}

// Random returns the bytes for reading in any order, side by side. A pipe or a compressed file is first copied to a
// temporary file.
func (in *Input) Random() (_ *io.SectionReader, err error) {
	switch {
	case in.stored != nil:
	case in.isStored():
		in.stored, err = location.OpenAt(in.path)
	default:
		in.stored, err = in.spool()
	}
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(in.stored, 0, in.stored.Size()), nil
}

func (in *Input) isStored() bool {
	return canReopen(in.path) && codec.Named(in.path) == nil && (in.file == nil || !in.file.IsDecoded())
}

func canReopen(path string) bool {
	if path == location.StandardInput {
		return false
	}
	info, err := location.Stat(path)
	return err != nil || info.Mode().IsRegular()
}

func (in *Input) spool() (files.Random, error) {
	source, err := in.Stream()
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(in.tmpDir, "pigpipe-input-")
	if err != nil {
		return nil, errors.New("it needs a temporary copy: " + err.Error())
	}
	_ = os.Remove(file.Name()) // at worst the file stays behind
	size, err := io.Copy(file, source)
	if err != nil {
		_ = file.Close() // the copy's error says more
		return nil, err
	}
	return files.Section(file, size), nil
}

func (in *Input) close() {
	if in.file != nil {
		in.file.Close()
	}
	if in.stored != nil {
		_ = in.stored.Close() // it was only read
	}
}

// cause takes the file's name off an error of package stream, since Error puts it on.
func cause(err error) error {
	inner := errors.Unwrap(err)
	if inner != nil {
		return inner
	}
	return err
}
