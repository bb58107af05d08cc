package shuffle

import (
	"cmp"
	"encoding/json"
	"io"
	"math/rand/v2"
	"os"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/key"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Command is pigshuffle.
var Command = &command.Definition{
	Name:    "pigshuffle",
	Summary: "address a mapper's rows to a cluster's reducers",
	Usage:   "--route ROUTE [FILE...]",
	Description: `On a cluster, pig puts it at the end of a mapper, and it runs nowhere else. The routes are hash and range,
by key; any, to any one reducer; all, to every reducer; and hot-any and hot-all, which are
any and all for the keys that a sample shows to be common, and hash for the others.`,
	Examples: []command.Example{{Comment: "see how a script calls it", Command: "pig -x mapreduce --emit report.pig"}},
	NewSpec:  func() command.Spec { return &shuffleSpec{route: "hash"} },
}

type shuffleSpec struct {
	route string
	by    *string
	as    string
	input int
}

func (spec *shuffleSpec) Declare(set *option.Set) {
	set.String(&spec.route, "route", "pick a row's reducers by `ROUTE`")
	option.Optional(set.String, &spec.by, "by", "the key is `'KEY [DESC], ...'`, not the whole row")
	set.String(&spec.as, "as", "cast the keys to the types in `SCHEMA`")
	set.Int(&spec.input, "input", "the rows are the reducers' input `N`, from 0")
}

// sender is one run of pigshuffle.
type sender struct {
	Task
	in   *command.Input
	out  io.Writer
	keys func(*column.Context, *column.Batch) []string
}

func (spec *shuffleSpec) Run(c *command.Call) (err error) {
	s := &sender{out: c.Stdout}
	if json.Unmarshal([]byte(os.Getenv(Variable)), &s.Task) != nil || s.Reducers < 1 {
		return command.Usagef("this command runs only in the mappers of pig -x mapreduce or -x spark")
	}
	s.in, err = c.Input()
	if err != nil {
		return err
	}
	// The reducer computes the keys again, and counts the bad values among them. This pool's are not counted.
	s.in.Pool = stream.NewPool(len(c.Pool.Workers), false, s.out)
	if err := s.compileKeys(c, spec); err != nil {
		return err
	}
	if s.SampleSize > 0 {
		return s.sample()
	}
	route, err := s.router(spec.route)
	if err != nil {
		return err
	}
	if s.Reducers == 1 || spec.route == "any" || spec.route == "all" {
		s.keys = func(ctx *column.Context, b *column.Batch) []string { return make([]string, b.N) }
	}
	return s.send(route, spec.input)
}

func (s *sender) compileKeys(c *command.Call, spec *shuffleSpec) error {
	if spec.by == nil {
		encoder := key.New(key.Part{Type: schema.Of(schema.Tuple)})
		s.keys = func(ctx *column.Context, b *column.Batch) []string {
			return encoder.Encode(ctx, []*column.Column{column.FromValues(ctx, schema.Tuple, b.Tuples(ctx, s.in.Schema))})
		}
		return nil
	}
	by, badKeys := command.Parse(c, *spec.by, syntax.ParseSortKeys)
	types, badTypes := c.ParseSchema(spec.as)
	if err := cmp.Or(badKeys, badTypes); err != nil {
		return err
	}
	var keys []*expr.Expr
	var parts []key.Part
	for _, k := range by {
		expanded, err := c.Env.Keys([]syntax.Expr{k.X}, s.in.Schema)
		if err != nil {
			return err
		}
		for _, x := range expanded {
			if len(keys) < len(types) {
				x = x.CastTo(types[len(keys)].Type)
			}
			keys, parts = append(keys, x), append(parts, key.Part{Type: x.Field.Type, Desc: k.Desc})
		}
	}
	encoder := key.New(parts...)
	s.keys = func(ctx *column.Context, b *column.Batch) []string {
		return encoder.Encode(ctx, expr.EvalAll(ctx, keys, b))
	}
	return nil
}

func (s *sender) sample() error {
	kept := &reservoir{size: s.SampleSize, random: rand.New(rand.NewPCG(uint64(s.Split), 0))}
	err := s.in.Each(func(w *stream.Worker, b *column.Batch) error {
		keys := s.keys(w.Context, b)
		return w.InOrder(func() error {
			kept.add(keys)
			return nil
		})
	})
	if err != nil {
		return err
	}
	return kept.write(s.out)
}

// send writes a record for each block of the input and each reducer that gets any of its rows.
func (s *sender) send(route router, input int) error {
	var headers []byte
	for reducer := 0; s.Leads && reducer < s.Reducers; reducer++ {
		headers = s.appendRecord(headers, reducer, input, 0, false, []byte(stream.TypedHeader(s.in.Schema)))
	}
	if _, err := s.out.Write(headers); err != nil {
		return err
	}
	encoder, rows := s.in.Storage().Encoder(), 0
	return s.in.Each(func(w *stream.Worker, b *column.Batch) error {
		var first int
		err := w.InOrder(func() error {
			first, rows = rows, rows+b.N
			return nil
		})
		if err != nil {
			return err
		}
		// The last block has the rows for every reducer.
		blocks := column.Local(w.Context, s, func() [][]byte { return make([][]byte, s.Reducers+1) })
		keys := s.keys(w.Context, b)
		for i, line := range encoder.Lines(w.Context, b) {
			reducer := route(keys[i], first+i)
			if reducer == everyReducer {
				reducer = s.Reducers
			}
			blocks[reducer] = append(append(blocks[reducer], line...), '\n')
		}
		for reducer := 0; reducer < s.Reducers && err == nil; reducer++ {
			if lines := append(blocks[reducer], blocks[s.Reducers]...); len(lines) > 0 {
				w.Out = s.appendRecord(w.Out, reducer, input, uint64(first), true, lines)
				err = w.FlushIfFull()
			}
		}
		for i, block := range blocks {
			// With sorted input each reducer in turn gets a whole block, which is too much to keep room for.
			blocks[i] = block[:0]
			if cap(block) > keptBytes/len(blocks) {
				blocks[i] = nil
			}
		}
		return err
	})
}

// keptBytes is how much room for records a worker keeps from block to block.
const keptBytes = 8 << 20
