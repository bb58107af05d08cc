package avro

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/io/location"
	"pigpipe/lib/lang/schema"
)

// Register puts Avro into the table of formats.
func Register() {
	format.AvroReader.Register(Open)
	format.AvroWriter.Register(container.Writer)
	format.AvroClasses.Register(newClass)
}

// class is one of Pig's two AvroStorage classes, with its arguments read.
type class struct {
	typer
	// schema is the one to load and store with, and example one that is only for storing.
	schema, example *node

	recordName, namespace string
	doubleColons          bool

	mergesSchemas, ignoresBadFiles, notNull bool
	// fieldSchemas are the types of single fields, by position. nil stands for the derived one without null.
	fieldSchemas map[int]*node
}

func newClass(isPiggybank bool, args []string) (format.AvroClass, error) {
	c := &class{typer: typer{style: builtinStyle}, recordName: "pig_output", fieldSchemas: map[int]*node{}}
	if isPiggybank {
		c.style = piggybankStyle
		return c, c.parsePiggybank(args)
	}
	return c, c.parseBuiltin(args)
}

// Given returns nothing for a schema that is only fit for storing, whose fault a LOAD finds when it opens a file.
func (c *class) Given() schema.Schema {
	if c.schema == nil {
		return nil
	}
	fields, err := c.fieldsOf(c.schema)
	if err != nil {
		return nil
	}
	return fields
}

func (c *class) ReadBack(storer format.AvroClass, rows schema.Schema) (schema.Schema, error) {
	stored, err := storer.(*class).schemaFor(rows)
	if err != nil {
		return nil, err
	}
	return c.fieldsOf(stored)
}

// leadingSchema returns the schema that Pig reads all the files with: that of the first file, or for piggybank's class
// that of the last one in the first folder.
func (c *class) leadingSchema(paths []string) (*node, error) {
	if c.style == piggybankStyle && len(paths) > 0 {
		folder := files.Dir(paths[0])
		end := slices.IndexFunc(paths, func(path string) bool { return files.Dir(path) != folder })
		paths = slices.Clone(paths)
		slices.Reverse(paths[:cmp.Or(max(end, 0), len(paths))])
	}
	for _, path := range paths {
		found, err := schemaOfFile(path)
		if found != nil || err != nil && !c.ignoresBadFiles {
			return found, err
		}
	}
	return nil, nil
}

func (c *class) Opener(paths []string) dataset.Opener {
	wanted := c.schema
	var others []field
	var err error
	switch {
	case wanted != nil || len(paths) < 2 || slices.ContainsFunc(paths, location.ReadsOnce):
	case c.mergesSchemas:
		others = fieldsWithDefaults(paths)
	default:
		wanted, err = c.leadingSchema(paths)
	}
	return func(in *dataset.Input) (dataset.File, error) {
		if err != nil {
			return nil, err
		}
		f, err := openFile(in, c.typer, func(written *node) *node { return cmp.Or(wanted, withFields(written, others)) })
		if c.ignoresBadFiles {
			return lenientFile{f}, nil
		}
		return f, err
	}
}

// fieldsWithDefaults returns those of any of the files, each once.
func fieldsWithDefaults(paths []string) (found []field) {
	seen := map[string]bool{}
	for _, path := range paths {
		record, _ := schemaOfFile(path) // reading the rows reports it
		for _, f := range cmp.Or(record, new(node)).required().fields {
			if f.properties["default"] != nil && !seen[f.name] {
				found, seen[f.name] = append(found, f), true
			}
		}
	}
	return found
}

// withFields returns a record that also has those of the fields that it lacks.
func withFields(record *node, more []field) *node {
	if record.kind != recordKind || len(more) == 0 {
		return record
	}
	wider := *record
	for _, f := range more {
		if findWritten(record, f, 0) < 0 {
			wider.fields = append(slices.Clip(wider.fields), f)
		}
	}
	return &wider
}

// lenientFile ends where it is damaged. Its file is nil if the header is.
type lenientFile struct{ *file }

func (l lenientFile) Schema() schema.Schema {
	if l.file == nil {
		return nil
	}
	return l.fields
}

func (l lenientFile) Next(scan *dataset.Scan) (*dataset.Split, error) {
	if l.file == nil {
		return nil, nil
	}
	split, _ := l.file.Next(scan) // the script has asked for that
	if split == nil {
		return nil, nil
	}
	return &dataset.Split{Rows: -1, Memory: split.Memory, Read: func(ctx *column.Context, emit func(*column.Batch) error) (err error) {
		_ = split.Read(ctx, func(b *column.Batch) error {
			err = emit(b)
			return err
		})
		return err
	}}, nil
}

func (c *class) Check(rows schema.Schema, codec string) error {
	if !slices.Contains(codecs, codec) {
		return fmt.Errorf("%s is %s, but must be one of %s", format.AvroCodecProperty, codec, strings.Join(codecs, ", "))
	}
	_, err := c.schemaFor(rows)
	return err
}

func (c *class) Writer(r *store.Request, codec string) *store.Writer {
	root, err := c.schemaFor(r.Schema)
	if err != nil {
		return &store.Writer{Err: err}
	}
	h, rows := newHeader(root, codec), r.Schema
	return &store.Writer{Header: h.bytes(), Encode: func(ctx *column.Context, dst []byte, b *column.Batch) []byte {
		e, tuples := valueEncoder{ctx: ctx, field: "$0"}, b.Tuples(ctx, rows)
		dst, err := h.appendBlocks(dst, coderOf(ctx), b.N, func(dst []byte, row int) []byte { return e.append(dst, c.datum(tuples[row], root), root) })
		if err != nil {
			ctx.Fail(err)
		}
		return dst
	}}
}

// datum returns what is stored of a row. Piggybank's class takes a row's only tuple for the record.
func (c *class) datum(row value.Value, root *node) value.Value {
	isWrapped := len(row.Items()) == 1 && (row.Field(0).Kind == schema.Tuple || row.Field(0).IsNull() && root.kind == unionKind)
	if c.style == piggybankStyle && isWrapped && len(c.fieldSchemas) == 0 {
		return row.Field(0)
	}
	return row
}
