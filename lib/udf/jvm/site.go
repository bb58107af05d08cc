package jvm

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/udf/worker"
)

const functionService = "pigpipe.Functions"

// site is a checked call. The JVM has an instance of its class on each thread that runs it.
type site struct {
	*function
	number int
	// signature is what Signature.read takes.
	signature []value.Value
	params    schema.Schema
	result    schema.Field
	// bags are the positions of the arguments that are a group's bags.
	bags  []int
	files []SideFile

	state                                  state
	isSequential, isAlgebraic, accumulates bool
}

// thread is a thread of the JVM, and the sites that it has an instance for.
type thread struct {
	mu      sync.Mutex
	channel *Channel
	sites   []*site
}

// functions are a guest's sites and threads.
type functions struct {
	mu      sync.Mutex
	checked int
	files   map[string][]SideFile // by the text of a spec
	links   links
	threads []*thread
	// serial runs all functions that keep state, so that no two of them touch a static field at once.
	serial *thread
}

func (fs *functions) add(s *site) {
	fs.mu.Lock()
	defer fs.mu.Unlock()
	fs.checked++
	s.number = fs.checked
	fs.noteFiles(s.spec, s.files)
}

func (s *site) threadFor(ctx *column.Context) *thread {
	fs := &s.guest.functions
	own := column.Local(ctx, fs, func() **thread { return new(*thread) })
	if s.isSequential {
		own = &fs.serial
	}
	fs.mu.Lock()
	defer fs.mu.Unlock()
	if *own == nil {
		*own = new(thread)
	}
	if !slices.Contains(fs.threads, *own) {
		fs.threads = append(fs.threads, *own)
	}
	return *own
}

// exchange sends a request, after making the site's instance if it is the thread's first.
func (s *site) exchange(ctx *column.Context, request *worker.Request) (_ []value.Value, err error) {
	t := s.threadFor(ctx)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.channel == nil {
		t.channel, err = s.guest.Open(functionService)
	}
	if err == nil && !slices.Contains(t.sites, s) {
		err = s.open(t)
	}
	if err != nil {
		return nil, err
	}
	return t.channel.Exchange(&ctx.Arena, request)
}

func (s *site) open(t *thread) error {
	if err := s.guest.functions.links.make(s.files); err != nil {
		return err
	}
	if _, err := t.channel.Ask("open", slices.Concat([]value.Value{s.id()}, s.signature)...); err != nil {
		return err
	}
	t.sites = append(t.sites, s)
	return nil
}

func (s *site) id() value.Value { return value.Long(int64(s.number)) }

// request returns the worker's request, started for rows of the given width.
func (s *site) request(ctx *column.Context, action string, width int) *worker.Request {
	request := column.Local(ctx, s.guest, func() *worker.Request { return new(worker.Request) })
	request.Start(action)
	request.Add(s.id())
	request.Add(value.Long(int64(width)))
	positions := ctx.Values(len(s.bags))
	for i, position := range s.bags {
		positions[i] = value.Int(int32(position))
	}
	request.Add(value.Tuple(positions))
	return request
}

// rows sends n rows, which add writes, and returns a result for each. After an error it returns those before it.
func (s *site) rows(ctx *column.Context, action string, width, n int, add func(*worker.Request, int)) ([]value.Value, error) {
	results := ctx.Values(n)[:0]
	for len(results) < n {
		request := s.request(ctx, action, width)
		for row := len(results); row < n && (row == len(results) || request.Size() < worker.RequestBytes); row++ {
			add(request, row)
		}
		answers, err := s.exchange(ctx, request)
		results = append(results, answers...)
		if err != nil {
			return results, err
		}
	}
	return results, nil
}

// column returns n results, of which those that are missing are null.
func (s *site) column(ctx *column.Context, results []value.Value, n int) *column.Column {
	clear(results[len(results):n])
	results = results[:n]
	if s.result.Kind == schema.Auto {
		for i, v := range results {
			results[i], _ = value.Cast(&ctx.Arena, v, s.result.Type) // everything has a text
		}
	}
	return column.FromValues(ctx, s.result.Kind, results)
}

