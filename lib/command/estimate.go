package command

import (
	"pigpipe/lib/engine/column"
	"pigpipe/lib/io/stream"
)

const (
	// sampleRows is how many rows of a file an estimate rests on.
	sampleRows = 16 << 10
	// usualRowBytes is the assumed size of a row when no sample can be taken.
	usualRowBytes = 100
)

// EstimateRows returns about how many rows an input of files has after its steps, going by its start.
func (in *Input) EstimateRows() int64 {
	total := int64(-1)
	if in.dataset != nil {
		total = in.dataset.Rows()
	}
	if total >= 0 && (total <= sampleRows || !in.HasSteps()) {
		return total
	}
	if total < 0 && in.Size < sampleRows*usualRowBytes {
		return in.Size / usualRowBytes
	}
	start := stream.BytesRead.Load()
	sample, _ := in.Again() // whatever goes wrong here shows when the input is read
	if sample == nil {
		return in.Size / usualRowBytes
	}
	sample.Pool.Workers = sample.Pool.Workers[:1] // so that no block is read past the sample
	var kept int64
	count := func(_ *stream.Worker, b *column.Batch) error {
		kept += int64(b.N)
		return nil
	}
	err := sample.run(count, func(visit Visitor) error {
		return sample.each(sample.Pool, func(w *stream.Worker, b *column.Batch) error {
			if err := visit(w, b); err != nil || sample.rows.Load() < sampleRows || w.HasMoreBatches && total >= 0 {
				return err
			}
			return stream.ErrEnough
		})
	})
	if err == nil && total >= 0 {
		return int64(float64(kept) / float64(max(sample.rows.Load(), 1)) * float64(max(total-sample.dataset.Skipped(), 0)))
	}
	read := stream.BytesRead.Load() - start
	if err != nil || read == 0 {
		return in.Size / usualRowBytes
	}
	return int64(float64(kept) * float64(in.Size) / float64(read))
}

// CountAhead reads ahead in a stream from one pipe, up to about so many rows or bytes. If the stream ends before that,
// it returns the number of its rows. Each still gives them all.
func (in *Input) CountAhead(mostRows int64, mostBytes int) (rows int64, ended bool, err error) {
	if in.Table == nil || len(in.paths) != 1 {
		return 0, false, nil
	}
	return in.Table.CountAhead(mostRows, mostBytes)
}
