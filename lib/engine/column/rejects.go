package column

import (
	"sort"
	"strings"
)

// LinePlacer is a Placer that still has its rows as they were read. A fault that is counted in one becomes a Reject.
type LinePlacer interface {
	Placer
	LineAt(ctx *Context, row int) string
}

// Reject is an input line with a fault.
type Reject struct {
	Place
	Reason, Text string
}

func (ctx *Context) reject(fault *Fault, placer Placer, row int, describe func() string) {
	lines, ok := placer.(LinePlacer)
	if !ok {
		return
	}
	reason := "a " + fault.One
	if fault == unreadable {
		reason = describe()
	}
	r := Reject{placer.Place(row), reason, lines.LineAt(ctx, row)}
	// A line may have thousands of bad values, and is copied for the first only.
	if ctx.faults.rejected == nil {
		ctx.faults.rejected = map[Place]int{}
	}
	earlier, found := ctx.faults.rejected[r.Place]
	if found && ctx.faults.rejects[earlier].Text == r.Text {
		ctx.faults.rejects[earlier].addReason(reason)
		return
	}
	r.Text = strings.Clone(r.Text)
	ctx.faults.rejected[r.Place] = len(ctx.faults.rejects)
	ctx.faults.rejects = append(ctx.faults.rejects, r)
}

func (r *Reject) addReason(reason string) {
	const enough = 1000
	if len(r.Reason) < enough && !strings.Contains(r.Reason, reason) {
		r.Reason += "; " + reason
	}
}

// TakeRejects returns the lines that have had a fault since the last call, in input order and each once.
func (ctx *Context) TakeRejects() []Reject {
	rejects := ctx.faults.rejects
	ctx.faults.rejects, ctx.faults.rejected = nil, nil
	sort.SliceStable(rejects, func(i, j int) bool { return rejects[i].Overall < rejects[j].Overall })
	return rejects
}
