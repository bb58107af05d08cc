package worker

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// RequestBytes is where a batch is cut, since a worker's objects take many times the room of their encoding.
const RequestBytes = 256 << 10

// function is one function of a file.
type function struct {
	pool       *Pool
	path, name string
	// declared is the argument of @outputSchema, and schemaFunc that of @outputSchemaFunction.
	declared, schemaFunc string
	// keepsState says that a call may depend on earlier ones, so one process must get them all, in order.
	keepsState bool
	// chosen has the schemaFunc's answer to each request.
	chosen sync.Map
}

// Lookup returns a function of a file. Messages give it the name calledAs.
func (p *Pool) Lookup(path, name, calledAs string) (*builtin.Func, error) {
	f, err := p.find(path, name)
	if err != nil {
		return nil, err
	}
	form := builtin.Form{Params: []schema.Type{schema.Of(schema.Any)}, Variadic: true, KeepsType: true, Sequential: f.keepsState}
	form.Refine = func(call *builtin.Call, form *builtin.Form) (err error) {
		site := &callSite{function: f, calledAs: calledAs, width: len(call.Args), untyped: schema.Of(call.Untyped())}
		site.result, err = f.result(call.Args, call.Untyped())
		form.Result, form.Kernel = site.result, site.run
		return err
	}
	return &builtin.Func{Name: calledAs, Traits: builtin.UserTraits, HasDeclaredResult: true, Forms: []builtin.Form{form}}, nil
}

// result returns the field that a call gives. Several fields make a tuple.
func (f *function) result(args schema.Schema, untyped schema.Kind) (_ schema.Field, err error) {
	declared := f.declared
	if f.schemaFunc != "" {
		declared, err = f.choose(args)
		if err != nil {
			return schema.Field{}, err
		}
	}
	fields, err := syntax.ParseResultSchema(declared, untyped)
	switch {
	case err != nil:
		return schema.Field{}, fmt.Errorf("its output schema is wrong: %w", err)
	case len(fields) == 0:
		return schema.Field{Type: schema.Of(untyped)}, nil
	case len(fields) == 1:
		return fields[0], nil
	}
	return schema.Field{Type: schema.TupleOf(fields)}, nil
}

func (f *function) choose(args schema.Schema) (string, error) {
	request := encoder{}
	request.request("schema", 3)
	request.path(f.path)
	request.text(codeText, f.schemaFunc)
	request.fields(args)
	if declared, known := f.chosen.Load(string(request.bytes)); known {
		return declared.(string), nil
	}
	answer, err := f.pool.ask(new(value.Arena), request.bytes)
	if err != nil {
		return "", fmt.Errorf("its schema function failed: %w", err)
	}
	f.chosen.Store(string(request.bytes), answer[0].Str())
	return answer[0].Str(), nil
}

// callSite is a call in an expression.
type callSite struct {
	*function
	calledAs string
	width    int
	result   schema.Field
	untyped  schema.Type
}

// buffers are one thread's: for each argument, and for the request that they make up.
type buffers struct {
	columns []encoder
	request encoder
}

func (c *callSite) run(a *builtin.Args) *column.Column {
	args := make([]*column.Column, c.width)
	for i := range args {
		args[i] = a.Column(i)
	}
	b := column.Local(a.Context, c, func() *buffers { return &buffers{columns: make([]encoder, c.width)} })
	results := a.Values(a.N)
	clear(results)
	for start := 0; start < a.N && a.Err() == nil; {
		end := c.encode(b, args, start, a.N)
		if failed, err := c.send(&a.Arena, b.request.bytes, results[start:end]); err != nil {
			a.Fail(CallFailure(c.calledAs, args, start+failed, "None", err))
		}
		start = end
	}
	return column.FromValues(a.Context, c.result.Kind, results)
}

// encode makes the request for rows from start on, and returns the first that it leaves out.
func (c *callSite) encode(b *buffers, args []*column.Column, start, n int) (end int) {
	for i := range b.columns {
		b.columns[i] = encoder{bytes: b.columns[i].bytes[:0]}
	}
	end = start
	for size := 0; end < n && size < RequestBytes; end++ {
		size = 0
		for i, arg := range args {
			b.columns[i].value(arg.Value(end))
			size += len(b.columns[i].bytes)
		}
	}
	e := &b.request
	e.request("call", 3+len(args))
	e.path(c.path)
	e.text(codeText, c.name)
	e.whole(int64(end - start))
	for _, encoded := range b.columns {
		e.header(codeTuple, 2)
		e.value(value.Boolean(encoded.tagged))
		e.header(codeList, end-start)
		e.bytes = append(e.bytes, encoded.bytes...)
	}
	return end
}

// send fills in the results of a request, or says at which of them it failed.
func (c *callSite) send(arena *value.Arena, request []byte, results []value.Value) (failed int, err error) {
	ask := c.pool.ask
	if c.keepsState {
		ask = c.pool.askStateful
	}
	answers, err := ask(arena, request)
	for i, answer := range answers {
		result, err := conform(arena, answer, &c.result.Type, &c.untyped)
		if err != nil {
			return i, Exception(fmt.Sprintf("its result does not fit the output schema %s: %v", c.result, err))
		}
		results[i] = result
	}
	if err == nil && len(answers) < len(results) {
		err = Exception("StopIteration") // which Python's map takes for the end of its input
	}
	return len(answers), err
}

// CallFailure returns the error for a call that failed on a row. Null is how the language spells that.
func CallFailure(calledAs string, args []*column.Column, row int, null string, err error) error {
	if !errors.As(err, new(Exception)) {
		return fmt.Errorf("%s: %w", calledAs, err)
	}
	shown, place := make([]string, len(args)), ""
	for i, arg := range args {
		shown[i], place = formatArgument(arg.Value(row), null), cmp.Or(place, arg.Where(row))
	}
	return fmt.Errorf("%s(%s) failed%s:%s", calledAs, strings.Join(shown, ", "), place, ascii.Indent(err.Error()))
}

// formatArgument shows an argument in a message.
func formatArgument(v value.Value, null string) string {
	if v.IsNull() {
		return null
	}
	quoted := column.Excerpt(string(value.AppendPig(nil, v)))
	if v.Kind.IsText() {
		return quoted
	}
	return strings.ReplaceAll(quoted, `"`, "")
}
