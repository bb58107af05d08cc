package command

import (
	"pigpipe/lib/engine/column"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

// Output takes an operator's rows, runs -g and --having on them, and encodes them.
type Output struct {
	// Encoder is nil unless the rows are written as the lines of a stream.
	Encoder *stream.Encoder

	call   *Call
	writer *store.Writer
	steps  *expr.Steps
	// whole is the input whose rows the operator passes on unchanged, if there is one.
	whole *Input
	// consume, if set, takes the rows in place of the writer.
	consume Visitor
}

// Output starts the output of an operator that builds rows of the given schema.
func (c *Call) Output(s schema.Schema) (*Output, error) { return c.begin(c.PlanOutput(s, nil)) }

// OutputOf starts the output of an operator that passes on rows of in whole, so that they keep their bytes.
func (c *Call) OutputOf(in *Input) (*Output, error) { return c.begin(c.PlanOutput(in.Schema, in)) }

// OutputAfter starts the output of an operator that has compiled After itself: steps take its rows.
func (c *Call) OutputAfter(steps *expr.Steps) (*Output, error) {
	out, err := c.begin(&Output{call: c, steps: steps}, nil)
	if err == nil {
		out.Encoder = nil // the rows are not the operator's own
	}
	return out, err
}

// PlanOutput is Output, or with an input OutputOf, for a command that writes files of its own with WriterFor and Run.
func (c *Call) PlanOutput(s schema.Schema, whole *Input) (*Output, error) {
	steps, err := c.Env.Steps(c.after, s)
	return &Output{call: c, steps: steps, whole: whole}, err
}

// begin opens the destination, unless an earlier output of the call has: its format and header are then kept.
func (c *Call) begin(out *Output, err error) (*Output, error) {
	if err != nil {
		return nil, err
	}
	if c.feeds != nil {
		return c.feeds.beginOutput(out)
	}
	isFirst := c.destination == nil
	if isFirst {
		c.destination, err = c.chooseDestination()
		if err != nil {
			return nil, err
		}
	}
	out.writer, err = out.newWriter(c.destination.encoding)
	if err != nil {
		return nil, err
	}
	out.Encoder = out.writer.Lines
	if isFirst {
		err = c.destination.open(out)
	}
	return out, err
}

// Write takes rows of the operator's schema. They are written in the order of the workers' tasks.
func (o *Output) Write(w *stream.Worker, b *column.Batch) error {
	return o.Run(w, b, func(b *column.Batch) error {
		if o.consume != nil {
			return o.consume(w, b)
		}
		w.Out = o.writer.Encode(w.Context, w.Out, b)
		return w.FlushIfFull()
	})
}

// Run is Write for an operator that encodes the results itself.
func (o *Output) Run(w *stream.Worker, b *column.Batch, emit func(results *column.Batch) error) error {
	return o.steps.Run(w.Context, b, func(results *column.Batch) error {
		o.call.rowsOut.Add(int64(results.N))
		return emit(results)
	})
}

// Trace is Run for an operator that must know which row of b each result came from.
func (o *Output) Trace(w *stream.Worker, b *column.Batch, emit func(results *column.Batch, from []int32) error) error {
	return o.steps.Trace(w.Context, b, func(results *column.Batch, from []int32) error {
		o.call.rowsOut.Add(int64(results.N))
		return emit(results, from)
	})
}

// Copy writes every row of an input.
func (o *Output) Copy(in *Input) error {
	if in.decoded == nil || in.HasSteps() || !o.Direct() || o.Encoder.Form != stream.Typed {
		return in.Each(o.Write)
	}
	return in.run(o.Write, func(visit Visitor) error {
		return in.decoded.Transcode(in.Pool, o.Encoder.Offer, in.passCounter(), visit)
	})
}

// KeepsLines reports whether rows are written as the very lines that were read.
func (o *Output) KeepsLines() bool { return o.writer.Lines != nil && o.writer.Lines.Whole != nil }

// Sequential reports whether the steps after the operator carry state from row to row.
func (o *Output) Sequential() bool { return o.steps.Sequential() }

// Direct reports whether the operator's rows become lines with no step between, so that it may encode them itself for WriteLines.
func (o *Output) Direct() bool { return o.Encoder != nil && len(o.call.after) == 0 }

// Reads returns which fields of the operator's rows the steps after it may read.
func (o *Output) Reads() expr.Positions { return o.steps.Reads(nil) }

// WriteLines writes rows that are already encoded, in parts that stand side by side.
func (o *Output) WriteLines(w *stream.Worker, parts ...[]string) error {
	o.call.rowsOut.Add(int64(len(parts[0])))
	w.Out = o.Encoder.AppendLines(w.Out, parts...)
	return w.FlushIfFull()
}

// Packer keeps an input's rows as strings, for an operator that writes them later in another order.
type Packer struct {
	// Pack returns a string for each row, which lasts as long as the batch.
	Pack func(ctx *column.Context, b *column.Batch) []string
	// Write puts packed rows out.
	Write func(w *stream.Worker, rows []string) error
}

// Packer returns the packer for an output that OutputOf(in) started. Where it can, it packs rows as their final lines.
func (o *Output) Packer(in *Input) Packer {
	if o.Direct() {
		return Packer{o.Encoder.Lines, func(w *stream.Worker, rows []string) error { return o.WriteLines(w, rows) }}
	}
	storage := in.Storage()
	return Packer{storage.Encoder().Lines, func(w *stream.Worker, rows []string) error {
		defer w.Release(w.Mark())
		return o.Write(w, storage.Unpack(w.Context, rows))
	}}
}
