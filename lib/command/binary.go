package command

import (
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// This file has the inputs of typed, binary formats, such as Parquet.

// expandFolders replaces each local folder whose files have a binary format by those files.
func expandFolders(paths []string, plan *inputPlan) (expanded []string) {
	for _, path := range paths {
		found := []string{path}
		if files.SchemeOf(path).ShellAccess && path != location.StandardInput {
			if info, err := location.Stat(path); err == nil && info.IsDir() {
				found = binaryFiles(path, plan)
			}
		}
		expanded = append(expanded, found...)
	}
	return expanded
}

// binaryFiles returns the folder itself if it has other files, which is an error later.
func binaryFiles(folder string, plan *inputPlan) []string {
	found, _ := location.Inside(folder) // then it is refused as any folder is
	inside := &stream.Files{Paths: found, Sniff: true}
	defer inside.Restart()
	if f, _ := binaryFormat(plan, inside); f == nil || len(found) == 0 {
		return []string{folder}
	}
	return found
}

// binaryFormat returns the format that --from, the first file's name or its magic number says, if it is a binary one.
func binaryFormat(plan *inputPlan, in *stream.Files) (*format.Format, error) {
	f := format.Named(plan.Read.From)
	if plan.loader != nil || plan.Read.IsPlain() || plan.request.Reader != nil {
		return nil, nil
	}
	if f == nil && len(in.Paths) > 0 {
		f = format.OfPath(in.Paths[0])
	}
	if f.IsBinary() {
		return f, nil
	}
	check := in.Check
	in.Check = func(file *stream.File) error {
		if check == nil || format.OfMagic(file).IsBinary() {
			return nil
		}
		return check(file)
	}
	first, err := in.Peek()
	in.Check = check
	if first == nil || !format.OfMagic(first).IsBinary() {
		return nil, err
	}
	if plan.encoding != nil {
		return nil, Usagef("%s is %s: with --encoding, name that with --from", first.Name, format.OfMagic(first).Name)
	}
	return format.OfMagic(first), nil
}

// openBinary opens a source if its format is a binary one, and reports whether it is.
func (c *Call) openBinary(s *Source, in *stream.Files) (isBinary bool, err error) {
	plan := &s.plan
	r := dataset.Request{Paths: s.paths, TmpDir: c.TmpDir}
	if plan.loader != nil && plan.loader.Opener() != nil {
		r.Open, r.Fields, r.Memory = plan.loader.OpenerFor(s.paths), plan.layout.Schema, c.Memory()
		if !r.Fields.Known() {
			r.Fields = plan.loader.Given()
		}
		return true, s.setDataset(dataset.Open(r))
	}
	f, err := binaryFormat(plan, in)
	if f == nil {
		return false, err
	}
	r.First, r.Choices, r.HasAuto, r.Memory = in.Held(), plan.request, true, c.Memory()
	r.Encoding = plan.encoding
	s.actsPlain = (plan.Delimiter != "" || plan.layout.Blanks) && !c.asksForFormat(plan) && c.definition.Role != Storer
	if plan.Read.Picks == "" && !plan.request.Schema.Known() {
		r.Fields = plan.expected
	}
	r.Open, err = f.Binary.Get()
	if err == nil {
		return true, s.setDataset(dataset.Open(r))
	}
	converted, err := dataset.ThroughFullBinary(f.Name, r)
	if err != nil {
		return true, err
	}
	rows := new(stream.Files)
	rows.PutBack(converted)
	s.Size = -1
	return true, s.setTable(stream.OpenTable(rows, plan.layout.WithSchema(plan.layout.Schema), false))
}

func (s *Source) setDataset(d *dataset.Source, err error) error {
	if err != nil {
		return err
	}
	s.dataset, s.Reader, s.schema, s.Empty = d, d, d.Schema, d.Empty
	return nil
}

// BinaryFields returns the fields that a script's loader of a binary format finds at a location.
func BinaryFields(loader *format.Storage, where string) (schema.Schema, error) {
	paths, err := location.Files(where)
	if err != nil {
		return nil, err
	}
	budget, _ := ParseMemory("") // the default is valid
	d, err := dataset.Open(dataset.Request{Open: loader.OpenerFor(paths), Paths: paths, Memory: budget, TmpDir: files.TempDir()})
	if err != nil {
		return nil, err
	}
	d.Suspend()
	return d.Schema, nil
}
