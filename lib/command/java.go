package command

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/io/location"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf/loadstore"
)

// This file has the inputs and outputs whose --load or --store is a Java class.

// namesJavaStorage reports whether a command line has a loader or storer that is not built in.
func namesJavaStorage(args []string) bool {
	for i, arg := range args {
		name, class, joined := strings.Cut(arg, "=")
		if name != "--load" && name != "--store" && name != "--using" {
			continue
		}
		if !joined && i+1 < len(args) {
			class = args[i+1]
		}
		if isJavaClass(class) {
			return true
		}
	}
	return false
}

func isJavaClass(using string) bool {
	class, _, _ := strings.Cut(using, "(")
	return class != "dump" && !format.IsBuiltIn(strings.TrimSpace(class))
}

// openJava returns the rows that a Java loader finds at the operands.
func (c *Call) openJava(operands []string, plan inputPlan) (*Source, error) {
	runtime, err := loadstore.Start(c.Env.Settings.Properties)
	if err != nil {
		return nil, err
	}
	options, err := c.javaReadOptions(&plan)
	if err != nil {
		return nil, err
	}
	target := loadstore.Target{Using: *plan.loader.Java, Location: strings.Join(operands, ","), Dir: plan.LoadDir}
	if len(operands) == 0 {
		target.Location = os.DevNull
	}
	if len(operands) == 1 && (operands[0] == location.StandardInput || location.ReadsOnce(operands[0])) {
		target.Location, err = c.copyToFile(operands[0])
		if err != nil {
			return nil, err
		}
	}
	reader, err := runtime.OpenLoad(loadstore.Load{Target: target, As: plan.layout.Schema}, options)
	if err != nil {
		return nil, err
	}
	plan.steps = withoutApplied(plan.steps, options.Conditions, reader)
	return &Source{java: reader, plan: plan, schema: reader.Schema(), Size: reader.Size(), paths: operands, where: target.Location}, nil
}

func (c *Call) javaReadOptions(plan *inputPlan) (o loadstore.ReadOptions, err error) {
	o.KeepsSchema, o.Threads, o.AheadBytes = c.Pig, len(c.Pool.Workers), c.Memory()/8
	for text := range strings.FieldsSeq(plan.LoadFields) {
		field, err := strconv.Atoi(text)
		if err != nil || field < 0 || len(o.Fields) > 0 && field <= slices.Max(o.Fields) {
			return o, Usagef("--load-fields takes positions in rising order, such as '0 2', not %q", plan.LoadFields)
		}
		o.Fields = append(o.Fields, field)
	}
	// A loader compares as Pig does, which a command does not.
	for _, step := range plan.steps {
		filter, isFilter := step.(*syntax.Filter)
		if !isFilter || !c.Pig {
			break
		}
		o.Conditions = append(o.Conditions, syntax.Conjuncts(filter.Cond)...)
	}
	o.Share, err = loadstore.ParseShare(os.Getenv(loadstore.ShareVariable))
	return o, err
}

// withoutApplied takes the conditions that a loader has taken over out of the filters that they came from.
func withoutApplied(steps []syntax.Step, conditions []syntax.Expr, reader loadstore.Reader) (kept []syntax.Step) {
	for _, step := range steps {
		filter, isFilter := step.(*syntax.Filter)
		if !isFilter {
			kept = append(kept, step)
			continue
		}
		terms := slices.DeleteFunc(syntax.Conjuncts(filter.Cond), func(term syntax.Expr) bool {
			at := slices.Index(conditions, term)
			return at >= 0 && reader.Applies(at)
		})
		switch len(terms) {
		case 0:
		case 1:
			kept = append(kept, &syntax.Filter{Pos: filter.Pos, Cond: terms[0]})
		default:
			kept = append(kept, &syntax.Filter{Pos: filter.Pos, Cond: &syntax.Logical{Pos: filter.Pos, Op: syntax.And, Terms: terms}})
		}
	}
	return kept
}

// copyToFile keeps the bytes of a pipe in a temporary file, since Hadoop's readers need a length and may seek.
func (c *Call) copyToFile(path string) (string, error) {
	from := c.Stdin
	if !location.IsStandardInput(path) {
		pipe, err := os.Open(path)
		if err != nil {
			return "", stream.ReadError(path, err)
		}
		defer func() { _ = pipe.Close() }() // nothing was written
		from = pipe
	}
	file, err := os.CreateTemp(c.TmpDir, "pig-input-")
	if err != nil {
		return "", err
	}
	c.temporaries = append(c.temporaries, file.Name())
	_, err = io.Copy(file, from)
	stream.ReadMark(from)
	return file.Name(), cmp.Or(err, file.Close())
}

// removeTemporaries removes the files of copyToFile.
func (c *Call) removeTemporaries() {
	for _, path := range c.temporaries {
		_ = os.Remove(path) // the result stands either way
	}
}

// javaWriter starts the destination's Java storer, and returns the writer whose rows go to it.
func (d *destination) javaWriter(fields schema.Schema) (*store.Writer, error) {
	c := d.call
	if d.java == nil {
		where := cmp.Or(c.Options.Into, c.Options.outputPath())
		if where == "" {
			return nil, Usagef("%s can't write to standard output: give it a location with -o", d.storer.Name)
		}
		runtime, err := loadstore.Start(c.Env.Settings.Properties)
		if err != nil {
			return nil, err
		}
		target := loadstore.Target{Using: *d.storer.Java, Location: where, Dir: c.Options.StoreDir}
		d.java, err = runtime.OpenStore(loadstore.Store{Target: target, Schema: d.storer.Stored(fields), Part: c.Options.Part})
		if err != nil {
			return nil, err
		}
	}
	return &store.Writer{Encode: d.java.Encode}, nil
}

// closeJava commits a Java storer's output if this command and all that fed it have succeeded, and else aborts it.
func (d *destination) closeJava(err error) error {
	c := d.call
	err = cmp.Or(err, c.checkUpstream(), c.checkStrict())
	if err == nil && !c.Pig && c.upstream() == stream.Recovered {
		err = NotReplaced(cmp.Or(c.Options.Into, c.Options.Output))
	}
	if err != nil {
		d.java.Abort()
		return err
	}
	return d.java.Commit()
}
