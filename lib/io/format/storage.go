package format

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/format/load"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// DefaultClass is that of a LOAD or STORE with no USING clause.
const DefaultClass = "PigStorage"

// Class is one of Pig's load and store functions.
type Class struct {
	name, javaPackage string
	loads, stores     bool
	least, most       int // arguments
	// construct reads the arguments, and says in the Storage all that the class does with them.
	construct func(s *Storage, args []string) error
}

// Storage is a load or store function with its arguments read.
type Storage struct {
	// Name is the class's, without its package.
	Name      string
	Delimiter byte
	// Overwrite lets a STORE replace its folder.
	Overwrite bool
	// IsCommand marks pigload and pigstore, which have no reader or writer of their own: Words are the options that choose one.
	IsCommand bool
	Words     []string
	// Java is set for a class that is not built in. It has no reader or writer here either, but runs in a JVM.
	Java *syntax.FuncSpec

	// newLoader returns the loader for a LOAD's schema, given the one that Schema found.
	newLoader func(declared, own schema.Schema) (*load.PigLoader, error)
	// opener is set in its place for a typed, binary format.
	opener dataset.Opener
	// avro is set for an AvroStorage, which compresses its blocks by avroCodec.
	avro      AvroClass
	avroCodec string
	// parquetCodec is set for a ParquetStorer.
	parquetCodec string
	// newFormat returns the storer for a part file of a folder. Both are empty for standard output.
	newFormat func(folder, part string) (store.Format, error)
	// check, if set, refuses a relation that can't be stored.
	check func(rows schema.Schema) error

	// isText marks PigStorage and TextLoader, whose lines the stream package reads and writes itself.
	isText bool
	// tag, if set, makes a first field, called tagName, from each file's path.
	tag     func(path string) string
	tagName string
	// RecordDelimiter, if set, ends each record of such text in place of a line break.
	RecordDelimiter string
	// needsWholeFile says that a run of a file's lines can't be read without its name or the lines before.
	needsWholeFile bool
	// writesOwnFiles says that the storer makes its files in the folder, and no part file is to be made for it.
	writesOwnFiles bool
	WritesNames    bool
	holdsSchema    bool // in each part file, where it breaks up no rows as a line of names would
	compresses     bool
	suffix         string // of the part files, where that does not follow from the location
	shortNames     bool   // whether names are stored without alias:: prefixes

	// Hadoop's own settings give hadoopSuffix to the part files of a storer that compresses, or that usesTextOutputFormat.
	usesTextOutputFormat bool
	hadoopSuffix         string

	// given is the schema that the arguments declare, and sampleSchema finds one in the data.
	given        schema.Schema
	sampleSchema func(where string) (schema.Schema, error)
	// These say what the class does with a .pig_schema beside the data.
	readsSideSchema, needsSideSchema, WritesSchema bool
}

// Loader reads the USING clause of a LOAD. An empty name is PigStorage.
func Loader(name string, args []string) (*Storage, error) {
	return construct("load", func(c *Class) bool { return c.loads }, name, args)
}

// Storer reads the USING clause of a STORE. An empty name is PigStorage.
func Storer(name string, args []string) (*Storage, error) {
	return construct("store", func(c *Class) bool { return c.stores }, name, args)
}

// builtIn returns the class of a name, with or without its Java package, or nil.
func builtIn(name string) *Class {
	f := find(func(f *Format) bool {
		return f.Class != nil && (name == "" || strings.HasSuffix("."+f.Class.javaPackage+f.Class.name, "."+name))
	})
	if f == nil {
		return nil
	}
	return f.Class
}

// IsBuiltIn reports whether a load or store function needs no JVM.
func IsBuiltIn(name string) bool { return builtIn(name) != nil }

// Loaders lists the built-in classes, for a message.
func Loaders() string { return classNames(func(c *Class) bool { return c.loads }) }

// Storers is Loaders for STORE.
func Storers() string { return classNames(func(c *Class) bool { return c.stores }) }

func classNames(able func(*Class) bool) string {
	var choices []string
	for _, f := range formats {
		if f.Class != nil && able(f.Class) && !slices.Contains(choices, f.Class.name) {
			choices = append(choices, f.Class.name)
		}
	}
	return strings.Join(choices, ", ")
}

// construct takes a name that is not built in for that of a Java class.
func construct(verb string, able func(*Class) bool, name string, args []string) (*Storage, error) {
	c := builtIn(name)
	switch {
	case c == nil:
		return &Storage{Name: name, Java: &syntax.FuncSpec{Name: name, Args: args}, needsWholeFile: true}, nil
	case !able(c):
		return nil, fmt.Errorf("%s can't %s: use one of %s", name, verb, classNames(able))
	case len(args) < c.least:
		return nil, fmt.Errorf("%s needs %d or more arguments, not %d", c.name, c.least, len(args))
	case len(args) > c.most:
		return nil, fmt.Errorf("%s takes at most %d arguments, not %d", c.name, c.most, len(args))
	}
	s := &Storage{Name: c.name, Delimiter: '\t'}
	if err := c.construct(s, args); err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	return s, nil
}

// Layout returns the layout of a loader's lines if they need no other reader than a stream's, and else nil.
func (s *Storage) Layout() *stream.Layout {
	if !s.isText || s.RecordDelimiter != "" {
		return nil
	}
	return &stream.Layout{Form: stream.PigText, Delimiter: s.Delimiter, Tag: s.tag}
}

// HasTag reports whether the loader makes a first field of each file's name.
func (s *Storage) HasTag() bool { return s.tag != nil }

