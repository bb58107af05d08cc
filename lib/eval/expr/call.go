package expr

import (
	"maps"
	"slices"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/aggregate"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

func (s *scope) call(x *syntax.Call) *term {
	if s.rules.GroupsAreBags {
		x = s.desugar(x)
	}
	spec := s.env.Resolve(x.Name)
	if f, ok := aggregate.Lookup(spec.Name); ok {
		return s.aggregate(x, f)
	}
	t := s.unbuiltCall(x, spec)
	if t != nil {
		return t
	}
	return s.function(x, spec)
}

// Resolve returns the function that a call by this name means, under the name by which the tables know it.
func (e *Env) Resolve(name string) syntax.FuncSpec {
	spec, defined := e.Defines[name]
	if !defined {
		spec = syntax.FuncSpec{Name: name}
	}
	if e.UserFunctions != nil {
		spec = e.UserFunctions.Resolve(spec)
	}
	spec.Name = e.functionName(spec.Name)
	return spec
}

// functionName returns the name under which the tables know a function, whose name may be in any letter case.
func (e *Env) functionName(name string) string {
	name = strings.TrimPrefix(name, "org.apache.pig.builtin.")
	if isBuiltin(name) {
		return name
	}
	for _, known := range slices.Concat(aggregate.Names(), builtin.Names()) {
		if strings.EqualFold(known, name) {
			return known
		}
	}
	return name
}

func isBuiltin(name string) bool {
	_, isFunction := builtin.Lookup(name)
	_, isAggregate := aggregate.Lookup(name)
	return isFunction || isAggregate
}

// Traits returns the traits of the function that a call by this name means.
func (e *Env) Traits(name string) builtin.Traits {
	name = e.Resolve(name).Name
	if _, ok := aggregate.Lookup(name); ok {
		return builtin.Traits{}
	}
	if f, ok := builtin.Lookup(name); ok {
		return f.Traits
	}
	return builtin.UserTraits
}

// UnknownFunctionError says that a call names no function.
type UnknownFunctionError struct {
	name, hint string
	mayBeClass bool
}

func (e UnknownFunctionError) Error() string {
	switch {
	case e.hint != "":
		return "no function is named " + e.name + "; " + e.hint
	case e.mayBeClass:
		return e.name + " is not built in, and no registered jar has such a class"
	}
	return "no function is named " + e.name + "; man pigpipe-functions lists them all"
}

func (c *checker) unknownFunction(x *syntax.Call, name string) *term {
	known := slices.Concat(aggregate.Names(), builtin.Names(), slices.Sorted(maps.Keys(c.env.Defines)))
	if namespace, _, qualified := strings.Cut(name, "."); qualified {
		known = slices.DeleteFunc(known, func(other string) bool { return !strings.HasPrefix(other, namespace+".") })
	}
	return c.fail(x, "%w", UnknownFunctionError{name, functionHint(name, known), strings.Contains(name, ".")})
}

// argument is one argument of a call, or with no term all the fields of the row from first on.
type argument struct {
	term  *term
	first int
}

func (s *scope) function(x *syntax.Call, spec syntax.FuncSpec) *term {
	f, builtIn := builtin.Lookup(spec.Name)
	if !builtIn && s.env.UserFunctions != nil {
		var err error
		f, err = s.env.UserFunctions.Lookup(x.Name, spec)
		if err != nil {
			return s.fail(x, "%v", err)
		}
	}
	if f == nil {
		return s.unknownFunction(x, spec.Name)
	}
	if f.Chooses {
		return s.ifCall(x, f)
	}
	if !builtIn {
		if t := s.groupCall(x, f); t != nil {
			return t
		}
	}
	var args []argument
	firstInner := len(s.windows)
	ragged, given := false, x.Args
	if builtIn && s.rules.UncheckedArguments && f.Params == "" {
		given = nil // Pig passes them on unread, as in RANDOM(42)
	}
	for _, arg := range given {
		fields, isSpan := s.span(arg)
		switch {
		case !isSpan && f.Packs:
			args = append(args, argument{term: s.asField(s.value(arg))})
		case !isSpan:
			args = append(args, argument{term: s.value(arg)})
		case fields.ragged && f.Traits.Stateful && s.takesWindows():
			args = append(args, argument{term: s.soleField(x, fields.first)})
		case fields.ragged:
			args, ragged = append(args, argument{first: fields.first}), true
		default:
			for _, t := range s.fields(fields) {
				args = append(args, argument{term: t})
			}
		}
	}
	site := &callSite{source: x, function: f, ctor: spec.Args, args: args, isRagged: ragged}
	if s.takesWindows() && !ragged {
		site.addWindow = func(w *Window, result schema.Field) *term { return s.addWindow(w, result, firstInner) }
	}
	return s.onEveryRow(func() *term {
		if ragged {
			return s.raggedCall(site)
		}
		return s.bind(site, 0)
	})
}

// match checks MATCHES, which needs the whole text to match, and ~, which searches it.
func (c *checker) match(x *syntax.Binary, text, pattern *term) *term {
	if (x.Op == syntax.Search || !c.rules.StrictTypes) && !text.Kind.IsNested() && !text.Kind.IsText() {
		text = c.cast(text, schema.Of(schema.Chararray))
	}
	site := &callSite{source: x.Y, function: builtin.Matches(), args: []argument{{term: text}, {term: pattern}}}
	if x.Op == syntax.Search {
		site.function = builtin.Search()
	}
	return c.bind(site, 0)
}

type callSite struct {
	source   syntax.Node
	function *builtin.Func
	ctor     []string
	args     []argument
	isRagged bool
	// addWindow is set where the operator computes window functions.
	addWindow func(*Window, schema.Field) *term
}

// bind checks a call for rows of the given width, which matters only if an argument depends on it.
func (c *checker) bind(site *callSite, width int) *term {
	var args []*term
	for _, arg := range site.args {
		if arg.term != nil {
			args = append(args, arg.term)
			continue
		}
		for i := arg.first; i < width; i++ {
			args = append(args, plainField(i, fieldAt(nil, i, c.untyped)))
		}
	}
	call := c.callOn(args)
	call.Ctor, call.IsRagged = site.ctor, site.isRagged
	bound, err := site.function.Bind(call)
	if err != nil {
		return c.fail(site.source, "%v", err)
	}
	if f := bound.Window(); f != nil && (site.addWindow != nil || f.Reversed) {
		return c.windowCall(site, bound, args)
	}
	return c.called(bound, args, site.function)
}

func (c *checker) callOn(args []*term) builtin.Call {
	call := builtin.Call{Args: fieldsOf(args), Consts: make([]*value.Value, len(args)), Settings: &c.env.Settings}
	call.HasWrittenType = anyWrittenType(args...)
	for i, arg := range args {
		call.Consts[i] = arg.constant
	}
	return call
}

// called returns the result of a function that has been bound to these arguments.
func (c *checker) called(bound *builtin.Bound, args []*term, function *builtin.Func) *term {
	columnsOf := c.arguments(bound, args)
	result := &term{Field: bound.Result, derived: anyWrittenType(args...) || function.HasDeclaredResult, eval: func(ctx *column.Context, f *frame) *column.Column {
		columns, wereStrings := columnsOf(ctx, f)
		return keepStrings(ctx, bound.Eval(ctx, columns, f.N), nil, wereStrings)
	}}
	result.numeric = function.IsArithmetic
	if bound.HasPieces() {
		result.items = func(ctx *column.Context, f *frame) items {
			columns, wereStrings := columnsOf(ctx, f)
			p := bound.EvalPieces(ctx, columns, f.N)
			return items{Batch: column.FromColumns(p.Field.N, keepStrings(ctx, p.Field, p.Owners, wereStrings)), owners: p.Owners, nulls: p.Nulls}
		}
	}
	if bound.LooksBack {
		c.lookBacks++
	}
	if bound.Volatile {
		c.volatiles++
		c.sequential = c.sequential || bound.Sequential
		c.env.AnySequential = c.env.AnySequential || bound.Sequential
		return result
	}
	return c.fold(result, args...)
}

// arguments returns the function that computes a call's arguments as the types of its parameters, with nil for a constant.
// That also marks the rows in which the text that the call rewrites was a JSON string, which a cast forgets.
func (c *checker) arguments(bound *builtin.Bound, args []*term) func(*column.Context, *frame) ([]*column.Column, []bool) {
	cast, rewritten := make([]*term, len(args)), make([]bool, len(args))
	for i, arg := range args {
		if arg.constant == nil {
			cast[i], rewritten[i] = c.cast(arg, bound.Params[i]), arg.Kind == schema.Auto && bound.Rewrites(i)
		}
	}
	return func(ctx *column.Context, f *frame) ([]*column.Column, []bool) {
		columns := make([]*column.Column, len(args))
		var texts []*column.Column
		for i, arg := range args {
			switch {
			case rewritten[i]:
				columns[i] = arg.eval(ctx, f)
				texts = append(texts, columns[i])
				if cast[i].Kind != arg.Kind {
					columns[i] = convert(ctx, columns[i], cast[i].Type)
				}
			case cast[i] != nil:
				columns[i] = cast[i].eval(ctx, f)
			}
		}
		return columns, stringRows(ctx, texts)
	}
}

// raggedCall checks a call whose number of arguments depends on the row. Each worker binds it once for each
// width but the sample's. All share that one, and with it the state of a function such as RUNNING_SUM.
func (c *checker) raggedCall(site *callSite) *term {
	sampleWidth := c.sampleWidth(site)
	sample := c.bind(site, sampleWidth)
	result := sample.Field
	if result.Kind == schema.Tuple {
		result.Fields = nil
	}
	env := c.env
	return &term{Field: result, eval: func(ctx *column.Context, f *frame) *column.Column {
		byWidth := column.Local(ctx, site, func() map[int]*term { return map[int]*term{sampleWidth: sample} })
		var parts []column.Part
		for width, rows := range partition(ctx, f.Widths(ctx)) {
			if byWidth[width] == nil {
				again := env.newChecker()
				byWidth[width] = again.cast(again.bind(site, width), result.Type)
				if again.err != nil {
					ctx.Fail(again.err)
				}
			}
			parts = append(parts, column.Part{Rows: rows, Column: byWidth[width].evalOn(ctx, f, rows)})
		}
		return column.Scatter(ctx, result.Kind, f.N, parts...)
	}}
}

// sampleWidth returns the width of the narrowest row that suits a ragged call.
func (c *checker) sampleWidth(site *callSite) int {
	const mostArguments = 4
	width := 1
	for _, arg := range site.args {
		width = max(width, arg.first+1)
	}
	for extra := range mostArguments {
		trial := c.env.newChecker()
		trial.bind(site, width+extra)
		if trial.err == nil {
			return width + extra
		}
	}
	return width
}
