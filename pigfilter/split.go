package pigfilter

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/hash"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Split is SPLIT.
var Split = command.Definition{
	Name:    "pigsplit",
	Summary: "write rows to several files, by condition or by key",
	Usage:   "OUT COND [OUT COND]... [FILE] | --by KEY 'DIR/{}.tsv' [FILE...]",
	Description: "A row goes to every file whose condition holds. A file has the format and compression that its name says.\n" +
		"The files appear when all is written. With input from a pipe, new files appear as rows arrive, and Ctrl-C keeps them.\n" +
		"A file that exists is replaced only once the input has ended. After a failure, rows from a pipe are in .NAME.partial.",
	Examples: []command.Example{
		{Comment: "failed requests, slow ones and the rest", Command: "pigsplit -H failed.tsv 'code >= 500' slow.tsv 'ms > 400' --otherwise rest.tsv requests.tsv"},
		{Comment: "a file for each city", Command: "pigsplit --by city 'cities/{}.csv' orders.csv"},
	},
	NewSpec: func() command.Spec { return new(splitSpec) },
}

type splitSpec struct {
	otherwise *string
	by        *string
}

func (spec *splitSpec) Declare(set *option.Set) {
	option.Optional(set.String, &spec.otherwise, "otherwise", "write the rows for which no condition holds to `OUT`")
	option.Optional(set.String, &spec.by, "by", "write each row to the file that has its `KEY` in place of {}")
}

// portion is the rows of a batch that go to one file.
type portion struct {
	path string
	// name says from which of the router's names the path comes.
	name int
	rows []int32
}

// router assigns a batch's rows to files.
type router interface {
	compile(env *expr.Env, in schema.Schema) error
	// names returns the files, or their pattern, as the user wrote them.
	names() []string
	route(ctx *column.Context, b *column.Batch) []portion
}

func (spec *splitSpec) Run(call *command.Call) (err error) {
	newRouter := spec.newConditionRouter
	if spec.by != nil {
		newRouter = spec.newKeyRouter
	}
	routes, err := newRouter(call)
	if err != nil {
		return err
	}
	if call.Options.Output != "" {
		return command.Usagef("pigsplit takes no -o: its operands name the files")
	}
	formats := make([]*format.Format, len(routes.names()))
	for i, name := range routes.names() {
		formats[i], err = call.FormatOf(name)
		if err != nil {
			return err
		}
	}
	in, err := call.Input()
	if err != nil {
		return err
	}
	if err := routes.compile(call.Env, in.Schema); err != nil {
		return err
	}
	out, err := call.PlanOutput(in.Schema, in)
	if err != nil {
		return err
	}
	writers := make([]*store.Writer, len(formats))
	for i, f := range formats {
		writers[i], err = out.WriterFor(f)
		if err != nil {
			return err
		}
	}
	files := newSplitFiles(call, in.Size < 0)
	defer func() { err = files.close(err) }()
	if spec.by == nil {
		for i, path := range routes.names() {
			if err := files.add(path, writers[i], nil); err != nil {
				return err
			}
		}
	}
	encode := encodePortions
	if out.Sequential() {
		encode = encodePortionsInOrder
	}
	err = in.Each(func(w *stream.Worker, b *column.Batch) error {
		defer func() { w.Out = w.Out[:0] }()
		portions := routes.route(w.Context, b)
		texts, err := encode(w, out, writers, b, portions)
		if err != nil {
			return err
		}
		return w.InOrder(func() (err error) {
			for i := 0; i < len(portions) && err == nil && w.Err() == nil; i++ {
				err = files.add(portions[i].path, writers[portions[i].name], texts[i])
			}
			return err
		})
	})
	if err != nil {
		return err
	}
	return files.publish()
}

type conditionRouter struct {
	files     []string
	parsed    []syntax.Expr
	conds     []*expr.Expr
	otherwise string
}

