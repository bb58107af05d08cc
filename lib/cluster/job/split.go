package job

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf/loadstore"
)

// mostPieces keeps a split's list of paths short enough to be one argument.
const mostPieces = 100

const bufferBytes = 64 << 10

// source is the input of one of a job's map functions.
type source struct {
	location string
	// loader is nil for the typed part files of an earlier job.
	loader *format.Storage
}

// split is the input of one mapper, and a line of the job's input.
type split struct {
	// Number is its place among the job's splits, and Map that of its function, from 1.
	Number, Map int
	// First marks the first split of each function.
	First bool
	// Location is what the function is given to read. If that is standard input, Pieces go there.
	Location string
	Pieces   []piece
	Typed    bool
	// Share is the part of its splits that a Java loader is to read.
	Share loadstore.Share
}

// piece is the lines of a file that start within some bytes.
type piece struct {
	Path       string
	Start, End int64
	// RanksBefore is added to each row's first field.
	RanksBefore int64 `json:",omitempty"`
}

func newSource(using, where string) (s source, err error) {
	if using == "" {
		return source{location: location.Literal(where)}, nil
	}
	spec, err := syntax.ParseFuncSpec(using, syntax.Script)
	if err == nil {
		s.loader, err = format.Loader(spec.Name, spec.Args)
	}
	s.location = where
	return s, err
}

// splits cuts large files and gathers small ones, in order, into splits of about size bytes. There is at least one.
func (s source) splits(size int64) (splits []split, total int64, err error) {
	if s.loader != nil && s.loader.Java != nil {
		splits, total = s.shares(size)
		return splits, total, nil
	}
	paths, err := location.Files(s.location)
	if err != nil {
		return nil, 0, err
	}
	var ranks int64
	room := int64(0) // in the last split
	for _, path := range paths {
		info, err := files.Stat(path)
		if err != nil {
			return nil, 0, err
		}
		whole := piece{Path: path, End: info.Size(), RanksBefore: ranks}
		if s.loader == nil {
			span, err := readRankSpan(path)
			if err != nil {
				return nil, 0, err
			}
			ranks += span
		}
		total += whole.End
		if whole.End > size && (s.loader == nil || s.loader.ReadsAnyLines()) && codec.TrimExtension(path) == path && !files.ReadsInOrder(info) {
			for _, part := range whole.cut(size) {
				splits = append(splits, split{Location: location.StandardInput, Pieces: []piece{part}, Typed: s.loader == nil})
			}
			room = 0
			continue
		}
		if whole.End >= room || len(splits[len(splits)-1].Pieces) == mostPieces {
			splits, room = append(splits, split{Typed: s.loader == nil}), size
		}
		room -= whole.End
		splits[len(splits)-1].add(whole)
	}
	if len(splits) == 0 {
		splits = []split{{Location: s.location}}
	}
	splits[0].First = true
	return splits, total, nil
}

// shares has a split for each task of a Java loader. Only the class knows its splits, so their number is guessed
// from the size of the files. A location that is no files gets one task.
func (s source) shares(size int64) (splits []split, total int64) {
	paths, _ := location.Files(s.location) // the class reports a location that is wrong
	for _, path := range paths {
		if info, err := files.Stat(path); err == nil {
			total += info.Size()
		}
	}
	count := int(max(1, (total+size-1)/size))
	for i := range count {
		splits = append(splits, split{First: i == 0, Share: loadstore.Share{Index: i, Count: count}})
	}
	return splits, total
}

// cut divides a whole file evenly into pieces of about size bytes at most.
func (p piece) cut(size int64) (parts []piece) {
	count := (p.End + size - 1) / size
	each := 1 + p.End/count
	for part := p; part.Start < p.End; part.Start += each {
		part.End = min(part.Start+each, p.End)
		parts = append(parts, part)
	}
	return parts
}

// add adds a whole file. A loader opens it by itself, since it may want its name or the schema beside it.
func (s *split) add(file piece) {
	s.Pieces = append(s.Pieces, file)
	if s.Typed {
		s.Location = location.StandardInput
	} else {
		s.Location = strings.TrimPrefix(s.Location+","+location.Literal(file.Path), ",")
	}
}

// writeLines writes the split's lines, if its function reads standard input. A typed stream gets one header.
func (s *split) writeLines(to io.Writer) error {
	if s.Location != location.StandardInput {
		return nil
	}
	out := bufio.NewWriterSize(to, bufferBytes)
	if s.Typed {
		if err := (piece{Path: s.Pieces[0].Path, End: 1}).copyLines(out); err != nil {
			return err
		}
	}
	for _, p := range s.Pieces {
		if s.Typed {
			p.Start = max(p.Start, 1)
		}
		if err := p.copyLines(out); err != nil {
			return err
		}
	}
	return out.Flush()
}

func (p piece) copyLines(out *bufio.Writer) (err error) {
	// A line starts at an offset if the byte before is a newline.
	at := max(p.Start-1, 0)
	file, err := files.Open(p.Path, at)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, file.Close()) }()
	in := bufio.NewReaderSize(file, bufferBytes)
	// A long line comes in several parts. The line that is under way at the start belongs to the piece before.
	for skip, midLine := p.Start > 0, false; midLine || at < p.End; skip = skip && midLine {
		part, failure := in.ReadSlice('\n')
		at += int64(len(part))
		if !skip && len(part) > 0 {
			if !midLine && p.RanksBefore > 0 {
				part = addToRank(part, p.RanksBefore)
			}
			if _, err := out.Write(part); err != nil {
				return err
			}
		}
		midLine = errors.Is(failure, bufio.ErrBufferFull)
		switch {
		case errors.Is(failure, io.EOF):
			return nil
		case failure != nil && !midLine:
			return failure
		}
	}
	return nil
}

// name says where the lines on standard input come from, for messages.
func (s *split) name() string {
	if s.Typed || len(s.Pieces) == 0 {
		return "the rows of an earlier job"
	}
	return s.Pieces[0].Path + " from byte " + strconv.FormatInt(s.Pieces[0].Start, 10) + ","
}
