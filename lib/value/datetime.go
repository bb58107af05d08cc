package value

import (
	"pigpipe/lib/datetime"
	"pigpipe/lib/schema"
)

// DateTime returns a datetime.
func DateTime(t datetime.Time) Value {
	return Value{Kind: schema.DateTime, number: t.Millis, zone: int32(t.Zone)}
}

// Time returns the time in a datetime.
func (v Value) Time() datetime.Time {
	return datetime.Time{Millis: v.number, Zone: datetime.Zone(v.zone)}
}