// Open returns the rows of a LOAD whose loader has no Layout. where is its location, and as its AS clause, if it has one.
func (s *Storage) Open(files *stream.Files, where string, as *schema.Schema) (*load.Source, error) {
	var own, declared schema.Schema
	var err error
	// A script has already made what it could of a sample.
	if s.sampleSchema == nil || as == nil {
		own, err = s.Schema(where)
		if err != nil {
			return nil, err
		}
	}
	declared, err = Declared(option.OrZero(as), own)
	if err != nil {
		return nil, option.Error(err.Error())
	}
	loader, err := s.newLoader(declared, own)
	if err != nil {
		return nil, err
	}
	return loader.Open(files), nil
}

// Writer returns the writer of a relation, for a part file of a folder. Both are empty for standard output.
func (s *Storage) Writer(r store.Request, folder, part string) (*store.Writer, error) {
	format, err := s.newFormat(folder, part)
	err = cmp.Or(s.Check(r.Schema), err)
	if err != nil {
		return nil, option.Error(err.Error())
	}
	r.Schema = s.Stored(r.Schema)
	return format(&r), nil
}

// PartPath returns the file that the Writer's bytes go to, or "" if the storer makes its own.
func (s *Storage) PartPath(folder, part string) string {
	if s.writesOwnFiles {
		return ""
	}
	return filepath.Join(folder, part)
}

// RecordDelimiterProperty is Hadoop's setting for what ends a record of text.
const RecordDelimiterProperty = "textinputformat.record.delimiter"

// DelimitRecords applies that setting to a loader.
func (s *Storage) DelimitRecords(delimiter string) {
	if s.isText {
		s.RecordDelimiter = delimiter
	}
}

// ReadsAnyLines reports whether the loader can read any run of a file's lines, without its name or the lines before.
func (s *Storage) ReadsAnyLines() bool { return !s.needsWholeFile }

// WritesOnlyLines reports whether the storer makes one uncompressed part file, which may as well be standard output.
func (s *Storage) WritesOnlyLines(location string) bool {
	return s.isText && !s.WritesSchema && s.PartSuffix(location) == ""
}

// NeedsSchema reports whether the storer goes by the relation's schema, and not just by the values of each row.
func (s *Storage) NeedsSchema() bool { return s.WritesSchema || s.WritesNames || s.holdsSchema }

// PartSuffix returns the extension of the part files stored in location, which says how they are compressed.
func (s *Storage) PartSuffix(location string) string {
	location = strings.TrimRight(location, "/")
	switch {
	case s.suffix != "":
		return s.suffix
	case s.compresses && strings.HasSuffix(location, ".gz"):
		return ".gz"
	case s.compresses && (strings.HasSuffix(location, ".bz2") || strings.HasSuffix(location, ".bz")):
		return ".bz2"
	}
	return s.hadoopSuffix
}

// Configure applies a script's properties on names, and on compression.
func (s *Storage) Configure(properties map[string]string) (err error) {
	s.shortNames = properties[disambiguate] == "false"
	s.configureAvro(properties)
	if s.parquetCodec != "" {
		return s.configureParquet(properties)
	}
	if s.compresses && properties["output.compression.enabled"] == "true" {
		const key = "output.compression.codec"
		s.suffix, err = suffixOfClass(key, properties[key])
		return err
	}
	_, enabled := firstSet(properties, compressProperty, "mapred.output.compress")
	if (s.compresses || s.usesTextOutputFormat) && strings.EqualFold(enabled, "true") {
		key, class := firstSet(properties, "mapreduce.output.fileoutputformat.compress.codec", "mapred.output.compression.codec")
		s.hadoopSuffix, err = suffixOfClass(key, cmp.Or(class, "DefaultCodec"))
	}
	return err
}

// firstSet looks for one of Hadoop's settings under each of its names.
func firstSet(properties map[string]string, keys ...string) (key, setting string) {
	for _, key := range keys {
		if properties[key] != "" {
			return key, strings.TrimSpace(properties[key])
		}
	}
	return "", ""
}

func suffixOfClass(key, class string) (string, error) {
	c, err := codec.OfHadoopClass(class)
	if err != nil {
		return "", fmt.Errorf("%s is %w", key, err)
	}
	return c.Extensions[0], nil
}

// disambiguate is the property that, when false, has names stored without their alias:: prefixes.
const disambiguate = "pig.store.schema.disambiguate"

// Properties returns those that a command needs in order to store as s does. DUMP's storer is nil.
func (s *Storage) Properties() map[string]string {
	properties := map[string]string{}
	if s != nil && s.shortNames {
		properties[disambiguate] = "false"
	}
	if s != nil && s.avro != nil && s.avroCodec != "null" {
		properties[compressProperty], properties[AvroCodecProperty] = "true", s.avroCodec
	}
	if s != nil && s.parquetCodec != "" && s.parquetCodec != ParquetCodecs[0] {
		properties[parquetCodecProperty] = s.parquetCodec
	}
	return properties
}

// Stored returns a relation's schema with the names that are written.
func (s *Storage) Stored(rows schema.Schema) schema.Schema {
	if !s.shortNames {
		return rows
	}
	rows = slices.Clone(rows)
	for i, f := range rows {
		rows[i].Name, rows[i].Fields = schema.ShortName(f.Name), s.Stored(f.Fields)
	}
	return rows
}

// Check reports why a relation of the given schema can't be stored.
func (s *Storage) Check(rows schema.Schema) error {
	if s.check == nil {
		return nil
	}
	return s.check(rows)
}