func (spec *splitSpec) newConditionRouter(call *command.Call) (router, error) {
	r := &conditionRouter{otherwise: option.OrZero(spec.otherwise)}
	for len(call.Operands) > 1 || len(r.files) == 0 {
		if len(call.Operands) > 0 {
			r.files, call.Operands = append(r.files, call.Operands[0]), call.Operands[1:]
		}
		cond, err := command.ParseArgument(call, "COND", syntax.ParseExpr)
		if err != nil {
			return nil, err
		}
		r.parsed = append(r.parsed, cond)
	}
	seen := map[string]bool{}
	for _, path := range r.names() {
		if seen[filepath.Clean(path)] {
			return nil, command.Usagef("%s is named twice; join its conditions with OR", path)
		}
		seen[filepath.Clean(path)] = true
	}
	return r, nil
}

func (r *conditionRouter) compile(env *expr.Env, in schema.Schema) error {
	for _, parsed := range r.parsed {
		cond, err := env.Condition(parsed, in)
		if err != nil {
			return err
		}
		r.conds = append(r.conds, cond)
	}
	return nil
}

func (r *conditionRouter) names() []string {
	if r.otherwise == "" {
		return r.files
	}
	return append(r.files[:len(r.files):len(r.files)], r.otherwise)
}

func (r *conditionRouter) route(ctx *column.Context, b *column.Batch) []portion {
	var portions []portion
	taken := ctx.Bools(b.N)
	for i, cond := range r.conds {
		portions = append(portions, portion{r.files[i], i, cond.Select(ctx, b)})
		for _, row := range portions[i].rows {
			taken[row] = true
		}
	}
	if r.otherwise == "" {
		return portions
	}
	return append(portions, portion{r.otherwise, len(r.files), column.RowsWhere(ctx, taken, false)})
}

type keyRouter struct {
	pattern string
	parsed  syntax.Expr
	key     *expr.Expr
}

func (spec *splitSpec) newKeyRouter(call *command.Call) (router, error) {
	if len(call.Operands) == 0 || !strings.Contains(call.Operands[0], "{}") {
		return nil, command.Usagef("--by needs a file name with {} where the key goes, such as 'out/{}.tsv'")
	}
	if spec.otherwise != nil {
		return nil, command.Usagef("--by and --otherwise cannot go together: every row has a key")
	}
	r := &keyRouter{pattern: call.Operands[0]}
	call.Operands = call.Operands[1:]
	var err error
	r.parsed, err = command.Parse(call, *spec.by, syntax.ParseExpr)
	return r, err
}

func (r *keyRouter) compile(env *expr.Env, in schema.Schema) (err error) {
	r.key, err = env.Key(r.parsed, in)
	return err
}

func (r *keyRouter) names() []string { return []string{r.pattern} }

func (r *keyRouter) route(ctx *column.Context, b *column.Batch) []portion {
	keys := r.key.Eval(ctx, b)
	table, ids := column.Local(ctx, r, func() *hash.Table { return new(hash.Table) }), make([]uint32, b.N)
	table.Reset()
	table.Insert(hash.Keys(ctx, []schema.Type{r.key.Field.Type}, []*column.Column{keys}), ids)
	counts := make([]int, table.Len())
	for _, id := range ids {
		counts[id]++
	}
	portions := make([]portion, len(counts))
	for row, id := range ids {
		p := &portions[id]
		if p.rows == nil {
			p.path, p.rows = keyPath(r.pattern, keys.Value(row)), ctx.Rows(counts[id])[:0]
		}
		p.rows = append(p.rows, int32(row))
	}
	return portions
}

// keyPath puts a key into a pattern so that it makes visible names, within their folder, that are no other key's.
func keyPath(pattern string, key value.Value) string {
	name := "%null"
	if !key.IsNull() {
		name = cmp.Or(location.EscapeName(string(value.AppendPig(nil, key))), "%empty")
	}
	path := strings.ReplaceAll(pattern, "{}", name)
	// An ending that the key brings would make readers expect another codec or format.
	if codec.Named(path) != codec.Named(pattern) || format.OfPath(path) != format.OfPath(pattern) {
		last := len(name) - 1
		if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
			last = dot
		}
		path = strings.ReplaceAll(pattern, "{}", fmt.Sprintf("%s%%%02X%s", name[:last], name[last], name[last+1:]))
	}
	if files.HasScheme(path) && !files.HasScheme(pattern) {
		return "./" + path // data never chooses a server
	}
	return path
}
