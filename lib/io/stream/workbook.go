package stream

import (
	"io"
	"slices"
	"strings"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
)

// Convert makes the file read as what convert makes of its bytes. Nothing of it may have been skipped.
func (f *File) Convert(convert func(io.Reader) (io.ReadCloser, error)) error {
	converted, err := convert(f.rest())
	if err != nil {
		return err
	}
	if f.closer != nil {
		f.closer = decoderCloser{converted, f.closer}
	}
	f.readThrough(converted)
	return nil
}

// isWorkbook tells a workbook from the zip archive of one file, by its name or by that of its first part.
func (f *File) isWorkbook() (bool, error) {
	const nameAt, enough = 30, 30 + len("[Content_Types]")
	if slices.Contains([]string{".xlsx", ".xlsm"}, strings.ToLower(files.Ext(f.Name))) {
		return true, nil
	}
	for len(f.ahead) < enough {
		if more, err := f.More(); !more {
			return false, err
		}
	}
	first := string(f.ahead[nameAt:enough])
	return slices.ContainsFunc([]string{"[Content_Types]", "_rels/", "docProps/", "xl/"}, func(start string) bool {
		return strings.HasPrefix(first, start)
	}), nil
}

// unlessWorkbook returns the codec that a file starts as, or none for a workbook.
func (f *File) unlessWorkbook(c *codec.Codec) (*codec.Codec, error) {
	if c != codec.Zip {
		return c, nil
	}
	isWorkbook, err := f.isWorkbook()
	if isWorkbook {
		return nil, nil
	}
	return c, err
}
