package command

import (
	"cmp"
	"fmt"
	"time"

	"pigpipe/lib/io/staging"
	"pigpipe/lib/io/stream"
)

// signalLag is how much later than the command before it a command may get the same Ctrl-C.
const signalLag = 100 * time.Millisecond

// Commit gives a command's files their names, once it has read all its input. It refuses if that input may be incomplete.
func (c *Call) Commit(staged *staging.Set) error {
	if c.upstream() == stream.Killed {
		time.Sleep(signalLag)
	}
	if err := cmp.Or(staged.Signalled(), c.checkUpstream(), c.finishFunctions(), c.udfs.Close(), c.checkStrict()); err != nil {
		return err
	}
	existing := staged.Replaces()
	switch {
	case existing == "":
	case c.upstream() == stream.Recovered:
		return NotReplaced(existing)
	case c.upstream() == stream.Unconfirmed:
		kept, err := staged.KeepOld()
		if err != nil {
			return err
		}
		if len(kept) > 0 {
			c.report("warning: a pipe brought no input at all, which may be a failure; the old data is kept in " + staging.Summary(kept))
		}
	}
	return staged.Commit()
}

// NotReplaced is the error for an output that stays as it was, since a command that fed it did not succeed.
func NotReplaced(path string) error {
	return fmt.Errorf("%s is not replaced, because an earlier command of the pipeline failed", path)
}
