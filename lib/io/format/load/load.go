// Package load reads text formats, and Pig's storage formats, as lazy batches.
// The start of each file decides how it is read. Its blocks are then decoded on all workers.
package load

import (
	"pigpipe/lib/base/option"
	"pigpipe/lib/io/format/logs"
	"pigpipe/lib/io/stream"
)

// Reader reads one format. It has either fixed or open.
type Reader struct {
	// fixed sets up a format whose fields are known before any input has come.
	fixed func(*Request) (*lineFormat, error)
	// open reads the start of a file. It gives no decoder for one that holds no rows.
	open func(*loader, *input) (*decoder, error)
	// fits reports whether a line gives the format away.
	fits func(line string) bool
	// fitsByChance says that lines of other formats may match too, so detection needs more than one line.
	fitsByChance bool
	// declares reports whether a line among the comments at the top of a file does.
	declares func(line string) bool
}

// HasFixedFields reports whether Open returns without waiting for input.
func (r *Reader) HasFixedFields() bool { return r != nil && r.fixed != nil }

// Open returns the rows of some files. Later files must have the first one's fields.
func Open(files *stream.Files, request Request) (*Source, error) {
	if err := request.check(); err != nil {
		return nil, err
	}
	l := &loader{Request: &request, lineReader: request.Reader, isOneFile: len(files.Paths) == 1}
	source := newSource(files, l.open)
	source.Schema, source.finish = request.declared(), l.finish
	if request.Reader.HasFixedFields() {
		var err error
		l.lineFormat, err = request.Reader.fixed(&request)
		if err != nil {
			return nil, err
		}
		source.Schema = l.lineFormat.schema()
		return source, nil
	}
	if err := l.surveyFiles(files); err != nil {
		return nil, err
	}
	return source, source.openFirst()
}

// loader opens the files of one input, and remembers of the first what later ones are matched to.
type loader struct {
	*Request
	first []field // of the first header, or after a survey those of all files
	// firstFile is the name of the file that had that header.
	firstFile  string
	keyValue   *keyValueParser
	lineFormat *lineFormat
	// lineReader is the format of lineFormat.
	lineReader *Reader
	// w3cFields are those of the first #Fields line.
	w3cFields []logs.Field
	// guesses has one for each file whose format was found from the content.
	guesses []*guess
	// surveying says that this loader makes the first pass, which only collects fields. surveyed is that pass's result, if any.
	surveying bool
	surveyed  *keySummary
	// surveysKeys says that the survey reads JSON and logfmt too.
	surveysKeys bool
	isOneFile   bool
}

// open returns the decoder of a file, or nil if it holds nothing.
func (l *loader) open(in *input) (*decoder, error) {
	if err := l.openSheet(in); err != nil {
		return nil, err
	}
	in.skipHole()
	skip := option.OrZero(l.Skip)
	trims := skip > 0 || l.Comment != "" || option.OrZero(l.SkipLast) > 0
	if trims {
		in.acceptCarriageReturns()
		in.skipLines(skip)
		in.skipLast(option.OrZero(l.SkipLast), l.Comment)
		in.skipLeadingComments(l.Comment)
	}
	if in.isSheet {
		return l.openAs(XLSX, in)
	}
	l.unwrapJSON(in)
	if !trims {
		in.acceptCarriageReturns()
	}
	if l.Reader.HasFixedFields() {
		in.dropComments(l.Comment, l.Reader)
		return l.lineFormat.decoder(in), nil
	}
	if err := checkText(in); err != nil {
		return nil, err
	}
	if in.isDocument {
		return openJSON(l, in)
	}
	reader := l.namedReader(in)
	if reader != nil {
		return l.openAs(reader, in)
	}
	d, err := l.openDetected(in)
	if d != nil {
		g := new(guess)
		g.watch(d)
		l.guesses = append(l.guesses, g)
	}
	return d, err
}

func (l *loader) openDetected(in *input) (*decoder, error) {
	if l.lineFormat != nil { // as the first file has it
		return l.openAs(l.lineReader, in)
	}
	reader, err := l.detect(in)
	if err != nil {
		return nil, err
	}
	return l.openAs(reader, in)
}

func (l *loader) openAs(reader *Reader, in *input) (*decoder, error) {
	in.dropComments(l.Comment, reader)
	if reader.open != nil {
		return reader.open(l, in)
	}
	var err error
	l.lineReader = reader
	l.lineFormat, err = reader.fixed(l.Request)
	if err != nil {
		return nil, err
	}
	return l.lineFormat.decoder(in), nil
}

// finish counts the faults that only the end of the input shows.
func (l *loader) finish(pool *stream.Pool) error {
	for _, g := range l.guesses {
		if err := g.verdict(); err != nil {
			return err
		}
	}
	if l.keyValue == nil {
		return nil
	}
	l.keyValue.countAbsent(pool.Workers[0].Context)
	return pool.Workers[0].Err()
}