// cutsFraction reports whether a result would lose its fraction to the declared type.
func (s *site) cutsFraction(v value.Value) bool {
	return v.Kind == schema.Double && (s.result.Kind == schema.Int || s.result.Kind == schema.Long) && v.Float64() != math.Trunc(v.Float64())
}

func (s *site) kernel(width int) func(*builtin.Args) *column.Column {
	action := "exec"
	if s.accumulates {
		action = "accumulate"
	}
	return func(a *builtin.Args) *column.Column {
		if a.Err() != nil {
			return s.column(a.Context, a.Values(a.N)[:0], a.N)
		}
		args := make([]*column.Column, width)
		for i := range args {
			args[i] = a.Column(i)
		}
		results, err := s.rows(a.Context, action, width, a.N, func(request *worker.Request, row int) {
			if width == 0 {
				request.Add(value.Value{})
			}
			for _, arg := range args {
				request.Add(arg.Value(row))
			}
		})
		if row := slices.IndexFunc(results, s.cutsFraction); row >= 0 {
			text := column.Excerpt(results[row].Text(&a.Arena))
			results, err = results[:row], worker.Exception(fmt.Sprintf("its result %s is not %s, as declared", text, column.Article(s.result.Kind)))
		}
		if err != nil {
			a.Fail(worker.CallFailure(s.calledAs, args, min(len(results), a.N-1), "null", err))
		}
		return s.column(a.Context, results, a.N)
	}
}

// stream gives an accumulator one group, whose bag comes in pieces.
func (s *site) stream(ctx *column.Context, args []value.Value, pieces iter.Seq[value.Value]) *column.Column {
	var err error
	feed := func(piece value.Value) (wantsMore bool) {
		defer ctx.Release(ctx.Mark())
		args[s.bags[0]] = piece
		var answers []value.Value
		answers, err = s.rows(ctx, "feed", len(args), 1, func(request *worker.Request, _ int) { addAll(request, args) })
		return err == nil && answers[0].Int64() != 0
	}
	isEmpty := true
	for piece := range pieces {
		isEmpty = false
		if !feed(piece) {
			break
		}
	}
	if isEmpty {
		feed(value.Bag(nil))
	}
	results := ctx.Values(1)[:0]
	if err == nil {
		var answers []value.Value
		answers, err = s.exchange(ctx, s.request(ctx, "value", 0))
		results = append(results, answers...)
	}
	s.failOnGroup(ctx, err)
	return s.column(ctx, results, 1)
}

func addAll(request *worker.Request, values []value.Value) {
	for _, v := range values {
		request.Add(v)
	}
}

// failOnGroup reports an error that is not about one row. The error may be nil.
func (s *site) failOnGroup(ctx *column.Context, err error) {
	if err != nil {
		ctx.Fail(s.failure("on a group", err))
	}
}

func (s *site) failure(when string, err error) error {
	if !errors.As(err, new(worker.Exception)) {
		return fmt.Errorf("%s: %w", s.calledAs, err)
	}
	return fmt.Errorf("%s failed %s:%s", s.calledAs, when, ascii.Indent(err.Error()))
}

// Finish calls finish on each instance of a function, and returns a line for each kind of warning that they gave.
// No call may be in progress.
func (g *Guest) Finish() (warnings []string, err error) {
	threads := g.functions.threads
	g.functions.threads = nil
	for _, t := range threads {
		for _, s := range t.sites {
			lines, err := t.channel.Ask("finish", s.id())
			if err != nil {
				return nil, s.failure("in finish", err)
			}
			warnings = append(warnings, StringsOf(value.Tuple(lines))...)
		}
		if t.channel != nil {
			t.channel.Close()
		}
		t.channel, t.sites = nil, nil
	}
	return warnings, nil
}
