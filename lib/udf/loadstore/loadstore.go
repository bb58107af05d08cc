// Package loadstore describes the load and store functions that are not built in, but are classes in a user's jars.
// It has only types, since every command links it. The code that runs them is in lib/udf/jvm/storage.
package loadstore

import (
	"io"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Code makes the Runtime for a script's properties.
var Code = heavy.NewPart[func(properties map[string]string) Runtime]("a Java loader or storer")

// Start returns the Runtime. It starts no JVM until it is used.
func Start(properties map[string]string) (Runtime, error) {
	start, err := Code.Get()
	if err != nil {
		return nil, err
	}
	return start(properties), nil
}

// Runtime runs such classes. The Describe methods are for the planner, and the Open methods for a command.
type Runtime interface {
	DescribeLoad(Load) (LoadInfo, error)
	OpenLoad(Load, ReadOptions) (Reader, error)
	// DescribeStore has the class check the schema, and with checksLocation the place that it is to write.
	DescribeStore(s Store, checksLocation bool) (StoreInfo, error)
	OpenStore(Store) (Writer, error)
}

// Target is a class and the location that it reads or writes. Only the class knows what the location means.
type Target struct {
	Using    syntax.FuncSpec
	Location string
	// Dir is the folder that a relative path starts from, if that is not the working directory.
	Dir string
}

// Load is a use of a loader.
type Load struct {
	Target
	// As is the schema that the rows are to have, or nil.
	As schema.Schema
}

// LoadInfo is what a loader says before it reads.
type LoadInfo struct {
	// Schema is nil if the loader gives none.
	Schema schema.Schema
	// MayGiveSchema says that the loader was asked for one, and so that it may depend on the data.
	MayGiveSchema bool
	// HasOwnCaster says that the loader's bytearrays are not cast as text is.
	HasOwnCaster bool
	// IsExclusive says that the loader holds an embedded database, which no other process can open meanwhile.
	IsExclusive bool
}

// ReadOptions say what a command needs of a loader's rows.
type ReadOptions struct {
	// KeepsSchema says that a script has been checked against As, so the loader's schema must not change it.
	KeepsSchema bool
	// Fields are the positions that are used, in order, or nil for all. The others may be null.
	Fields []int
	// Conditions are what a row must meet in order to be kept.
	Conditions []syntax.Expr
	Share      Share
	Threads    int
	// AheadBytes is the memory for the rows of splits that are read before their turn.
	AheadBytes int
}

// Reader gives the rows of a loader, once.
type Reader interface {
	Schema() schema.Schema
	// Size returns the length of the splits in bytes, or -1 if they have none.
	Size() int64
	// Applies reports whether the loader gives only rows that meet the condition at this position.
	Applies(condition int) bool
	Each(pool *stream.Pool, visit stream.Visitor) error
}

// Store is a use of a storer.
type Store struct {
	Target
	Schema schema.Schema
	// Part is the name that Hadoop gives to the task's file, such as part-r-00000.
	Part string
}

// StoreInfo is what a storer says before it writes.
type StoreInfo struct {
	// Overwrites says that the storer removes what is at its location before it takes a row.
	Overwrites bool
}

// Writer takes the rows of a storer. Either Commit or Abort ends it.
type Writer interface {
	// Encode appends rows in the form that Write takes. Workers call it side by side.
	Encode(ctx *column.Context, dst []byte, b *column.Batch) []byte
	io.Writer
	// Commit makes the output visible. If it fails, it aborts.
	Commit() error
	Abort()
}
