// Package storage runs Java's load and store functions in the JVM. Its other halves are Loads.java, SplitReader.java
// and Stores.java.
package storage

import (
	"fmt"
	"strings"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format"
	"pigpipe/lib/udf/jvm"
	"pigpipe/lib/udf/loadstore"
)

// Register links the runtime, which is a heavy part.
func Register() {
	loadstore.Code.Register(func(properties map[string]string) loadstore.Runtime { return runtime{jvm.Shared(properties)} })
}

type runtime struct{ guest *jvm.Guest }

// describe opens a channel to the front end of a class, and returns what that first says of it.
// That ends in the files to ship and to cache, or is nothing if there is no such class.
func (r runtime) describe(service string, t loadstore.Target, fields value.Value) (*jvm.Channel, []value.Value, error) {
	channel, err := r.guest.Open(service)
	if err != nil {
		return nil, nil, fmt.Errorf("%s is not built in, and can't run as a Java class: %w%s", t.Using.Name, err, alternatives(service, t))
	}
	results, err := channel.Ask("describe",
		value.Chararray(t.Using.Name), jvm.Strings(t.Using.Args), value.Chararray(t.Location), value.Chararray(t.Dir), fields)
	if err != nil {
		channel.Close()
		return nil, nil, blame(t, err)
	}
	if len(results) == 0 {
		channel.Close()
		return nil, nil, fmt.Errorf("%s is not built in, and no registered jar has it%s", t.Using.Name, alternatives(service, t))
	}
	last := len(results) - 1
	r.guest.NoteFiles(t.Using, jvm.StringsOf(results[last-1]), jvm.StringsOf(results[last]))
	return channel, results, nil
}

// releaseIf ends the planner's JVM if it holds an embedded database, which the stages will need.
func (r runtime) releaseIf(holdsDatabase bool) {
	if holdsDatabase {
		_ = r.guest.Stop() // one that hangs is killed, which frees the database too
	}
}

// alternatives lists the built-in classes after a name that may be a misspelling of one.
func alternatives(service string, t loadstore.Target) string {
	switch {
	case strings.Contains(t.Using.Name, "."):
		return ""
	case service == loadService:
		return "; the built-in loaders are " + format.Loaders()
	}
	return "; the built-in storers are " + format.Storers()
}

// blame puts the name of the class before an error, if there is one.
func blame(t loadstore.Target, err error) error {
	if err == nil {
		return nil
	}
	// A message keeps only the line breaks that an indented line follows.
	return fmt.Errorf("%s: %s", t.Using.Name, strings.ReplaceAll(err.Error(), "\n", "\n  "))
}

func isTrue(v value.Value) bool { return v.Int64() != 0 }
