package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"pigpipe/lib/command"
	"pigpipe/lib/script/plan"
)

// profile gathers what the stages of a job record of themselves.
type profile struct {
	// stages are those of the script that is running, each with a file in folder.
	folder string
	stages []*plan.Stage
	rows   strings.Builder

	// stored has the count of rows of each output that has been written.
	stored map[*plan.Output]int64
	// silent says that only those counts are wanted.
	silent bool
}

// rowsStored returns how many rows went to an output, or -1 if that is not known.
func (p *profile) rowsStored(out *plan.Output) int64 {
	if p == nil {
		return -1
	}
	rows, known := p.stored[out]
	if !known {
		return -1
	}
	return rows
}

func (p *profile) file(i int) string { return filepath.Join(p.folder, strconv.Itoa(i)) }

// add returns the file for a stage's record.
func (p *profile) add(stage *plan.Stage) string {
	p.stages = append(p.stages, stage)
	return p.file(len(p.stages) - 1)
}

// collect reads the records of a script that has ended.
func (p *profile) collect() error {
	defer func() { p.stages = nil }()
	for i, stage := range p.stages {
		did, err := command.ReadProfile(p.file(i))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			continue // the script failed before this stage ended
		} else if err != nil {
			return err
		}
		if p.stored == nil {
			p.stored = map[*plan.Output]int64{}
		}
		p.stored[stage.Output] = did.RowsOut
		fmt.Fprintf(&p.rows, "%d\t%d\t%.3f s\t%.3f s\t%.1f MB\t%.1f MB\t  %s\n", did.RowsIn, did.RowsOut, did.Elapsed.Seconds(), did.CPU.Seconds(),
			float64(did.PeakBytes)/1e6, float64(did.SpilledBytes)/1e6, stage.Summary())
	}
	return nil
}

// report writes the table of the stages since the last one.
func (p *profile) report(out io.Writer) error {
	if p == nil || p.silent || p.rows.Len() == 0 {
		return nil
	}
	defer p.rows.Reset()
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, err := io.WriteString(table, "rows in\trows out\ttime\tCPU\tpeak memory\tspilled\t  stage\n"+p.rows.String())
	return cmp.Or(err, table.Flush())
}
