package stream

import (
	"bytes"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"

	"pigpipe/lib/io/codec"
)

// decode leaves f reading plain UTF-8.
func (f *File) decode(sniff bool, ahead codec.Ahead) error {
	if _, err := f.More(); err != nil {
		return err
	}
	if len(f.ahead) == 0 && !sniff {
		return nil // Pig reads an empty part file under any name
	}
	if err := f.decompress(sniff, ahead); err != nil {
		return err
	}
	found, err := f.startsWith("\xef\xbb\xbf", "\xff\xfe", "\xfe\xff")
	if found == 0 {
		f.hadByteOrderMark = true
		f.Skip(3)
	} else if found > 0 && sniff && looksLikeUTF16(f.ahead) {
		f.hadByteOrderMark = true
		f.readThrough(unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(f.rest()))
		_, err = f.More()
	}
	return err
}

// looksLikeUTF16 tells a byte order mark from two stray bytes: in UTF-16 every line end comes with a NUL.
func looksLikeUTF16(head []byte) bool {
	return bytes.IndexByte(head, 0) >= 0 || bytes.IndexByte(head, '\n') < 0
}

func (f *File) decompress(sniff bool, ahead codec.Ahead) error {
	c, err := f.findCodec(sniff)
	if err != nil {
		return err
	}
	if c != nil {
		if len(f.ahead) == 0 && c.Code != nil {
			return ReadError(f.Name, c.Damaged(io.EOF))
		}
		decoded, err := f.newDecoder(c, ahead)
		if err != nil {
			return ReadError(f.Name, err)
		}
		// A decoder may read ahead on a goroutine, and one that waits on a pipe can't be stopped.
		if f.regular {
			f.closer = decoderCloser{decoded, f.closer}
		}
		f.readThrough(decoded)
	}
	return f.refuseTar()
}

// newDecoder keeps to the caller's goroutine for a pipe, which may wait, and for standard input, which is never closed.
func (f *File) newDecoder(c *codec.Codec, ahead codec.Ahead) (io.ReadCloser, error) {
	if f.regular && f.handle != Stdin {
		return c.NewStoredReader(f.rest(), ahead)
	}
	return c.NewReader(f.rest())
}

// findCodec goes by the first bytes, and else by the name. Without sniff, the bytes count only against a codec that we lack.
func (f *File) findCodec(sniff bool) (*codec.Codec, error) {
	named := codec.Named(f.Name)
	for _, c := range slices.Concat([]*codec.Codec{named}, codec.All) {
		if c == nil || !sniff && c.Code != nil {
			continue
		}
		found, err := f.startsWith(c.Magic...)
		if err != nil {
			return c, err
		}
		if found >= 0 {
			return f.unlessWorkbook(c)
		}
	}
	return named, nil
}

// refuseTar waits for no more than a line, as a tar header has no line end before its magic.
func (f *File) refuseTar() error {
	for len(f.ahead) < codec.TarHeadBytes && !bytes.ContainsAny(f.ahead, "\r\n") {
		if more, err := f.More(); !more {
			return err
		}
	}
	if codec.IsTar(f.ahead) && !bytes.ContainsAny(f.ahead[:codec.TarHeadBytes], "\r\n") {
		return ReadError(f.Name, codec.Tar.Refusal())
	}
	return nil
}

// rest returns all that has not been skipped, for a decoder that is then given to readThrough.
func (f *File) rest() io.Reader {
	if f.ended {
		return bytes.NewReader(f.ahead)
	}
	return io.MultiReader(bytes.NewReader(f.ahead), f.source)
}

func (f *File) readThrough(decoded io.Reader) {
	if f.regular {
		decoded = &fillingReader{source: decoded}
	}
	f.source, f.ahead, f.size, f.ended, f.isBarePipe = decoded, nil, -1, false, false
}

type decoderCloser struct{ decoder, file io.Closer }

func (c decoderCloser) Close() error {
	_ = c.decoder.Close() // nothing was written
	return c.file.Close()
}

// fillingReader fills the whole buffer, for a source that never blocks. A decoder's short reads would make too many small tasks.
type fillingReader struct {
	source io.Reader
	err    error
}

func (r *fillingReader) Read(p []byte) (n int, _ error) {
	for r.err == nil && n < len(p) {
		var more int
		more, r.err = r.source.Read(p[n:])
		n += more
	}
	return n, r.err
}
