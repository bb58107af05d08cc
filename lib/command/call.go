package command

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/builtin"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/dialect"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf"
)

// Call is one run of a command.
type Call struct {
	// Context stops the reading of the inputs when it is cancelled.
	Context context.Context
	Streams
	Options Options
	// InputDefaults has the format or loader for an input whose own options name none.
	InputDefaults InputOptions
	// Operands are the arguments that Argument has not consumed. The last ones left are the files.
	Operands []string
	// Pig says that the command is a stage of a script. What that means for values is in Rules.
	Pig     bool
	Rules   dialect.Rules
	Dialect syntax.Dialect
	Env     *expr.Env
	// Windows, if the operator sets it, applies to the inputs that it then opens.
	Windows *Windows
	// Pool writes to the output, once that has begun.
	Pool *stream.Pool
	// Memory returns the budget in bytes.
	Memory func() int
	TmpDir string

	definition   *Definition
	prefix       string // of messages
	watch        faultWatch
	wrote        atomic.Bool // to standard output
	after        []syntax.Step
	udfWarnings  []string
	udfs         udf.Runtimes
	inputs       []*Input
	pools        []*stream.Pool
	progress     progress
	rowsOut      atomic.Int64
	readsStdin   bool
	workingBytes int
	// sources are those of the operands, as far as they have been opened.
	sources []*Source
	// producer is the command before --then, in the call of the one after it. feeds is the same in its own call.
	producer, feeds *producer
	// destination is nil until the first output begins.
	destination *destination
	// temporaries are the files to remove at the end.
	temporaries []string
	// rejects is nil without --rejects.
	rejects *rejectsFile
}

func (c *Call) start(d *Definition) (err error) {
	c.definition = d
	if c.Options.Line != "" {
		c.prefix += c.Options.Line + ": "
	}
	c.Pig, c.Rules, c.Dialect = c.Options.Pig, dialect.Command, syntax.Command
	if c.Pig {
		c.Rules = dialect.Pig
		c.Dialect = syntax.Script
	}
	c.Memory, err = memoryBudget(c.Options.Memory, c.Options.Share)
	if err != nil {
		return err
	}
	c.TmpDir = cmp.Or(c.Options.TmpDir, files.TempDir())
	threads, err := threadCount(c.Options.Threads, c.Memory, c.Pig)
	if err != nil {
		return err
	}
	if err := c.Options.CheckOutputName(); err != nil && d.Role != Storer {
		return err // before any input is waited for. pigstore does it once it has read its own options.
	}
	c.workingBytes = c.limitWorkingMemory()
	stream.GrowPipe(c.Stdout)
	c.Pool = c.NewPool(threads, nil)
	c.after, err = c.parseSteps("", c.Options.Generate, c.Options.Having, c.Options.After)
	if err != nil {
		return err
	}
	c.progress.start(d.Name, c.Streams)
	return c.startEnv()
}

// NewPool returns a further pool, whose faults count in the closing warning.
func (c *Call) NewPool(threads int, sink io.Writer) *stream.Pool {
	pool := stream.NewPool(threads, c.Options.Strict, sink)
	pool.WorkingBytes, pool.AfterTask = c.workingBytes, c.afterTask
	c.pools = append(c.pools, pool)
	for _, w := range pool.Workers {
		w.Lenient, w.KeepsRejects = c.Options.Lenient, c.Options.Rejects != ""
	}
	return pool
}

// LookAhead returns the pool for a first reading of size bytes, which counts in the progress but not in the warning.
func (c *Call) LookAhead(size int64) *stream.Pool {
	c.progress.expect(size)
	pool := stream.NewPool(len(c.Pool.Workers), false, nil)
	pool.WorkingBytes = c.workingBytes
	for _, w := range pool.Workers {
		w.Lenient = true // the reading that counts will stop, if it should
	}
	return pool
}

func (c *Call) startEnv() error {
	params, badParam := parsePairs("param", c.Options.Params)
	properties, badProperty := parsePairs("property", c.Options.Properties)
	defines, badDefine := parsePairs("define", c.Options.Defines)
	scalars, badScalar := parsePairs("scalar", c.Options.Scalars)
	if err := cmp.Or(badParam, badProperty, badDefine, badScalar); err != nil {
		return err
	}
	if err := c.setTimeDefaults(properties[datetime.DefaultZoneProperty]); err != nil {
		return UsageError{err}
	}
	c.udfs = udf.NewRuntimes(properties)
	c.Env = &expr.Env{
		Settings:      builtin.Settings{Rules: c.Rules, Now: cmp.Or(c.Options.Now, time.Now().UnixMilli()), Properties: properties, Task: os.Getenv(TaskVariable)},
		Params:        params,
		Defines:       map[string]syntax.FuncSpec{},
		UserFunctions: c.udfs,
	}
	for _, file := range c.Options.Registers {
		if err := c.register(file); err != nil {
			return UsageError{err}
		}
	}
	c.shareBudgetWithJVM(properties)
	for name, text := range defines {
		spec, err := syntax.ParseFuncSpec(text, c.Dialect)
		if err != nil {
			return err
		}
		c.Env.Defines[name] = spec
	}
	return c.readScalars(scalars)
}

