package command

import (
	"time"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/store"
)

// BeginPeriod says that the rows from now on are those of the period that starts at the given time, which becomes $PERIOD.
// A table on a terminal shows each period apart. No worker may be at work.
func (c *Call) BeginPeriod(start time.Time) error {
	t := datetime.Time{Millis: start.UnixMilli(), Zone: datetime.DefaultZone()}
	c.Env.Period = value.DateTime(t)
	if c.destination == nil || !c.destination.isTerminal {
		return nil
	}
	if sections, ok := c.destination.sink.(store.Sectioned); ok {
		return sections.BeginSection(start.Format(time.DateTime))
	}
	return nil
}
