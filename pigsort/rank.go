package pigsort

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/key"
	"pigpipe/lib/engine/spill"
	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// Rank is RANK.
var Rank = command.Definition{
	Name:    "pigrank",
	Summary: "put each row's rank in front of it",
	Usage:   "['KEY [DESC], ...'] [FILE...]",
	Description: "With keys, the rows come in pigsort's order, and equal keys share a rank: 1, 2, 2, 4. " +
		"Without, the rows are numbered from 1 as they arrive. " +
		"The first argument is taken for a file if it names one; --by leaves no doubt.",
	Examples: []command.Example{
		{Comment: "number the rows", Command: "pigrank -H requests.tsv"},
		{Comment: "the three longest times, with all their ties", Command: "pigrank -H --dense 'ms DESC' --having 'rank <= 3' requests.tsv"},
		{Comment: "each order's place in its city", Command: "pigrank --within city 'total DESC' orders.csv"},
	},
	Spills:  true,
	NewSpec: func() command.Spec { return new(rankSpec) },
}

type rankSpec struct {
	dense  bool
	by     *string
	within string
	alias  option.PerInput[string]
}

func (spec *rankSpec) Declare(set *option.Set) {
	set.Bool(&spec.dense, "dense", "leave no gap after a tie: 1, 2, 2, 3")
	option.Optional(set.String, &spec.by, "by", "rank by `KEYS`, and take every argument for a file")
	set.String(&spec.within, "within", "order by `KEYS` first, and start again at 1 for each value of them")
	set.StringPerInput(&spec.alias, "alias", "call the new field rank_`NAME`, not rank")
}

func (spec *rankSpec) Run(call *command.Call) error {
	keys, err := spec.keys(call)
	if err != nil {
		return err
	}
	var within []syntax.SortKey
	if spec.within != "" {
		if keys == nil {
			return command.Usagef("--within needs keys to rank by; to number each key's rows as they arrive, use pigforeach --by KEYS with ROW_NUMBER()")
		}
		within, err = command.Parse(call, spec.within, parseKeys)
		if err != nil {
			return err
		}
	}
	alias, err := spec.alias.One()
	if err != nil {
		return err
	}
	in, err := call.Input()
	if err != nil {
		return err
	}
	groups, err := compileOrder(call, within, in)
	if err != nil {
		return err
	}
	order, err := compileOrder(call, slices.Concat(within, keys), in)
	if err != nil {
		return err
	}
	name := "rank"
	if alias != "" {
		name += "_" + alias
	}
	fields := schema.Ranked(name, in.Schema)
	if fields.Known() && !call.Rules.IntegerDivision {
		fields[0].Type = schema.Of(schema.Auto) // so that rank / n does not truncate
	}
	out, err := call.Output(fields)
	if err != nil {
		return err
	}
	if keys == nil {
		return numberRows(in, newRankWriter(in, out))
	}
	return rankSorted(call, in, order, &rankCounter{dense: spec.dense, groups: groups.encoder}, newRankWriter(in, out))
}

func (spec *rankSpec) keys(call *command.Call) ([]syntax.SortKey, error) {
	switch {
	case spec.by != nil:
		return command.Parse(call, *spec.by, parseKeys)
	case call.Pig || len(call.Operands) == 0 || meansFile(call.Operands[0]):
		return nil, nil
	}
	return command.ParseArgument(call, "KEY", parseKeys)
}

// meansFile tells a file from keys. What is plainly a file's name counts even if it is missing, so that the error says so.
func meansFile(operand string) bool {
	if info, err := os.Stat(operand); operand == "-" || err == nil && !info.IsDir() {
		return true
	}
	extension := filepath.Ext(codec.TrimExtension(operand))
	return !strings.HasPrefix(operand, "@") && slices.Contains([]string{".tsv", ".csv", ".txt", ".log"}, extension)
}

func numberRows(in *command.Input, out *rankWriter) error {
	var rows stream.RowCounter
	return in.Each(func(w *stream.Worker, b *column.Batch) error {
		before, err := rows.Take(w, b.N)
		if err != nil {
			return err
		}
		ranks := w.Ints(b.N)
		for i := range ranks {
			ranks[i] = before + int64(i) + 1
		}
		return out.write(w, ranks, b)
	})
}

func rankSorted(call *command.Call, in *command.Input, order *order, counter *rankCounter, out *rankWriter) error {
	sorter := newSorter(call, call.Memory())
	defer sorter.Close()
	if err := order.addAll(in, out.pack, sorter); err != nil {
		return err
	}
	partitions, err := order.encoder.Finish(sorter, key.NoLimit, order.lenient)
	if err != nil {
		return err
	}
	held := make([]heldRows, len(call.Pool.Workers))
	return call.Pool.Each(partitions, func(w *stream.Worker, partition int) error {
		rows, start := &held[w.ID], w.Mark()
		write := func(last bool) error {
			defer w.Release(start)
			w.KeepTurn = !last
			return rows.write(w, counter, out)
		}
		err := sorter.Read(w.ID, partition, func(b *spill.Batch) error {
			rows.add(w, b)
			if rows.bytes < maxHeldBytes {
				return nil
			}
			return write(false)
		})
		if err != nil {
			return err
		}
		return write(true)
	})
}

// maxHeldBytes bounds the rows that a task buffers. A usual partition fits.
const maxHeldBytes = 1 << 20

// heldRows collects a partition, so that its task waits for the earlier tasks only once, to get its first rank.
type heldRows struct {
	keys, rows []string
	bytes      int
}

func (h *heldRows) add(w *stream.Worker, b *spill.Batch) {
	for i, key := range b.Keys {
		if i > 0 && key == b.Keys[i-1] {
			key = h.keys[len(h.keys)-1]
		} else {
			key = w.Clone(key)
		}
		h.keys, h.rows = append(h.keys, key), append(h.rows, w.Clone(b.Payloads[i]))
		h.bytes += len(key) + len(b.Payloads[i]) + 32
	}
}

func (h *heldRows) write(w *stream.Worker, counter *rankCounter, out *rankWriter) error {
	const batchRows = 1024
	keys, rows, ranks := h.keys, h.rows, w.Ints(len(h.keys))
	*h = heldRows{keys: keys[:0], rows: rows[:0]}
	err := w.InOrder(func() error {
		counter.assign(keys, ranks)
		return nil
	})
	for start := 0; start < len(rows) && err == nil; start += batchRows {
		end, mark := min(start+batchRows, len(rows)), w.Mark()
		err = out.writePacked(w, ranks[start:end], rows[start:end])
		w.Release(mark)
	}
	return err
}

// rankCounter gives ranks to keys that come in order.
type rankCounter struct {
	dense bool
	// groups has the leading parts of the keys, within which ranks count. It may have none.
	groups     *key.Encoder
	rows, rank int64
	lastKey    string
}

func (c *rankCounter) assign(keys []string, ranks []int64) {
	previous := c.lastKey // no key is empty, so the first differs
	for i, key := range keys {
		c.rows++
		if key != previous {
			if !strings.HasPrefix(previous, key[:c.groups.Len(key)]) {
				c.rows, c.rank = 1, 0
			}
			c.rank++
			if !c.dense {
				c.rank = c.rows
			}
		}
		ranks[i], previous = c.rank, key
	}
	c.lastKey = strings.Clone(previous)
}
