package typedfile

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"runtime/debug"
	"slices"
	"sync/atomic"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/io/format/rest"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/lang/schema"
)

const (
	// mostWaiting bounds the rows that wait in memory for their types, whatever the budget.
	mostWaiting = 8 << 20
	usualBudget = 256 << 20
	// mostCells bounds a group of rows that each have few of many fields.
	mostCells = 4 << 20
	// Types are found in groups that fit the processor's cache.
	surveyBytes = 1 << 20
	// A group takes about groupOverhead times its packed size while it is encoded.
	groupOverhead = 4
)

// Writer returns the writer for some rows. It takes rest fields, so the format's row says TakesAnyKeys.
func (f *Format) Writer(r *store.Request) *store.Writer {
	memory, threads := usualBudget, max(r.Threads, 1)
	if r.Memory != nil {
		memory = r.Memory()
	}
	w := &writer{
		format: f, schema: r.Schema, untyped: r.Untyped, isLive: r.Live && f.Streams, idle: newContexts(threads),
		groupBytes: min(f.GroupBytes, max(memory/4/groupOverhead/threads, surveyBytes)),
		spool:      spool{file: spill.NewFile(r.TmpDir)}, profiles: map[string]*profile{},
	}
	w.waits = !r.Schema.Known() || r.Schema.HasRest() || slices.ContainsFunc(w.newProfiles(r.Schema), (*profile).needsValues)
	allowance := 2 * w.groupBytes
	if w.waits {
		allowance = min(allowance, mostWaiting)
	}
	w.spool.allowance = int64(allowance)
	raiseHeapLimit(allowance + threads*groupOverhead*w.groupBytes)
	return &store.Writer{
		IsBinary: true,
		Encode: func(ctx *column.Context, dst []byte, b *column.Batch) []byte {
			return appendBlock(ctx, dst, b, w.schema)
		},
		Wrap: func(out io.Writer) store.Sink {
			s := &sink{writer: w, out: out, width: len(w.schema), tasks: pipeline{idle: w.idle}}
			w.unprofiled = append(w.unprofiled, s)
			return s
		},
	}
}

// raiseHeapLimit keeps the collector from running all the time, in a command that otherwise holds no rows.
func raiseHeapLimit(bytes int) {
	limit := debug.SetMemoryLimit(-1)
	debug.SetMemoryLimit(limit + min(int64(bytes), math.MaxInt64-limit))
}

// writer is what the files of one command share.
type writer struct {
	format  *Format
	schema  schema.Schema
	untyped schema.Kind
	// waits says that the types are known only after the last row.
	waits      bool
	isLive     bool
	groupBytes int
	spool      spool
	idle       chan *column.Context
	// profiles go by name, and stand for all the files, so that those can be read together. The sinks in unprofiled have
	// yet to add theirs. No file is closed before all have their rows.
	profiles   map[string]*profile
	unprofiled []*sink
}

func (w *writer) newProfiles(s schema.Schema) []*profile {
	r := rules{isFlat: w.format.IsFlat, keepsTuples: w.format.Pig, bytesMayBeText: !w.format.Pig && w.untyped == schema.Bytearray}
	profiles := make([]*profile, len(s))
	for i, f := range s {
		profiles[i] = newProfile(f.Type, r, 0)
	}
	return profiles
}

// sink writes one file.
type sink struct {
	*writer
	out   io.Writer
	tasks pipeline
	queue queue
	// width is that of the widest row.
	width int
	// closer, if set, gives JSON's late keys their fields.
	closer  *rest.Closer
	names   []string
	fields  []Field
	encoder Encoder
	started int64 // rows
}

// Write takes whole blocks.
func (s *sink) Write(blocks []byte) (int, error) {
	for left := block(blocks); len(left) > 0; left = left[left.size():] {
		if !s.waits && left.width() > s.width {
			return 0, fmt.Errorf("a row has %d cells, but %s has been given %d fields: name them all with --as", left.width(), s.format.Name, s.width)
		}
		stored, err := s.spool.add(left[:left.size()])
		if err != nil {
			return 0, err
		}
		s.queue.push(stored)
		s.width = max(s.width, left.width())
	}
	if s.waits {
		return len(blocks), nil
	}
	return len(blocks), s.encode(s.isLive)
}

// Flush waits for the groups that have been started. A part of a file is of no use, so it writes no more.
func (s *sink) Flush() error { return s.tasks.wait() }

