package format

import (
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/format/load"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// The values of --from that are no format.
const (
	// Plain keeps an input plain, whatever its name and content.
	Plain = "plain"
	// Auto finds the format from the name or the content.
	Auto = "auto"
)

// ReadOptions say how to read one input.
type ReadOptions struct {
	From     string
	Encoding string
	load.Options
}

// Declare binds the options.
func (o *ReadOptions) Declare(set *option.Set) {
	set.String(&o.From, "from", "read `FORMAT`: "+ReadableNames()+", auto, plain")
	set.String(&o.Encoding, "encoding", "the input is text in the encoding `NAME`, such as windows-1252, and not UTF-8")
	o.Options.Declare(set)
}

// ReadableNames lists the formats that --from takes.
func ReadableNames() string { return strings.Join(names((*Format).isReadable), ", ") }

// Decoder returns what turns the input into UTF-8, or nil if it needs nothing.
func (o *ReadOptions) Decoder() (codec.Encoding, error) {
	if o.Encoding == "" {
		return nil, nil
	}
	find, err := codec.Encodings.Get()
	if err != nil {
		return nil, err
	}
	decoder, err := find(o.Encoding)
	if err != nil {
		return nil, option.Error(err.Error())
	}
	return decoder, nil
}

// IsPlain reports whether the user has turned the formats off.
func (o *ReadOptions) IsPlain() bool { return strings.EqualFold(o.From, Plain) }

// AsksForFormat reports whether any option was given that only a format has a use for.
func (o *ReadOptions) AsksForFormat() bool {
	return o.From != "" && !o.IsPlain() || o.Options != load.Options{}
}

// Request returns the part of a request that the options and the table settle.
func (o *ReadOptions) Request() (load.Request, error) {
	r := load.Request{Options: o.Options, ReaderByName: readerByName}
	for _, f := range formats {
		if f.Reader != nil {
			r.Candidates = append(r.Candidates, f.Reader)
		}
	}
	switch {
	case o.IsPlain() && o.AsksForFormat():
		return r, option.Error("--from plain cannot go with the options of a format, such as --as or --skip")
	case o.From == "" && o.Pattern != "":
		r.Reader = load.Regex
	case o.From == "" && o.LogFormat != "":
		r.Reader = load.CustomLog
	case o.From == "" && o.RecordStart != "":
		r.Reader = load.Lines
	case o.From != "" && !o.IsPlain() && !strings.EqualFold(o.From, Auto):
		f, err := namedFor("read", o.From, (*Format).isReadable)
		if err != nil {
			return r, err
		}
		r.Reader = f.Reader
	}
	return r, nil
}

func readerByName(path string) *load.Reader {
	f := OfPath(path)
	if f != nil {
		return f.Reader
	}
	return nil
}

// namedFor returns a format that the user has named, if it is able to do as the verb says.
func namedFor(verb, name string, able func(*Format) bool) (*Format, error) {
	f, choices := Named(name), names(able)
	switch {
	case f == nil:
		return nil, option.Error(fmt.Sprintf("there is no format %s; the nearest is %s, and all are: %s",
			name, schema.Nearest(name, choices), strings.Join(choices, ", ")))
	case !able(f):
		return nil, option.Error(fmt.Sprintf("cannot %s %s; the formats are: %s", verb, f.Name, strings.Join(choices, ", ")))
	}
	return f, nil
}

// NamesFormat reports whether the name of some file says that it is not to be split at tabs.
func NamesFormat(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		reader := readerByName(path)
		return reader != nil && reader != load.TSV
	})
}

// CheckReadable refuses a file that its first bytes show to have a format that is not text.
func CheckReadable(file *stream.File) error {
	f := OfMagic(file)
	if f.IsBinary() {
		return fmt.Errorf("%s is %s, and cannot be read as text, or as one input with files of another format; use pigunion", file.Name, f.Name)
	}
	if f != nil && f.Refusal != nil {
		return fmt.Errorf("cannot read %s: %s", file.Name, f.Refusal(file.Name))
	}
	if f != nil && !f.isReadable() {
		return fmt.Errorf("cannot read %s: %s is not built in; convert it to CSV or JSON Lines", file.Name, f.Name)
	}
	return nil
}
