package dataset

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format/load"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// Request is all that Open needs to know.
type Request struct {
	Open  Opener
	Paths []string
	// First is the first of the files that holds anything, if it is open already.
	First *stream.File
	// Choices has a user's options, such as --as.
	Choices load.Request
	// Fields, if known, are those to read, by name. The files' own are then not surveyed, and one that a file lacks is null.
	Fields schema.Schema
	// HasAuto says that the keys of folders may have the type auto.
	HasAuto bool
	// Encoding, if set, is that of the text in bytearrays.
	Encoding codec.Encoding
	Memory   int
	TmpDir   string
}

// Source is the rows of some files.
type Source struct {
	Schema schema.Schema
	// Empty says that no file holds anything.
	Empty bool

	request Request
	parts   []*part
	// stored has, for each field of Schema, the name and type by which the files know it.
	stored schema.Schema
	// positions has the place of each such field in the files, for one that has no name.
	positions []int
	// surveyed has the fields of the files, if only a sample of them was opened to find those.
	surveyed schema.Schema
	reading
}

// part is one file.
type part struct {
	path string
	keys []partitionKey
	// These are set while the file is open.
	input *Input
	file  File
	// users counts the splits that are being read, and the source until it has claimed the last.
	users atomic.Int32

	// These are what the survey has found. rows is -1 if it is not known.
	fields schema.Schema
	rows   int64
	err    error
}

const (
	// surveyors is how many files are opened at once to learn their fields.
	surveyors = 16
	// mostRemote is how many files on a server are opened for that. The others are checked when they are read.
	mostRemote = 256
)

// Open finds the fields of some files: all that any of them has, and then the keys of their folders.
func Open(r Request) (*Source, error) {
	s := &Source{request: r}
	s.batchRows = usualBatchRows()
	for _, path := range r.Paths {
		p := &part{path: path, keys: partitionKeys(path), rows: -1}
		if r.First != nil && r.First.Name == nameOf(path) && len(s.parts) == 0 {
			p.input = s.newInput(path)
			p.input.file = r.First
		} else if isEmpty(path) {
			continue
		}
		s.parts = append(s.parts, p)
	}
	s.Empty = len(s.parts) == 0
	own := r.Fields
	if !own.Known() {
		var err error
		own, err = s.survey()
		if err != nil {
			return nil, err
		}
	}
	return s, s.choose(own)
}

func nameOf(path string) string {
	if path == location.StandardInput {
		return stream.StdinName
	}
	return path
}

// isEmpty finds a local file of no bytes, such as a marker that a job has left.
func isEmpty(path string) bool {
	if path == location.StandardInput || !files.SchemeOf(path).HasDescriptors {
		return false
	}
	info, err := location.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() == 0
}

func (s *Source) newInput(path string) *Input {
	r := &s.request
	return &Input{Name: nameOf(path), Options: r.Choices.Options, Memory: r.Memory, path: path, tmpDir: r.TmpDir}
}

func (s *Source) openPart(p *part) (err error) {
	if p.file != nil {
		return nil
	}
	if p.input == nil {
		p.input = s.newInput(p.path)
	}
	file, err := s.request.Open(p.input)
	if err != nil {
		err = p.input.Error(err)
		p.close()
		return err
	}
	p.file, p.fields, p.rows = file, file.Schema(), file.Rows()
	return nil
}

func (p *part) close() {
	if closer, ok := p.file.(io.Closer); ok {
		_ = closer.Close() // it was only read
	}
	if p.input != nil {
		p.input.close()
	}
	p.input, p.file = nil, nil
}

// survey returns the fields of the files. One that can't be opened is an error only when it is read, as a filter may skip it.
func (s *Source) survey() (fields schema.Schema, err error) {
	sample := s.sample()
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(surveyors, len(sample)) {
		group.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(sample)); i = next.Add(1) - 1 {
				p := sample[i]
				p.err = s.openPart(p)
				if i > 0 && canReopen(p.path) {
					p.close()
				}
			}
		})
	}
	group.Wait()
	if len(sample) > 0 && !slices.ContainsFunc(sample, func(p *part) bool { return p.err == nil }) {
		return nil, sample[0].err
	}
	for _, p := range sample {
		fields, err = unite(fields, p.fields)
		if err != nil {
			return nil, fmt.Errorf("cannot read %s with the other files: %w; read them apart, and cast it", nameOf(p.path), err)
		}
	}
	if len(sample) < len(s.parts) && s.request.Choices.Picks == "" {
		s.surveyed = fields
	}
	for _, key := range partitionFields(s.parts, s.request.HasAuto) {
		if !slices.Contains(fields.Names(), key.Name) {
			fields = append(slices.Clip(fields), key)
		}
	}
	return fields, nil
}

// sample returns the files to survey, with the first and the last among them.
func (s *Source) sample() []*part {
	if len(s.parts) <= mostRemote || files.SchemeOf(s.parts[0].path).HasDescriptors {
		return s.parts
	}
	sample := make([]*part, mostRemote)
	for i := range sample {
		sample[i] = s.parts[i*(len(s.parts)-1)/(mostRemote-1)]
	}
	return sample
}

// checkSurveyed refuses a file with a field that the sample did not show, which would be lost or cut.
func (s *Source) checkSurveyed(p *part) error {
	if s.surveyed == nil {
		return nil
	}
	united, err := unite(s.surveyed, p.fields)
	if err != nil || !isSame(schema.TupleOf(united), schema.TupleOf(s.surveyed)) {
		return fmt.Errorf("%s has fields or types that the %d files which were sampled lack: name those to read with --as", p.path, mostRemote)
	}
	return nil
}

// choose applies -s and --as.
func (s *Source) choose(own schema.Schema) (err error) {
	s.Schema, s.positions, err = s.request.Choices.Choose(own)
	s.stored = make(schema.Schema, len(s.Schema))
	for i, at := range s.positions {
		if at < len(own) {
			s.stored[i] = own[at]
		}
	}
	return err
}

// Rows returns about how many rows the files have, or -1 if they do not say. Call it before Each.
func (s *Source) Rows() int64 {
	const mostOpened = 8
	var rows, counted int64
	for i, p := range s.parts {
		if p.rows < 0 && p.err == nil && i%cmp.Or(len(s.parts)/mostOpened, 1) == 0 {
			p.err = s.openPart(p)
		}
		if p.rows >= 0 {
			rows, counted = rows+p.rows, counted+1
		}
	}
	if counted == 0 {
		return -1
	}
	return int64(float64(rows) / float64(counted) * float64(len(s.parts)))
}

// Suspend closes the files of a source that is not read yet, as far as Each can open them again.
func (s *Source) Suspend() {
	for _, p := range s.parts {
		if p.input != nil && canReopen(p.path) {
			p.close()
		}
	}
}