func (s *sink) Close() error {
	if err := cmp.Or(s.encode(true), s.tasks.wait()); err != nil {
		return err
	}
	return s.encoder.Close()
}

// encode starts a task for each full group, and with all for the rest too.
func (s *sink) encode(all bool) error {
	if s.encoder == nil {
		if err := s.open(); err != nil {
			return err
		}
	}
	mostRows := s.groupRows()
	for s.queue.rows >= mostRows || s.queue.bytes >= s.groupBytes || all && s.queue.rows > 0 {
		rows, freed := s.queue.cut(mostRows, s.groupBytes)
		s.spool.held.Add(-int64(freed))
		g := &Group{N: rows.rows, First: s.started, fields: s.fields, format: s.format}
		s.started += int64(g.N)
		err := s.tasks.start(func(ctx *column.Context) (commit func() error, err error) {
			g.rows, err = s.read(ctx, rows)
			if err != nil {
				return nil, err
			}
			return s.encoder.Encode(ctx, g)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) groupRows() int {
	width := s.width
	if s.closer != nil {
		width = len(s.closer.Schema)
	}
	return min(s.format.GroupRows, mostCells/(width+1)+1)
}

func (s *sink) read(ctx *column.Context, group queue) (*column.Batch, error) {
	b, err := group.batch(ctx, &s.spool, s.width)
	if err != nil || s.closer == nil {
		return b, err
	}
	return s.closer.Close(ctx, b), ctx.Err()
}

// open settles the fields, and starts the file.
func (s *sink) open() (err error) {
	for ; len(s.unprofiled) > 0; s.unprofiled = s.unprofiled[1:] {
		if err := s.unprofiled[0].addProfiles(); err != nil {
			return err
		}
	}
	for _, name := range s.names {
		s.fields = append(s.fields, Field{name, s.profiles[name].settle()})
	}
	if err := checkNames(s.fields, s.format.Name); err != nil {
		return err
	}
	s.encoder, err = s.format.Open(s.out, s.fields)
	return err
}

// addProfiles finds the names of the file's fields, and adds what its rows show of their types to the writer's profiles.
func (s *sink) addProfiles() error {
	fields, err := s.findFields()
	if err != nil {
		return err
	}
	profiles := s.newProfiles(fields)
	if s.waits {
		isSettled := make([]atomic.Bool, len(fields))
		err = s.survey(func(ctx *column.Context, b *column.Batch) func() {
			seen := s.newProfiles(fields)
			for i, p := range seen {
				if p.needsValues() && !isSettled[i].Load() {
					mark := ctx.Mark()
					p.addColumn(ctx, b.Column(ctx, i))
					ctx.Release(mark)
					isSettled[i].CompareAndSwap(false, p.isText())
				}
			}
			return func() { mergeAll(profiles, seen) }
		})
		if err != nil {
			return err
		}
	}
	s.names = store.DistinctNames(fields)
	for i, name := range s.names {
		if s.profiles[name] == nil {
			s.profiles[name] = profiles[i]
		} else {
			s.profiles[name].mergeProfile(profiles[i])
		}
	}
	return nil
}

// findFields returns the schema with a field for each late key, and for each cell that it does not reach.
func (s *sink) findFields() (schema.Schema, error) {
	if !s.schema.HasRest() {
		fields := slices.Clone(s.schema)
		for len(fields) < s.width {
			fields = append(fields, schema.Field{Type: schema.Of(cmp.Or(s.untyped, schema.Auto))})
		}
		return fields, nil
	}
	var keys rest.Keys
	err := s.survey(func(ctx *column.Context, b *column.Batch) func() {
		var found rest.Keys
		found.AddFrom(ctx, b, s.schema)
		return func() { keys.Merge(&found, 0) }
	})
	s.closer = rest.NewCloser(s.schema, &keys)
	return s.closer.Schema, err
}

// survey shows all the rows that wait to look, side by side, and runs what that returns in their order.
func (s *sink) survey(look func(*column.Context, *column.Batch) (merge func())) error {
	for left := s.queue; left.rows > 0 && s.tasks.err() == nil; {
		rows, _ := left.cut(s.groupRows(), surveyBytes)
		_ = s.tasks.start(func(ctx *column.Context) (func() error, error) { // wait returns the error
			b, err := s.read(ctx, rows)
			if err != nil {
				return nil, err
			}
			merge := look(ctx, b)
			return func() error { merge(); return nil }, nil
		})
	}
	return s.tasks.wait()
}
