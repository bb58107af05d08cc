package dataset

import (
	"io"
	"slices"
	"strings"

	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/stream"
)

// ThroughFullBinary returns the rows of a request as a typed stream, which a child process writes.
// It is for a small command that found the format too late to exec: by its magic, or among a script's files.
func ThroughFullBinary(format string, r Request) (*stream.File, error) {
	args := []string{"load", "--from", format, "--to", "typed", "--tmpdir", r.TmpDir}
	if r.Choices.Picks != "" {
		args = append(args, "--as", r.Choices.Picks)
	}
	paths := slices.Clone(r.Paths)
	var begun io.Reader = strings.NewReader("")
	for i, path := range paths {
		if r.First != nil && r.First.Name == nameOf(path) && (!canReopen(path) || r.First.IsDecoded()) {
			paths[i], begun = location.StandardInput, r.First.Unread()
			break
		}
	}
	rows, err := codec.StartFullBinary(format, begun, slices.Concat(args, []string{"--"}, paths)...)
	if err != nil {
		return nil, err
	}
	return stream.NewConverted(nameOf(r.Paths[0]), rows), nil
}