// parsePairs reads the values of an option that takes NAME=VALUE.
func parsePairs(optionName string, given []string) (map[string]string, error) {
	pairs := map[string]string{}
	for _, pair := range given {
		name, text, ok := strings.Cut(pair, "=")
		if !ok || name == "" {
			return nil, Usagef("--%s takes NAME=VALUE, not %q", optionName, pair)
		}
		pairs[name] = text
	}
	return pairs, nil
}

// register defines the functions of NS=FILE as NS.name, and those of tools.py as both name and tools.name.
func (c *Call) register(file string) error {
	namespaces := []string{"", strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))}
	if namespace, path, named := strings.Cut(file, "="); named && !strings.Contains(namespace, "/") {
		namespaces, file = []string{namespace}, path
	}
	for _, namespace := range namespaces {
		specs, err := c.udfs.Register(file, "", namespace)
		if err != nil {
			return err
		}
		maps.Copy(c.Env.Defines, specs)
	}
	return nil
}

func (c *Call) readScalars(paths map[string]string) error {
	schemas, rows := map[string]schema.Schema{}, map[string]value.Value{}
	for name, path := range paths {
		table, err := stream.OpenTyped(path, c.Env.Untyped())
		if err != nil {
			return err
		}
		schemas[name] = table.Layout.Schema
		err = table.Each(stream.NewPool(1, false, nil), func(w *stream.Worker, b *column.Batch) error {
			if b.N > 1 || !rows[name].IsNull() {
				return fmt.Errorf("%s is used as a scalar but has more than one row; if a join was meant, write %s::field, not %s.field", name, name, name)
			}
			rows[name] = b.Tuples(w.Context, schemas[name])[0].Clone(new(value.Arena))
			return nil
		})
		if err != nil {
			return err
		}
	}
	c.Env.Scalars = func(name string) (schema.Schema, value.Value, bool) {
		s, ok := schemas[name]
		return s, rows[name], ok
	}
	return nil
}

// Argument takes the next operand as the code that the usage line calls name.
func (c *Call) Argument(name string) (string, error) {
	if len(c.Operands) == 0 {
		return "", Usagef("%s is missing; usage: %s %s", name, c.definition.Name, c.definition.Usage)
	}
	text := c.Operands[0]
	c.Operands = c.Operands[1:]
	return Code(text)
}

// Code returns an expression or a schema as it was given, or from the file that @FILE names.
func Code(text string) (string, error) {
	path, ok := strings.CutPrefix(text, "@")
	if !ok {
		return text, nil
	}
	code, err := os.ReadFile(path)
	if err != nil {
		return "", UsageError{stream.ReadError(path, err)}
	}
	return string(code), nil
}

// Parse reads code, or @FILE, with one of the syntax package's parsers.
func Parse[T any](c *Call, text string, parser func(string, syntax.Dialect) (T, error)) (node T, err error) {
	text, err = Code(text)
	if err != nil {
		return node, err
	}
	return parser(text, c.Dialect)
}

// ParseArgument takes the next operand and parses it.
func ParseArgument[T any](c *Call, name string, parser func(string, syntax.Dialect) (T, error)) (node T, err error) {
	text, err := c.Argument(name)
	if err != nil {
		return node, err
	}
	return parser(text, c.Dialect)
}

// ParseSchema reads a schema, or @FILE. An empty one is unknown.
func (c *Call) ParseSchema(text string) (schema.Schema, error) {
	return Parse(c, text, func(text string, _ syntax.Dialect) (schema.Schema, error) {
		return syntax.ParseSchema(text, c.Env.Untyped())
	})
}

// parseSteps reads a filter, a projection, a filter and further steps, any of which may be empty.
func (c *Call) parseSteps(where, generate, having, more string) ([]syntax.Step, error) {
	var steps []syntax.Step
	for i, text := range []string{where, generate, having, more} {
		if text == "" {
			continue
		}
		parsed, err := Parse(c, text, func(text string, d syntax.Dialect) ([]syntax.Step, error) {
			switch i {
			case 1:
				items, err := syntax.ParseGenerate(text, d)
				return []syntax.Step{items}, err
			case 3:
				return syntax.ParseSteps(text, d)
			}
			cond, err := syntax.ParseExpr(text, d)
			return []syntax.Step{&syntax.Filter{Cond: cond}}, err
		})
		if err != nil {
			return nil, err
		}
		steps = append(steps, parsed...)
	}
	return steps, nil
}

// After returns the steps of -g, --having and --after.
func (c *Call) After() []syntax.Step { return c.after }

func (c *Call) faults() []column.Warning {
	var workers []*column.Context
	for _, pool := range c.pools {
		for _, w := range pool.Workers {
			workers = append(workers, w.Context)
		}
	}
	return column.Warnings(workers...)
}

// checkStrict makes an error of a warning that only the end of the input could show.
func (c *Call) checkStrict() error {
	warnings := c.warnings()
	if len(warnings) > 0 && c.Options.Strict {
		return errors.New(warnings[0])
	}
	return nil
}
