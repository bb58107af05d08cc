package piggroup

import (
	"cmp"
	"errors"
	"time"

	"pigpipe/lib/command"
	"pigpipe/lib/lang/syntax"
)

// planner checks a grouping against an input. The function that it returns reads rows and writes their groups.
type planner func(*command.Input) (report func() error, err error)

// reportEvery keeps to its first schedule, and skips the periods that a slow report overruns.
func reportEvery(c *command.Call, period time.Duration, all bool, plan planner) error {
	start := time.Now()
	due := func() time.Time { return start.Add(time.Since(start).Truncate(period) + period) }
	if err := c.BeginPeriod(start); err != nil {
		return err
	}
	// Only --all has anything to say of a period with no rows.
	if all {
		if err := reportSilence(c, period, due, plan); err != nil {
			return err
		}
	}
	in, err := c.Input()
	if err != nil {
		return err
	}
	if in.Reader == nil {
		return command.Usagef("--every cannot follow %s: use a pipe", command.ThenWord)
	}
	report, err := plan(in)
	for err == nil && !in.Reader.Done() {
		end := due()
		in.Reader.StopAt(end)
		err = cmp.Or(c.BeginPeriod(end.Add(-period)), report())
	}
	return err
}

// reportSilence reports the periods before the first byte, unless the expressions need names that are yet to come.
func reportSilence(c *command.Call, period time.Duration, due func() time.Time, plan planner) error {
	for end := due(); c.IsSilentUntil(end); end = due() {
		nothing, err := c.EmptyInput()
		var report func() error
		if err == nil {
			report, err = plan(nothing)
		}
		if _, needsHeader := errors.AsType[*syntax.Error](err); needsHeader {
			return nil
		} else if err != nil {
			return err
		}
		if err := cmp.Or(c.BeginPeriod(end.Add(-period)), report()); err != nil {
			return err
		}
	}
	return nil
}
