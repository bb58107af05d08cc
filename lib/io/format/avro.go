package format

import (
	"cmp"
	"strings"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/lang/schema"
)

// The parts that package avro fills. AvroClasses reads the arguments of an AvroStorage.
var (
	AvroReader  = heavy.NewPart[dataset.Opener]("Avro", "avro")
	AvroWriter  = heavy.NewPart[store.Format]("writing Avro", "avro")
	AvroClasses = heavy.NewPart[func(isPiggybank bool, args []string) (AvroClass, error)]("AvroStorage", "avro")
)

// AvroClass is an AvroStorage with its arguments read.
type AvroClass interface {
	// Given returns the fields of the Avro schema that the arguments give, if they do.
	Given() schema.Schema
	// Opener returns the reader of some files, whose schemas bear on each other.
	Opener(paths []string) dataset.Opener
	// Check reports why a relation can't be stored.
	Check(rows schema.Schema, codec string) error
	Writer(r *store.Request, codec string) *store.Writer
	// ReadBack returns the fields that this loader will find where a storer has put a relation.
	ReadBack(storer AvroClass, rows schema.Schema) (schema.Schema, error)
}

// Pig has two classes of this name, which differ in their arguments and in the names that they make up.
var (
	avroStorage = Class{
		name: "AvroStorage", javaPackage: builtinPackage, loads: true, stores: true, most: 2, construct: newAvroStorage(false),
	}
	piggybankAvroStorage = Class{
		name: "AvroStorage", javaPackage: "org.apache.pig.piggybank.storage.avro.", loads: true, stores: true, most: 1 << 16,
		construct: newAvroStorage(true),
	}
)

// The properties by which a script has Avro's blocks compressed.
const (
	AvroCodecProperty = "avro.output.codec"
	compressProperty  = "mapreduce.output.fileoutputformat.compress"
)

func newAvroStorage(isPiggybank bool) func(*Storage, []string) error {
	return func(s *Storage, args []string) error {
		newClass, err := AvroClasses.Get()
		if err != nil {
			return err
		}
		s.avro, err = newClass(isPiggybank, args)
		if err != nil {
			return err
		}
		s.given, s.suffix, s.WritesNames, s.avroCodec = s.avro.Given(), ".avro", true, "null"
		s.check = func(rows schema.Schema) error { return s.avro.Check(s.Stored(rows), s.avroCodec) }
		s.newFormat = anywhere(func(r *store.Request) *store.Writer { return s.avro.Writer(r, s.avroCodec) })
		return s.readsBinary(AvroReader)
	}
}

func (s *Storage) configureAvro(properties map[string]string) {
	_, enabled := firstSet(properties, compressProperty, "mapred.output.compress")
	if strings.EqualFold(enabled, "true") {
		s.avroCodec = cmp.Or(strings.TrimSpace(properties[AvroCodecProperty]), "deflate")
	}
}

// OpenerFor is Opener for the given files.
func (s *Storage) OpenerFor(paths []string) dataset.Opener {
	if s.avro != nil {
		return s.avro.Opener(paths)
	}
	return s.opener
}

// ReadBack returns the fields that this loader of a binary format will find where a storer has put a relation.
func (s *Storage) ReadBack(storer *Storage, rows schema.Schema) (schema.Schema, error) {
	if s.avro != nil && storer.avro != nil {
		return s.avro.ReadBack(storer.avro, storer.Stored(rows))
	}
	return storer.Stored(rows), nil
}
