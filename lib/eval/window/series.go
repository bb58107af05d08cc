package window

import (
	"pigpipe/lib/base/heavy"
	"pigpipe/lib/lang/schema"
)

// Series makes the functions of a series of numbers or times. They are a heavy part.
type Series struct {
	// RunningSum's results have the given kind. wrap lets a long overflow as Java's does.
	RunningSum func(kind schema.Kind, wrap bool) *Func
	// RunningExtreme is RUNNING_MAX for a sign of 1, and RUNNING_MIN for -1.
	RunningExtreme func(kind schema.Kind, sign int) *Func
	// MovingAverage and MovingSum take so many rows of values of the given kind. The result is auto or a double.
	MovingAverage, MovingSum func(kind, result schema.Kind, rows int) *Func
	// Session takes a gap in microseconds.
	Session func(gap int64) *Func
}

// SeriesPart is the place of those functions.
var SeriesPart = heavy.NewPart[Series]("this function", "running_", "moving_", "session")

// Register fills the package's heavy part.
func Register() {
	SeriesPart.Register(Series{newRunningSum, newRunningExtreme, newMovingAverage, newMovingSum, newSession})
}
