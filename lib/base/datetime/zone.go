package datetime

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Zone is a fixed offset from UTC in milliseconds, or stands for a named zone. Either is a multiple of Second.
// The number of a named zone means nothing to another process.
type Zone int32

// UTC is the zero Zone.
const UTC Zone = 0

const firstRegion Zone = 2 * Day

// region is a named zone, with its offsets from 1970 to 2100 listed for speed.
type region struct {
	location *time.Location
	starts   []int64
	offsets  []int64
}

const listedUntil = 4102444800 * Second

var (
	regions     atomic.Pointer[[]*region] // only grows, so readers take no lock
	regionsLock sync.Mutex
)

// ZoneNamed returns the zone called UTC, +02:00, Europe/Berlin or JST.
func ZoneNamed(name string) (Zone, error) {
	zone, err := placeOrOffset(name)
	if fixed, ok := zoneAbbreviated(name); ok && err != nil {
		return fixed, nil
	}
	return zone, err
}

// placeOrOffset is ZoneNamed without the abbreviations, which other programs would take for UTC in TZ.
func placeOrOffset(name string) (Zone, error) {
	if name == "UTC" || name == "Etc/UTC" {
		return UTC, nil
	}
	if offset, rest, ok := cutOffset(name); ok && rest == "" {
		return Zone(offset), nil
	}
	if zone, ok := findRegion(name); ok {
		return zone, nil
	}
	location, err := time.LoadLocation(strings.Clone(name))
	if err != nil && movedZone(name) != "" {
		location, err = time.LoadLocation(movedZone(name))
	}
	if err != nil || name == "" {
		return UTC, fmt.Errorf("unknown time zone %q: use an offset such as +02:00, or a name from this machine's tzdata such as Europe/Berlin", name)
	}
	return addRegion(location), nil
}

// movedZone returns the place for which tzdata keeps a name as a link, which a machine may lack.
func movedZone(name string) string {
	return map[string]string{"CET": "Europe/Brussels", "MET": "Europe/Brussels", "EET": "Europe/Athens", "WET": "Europe/Lisbon"}[name]
}

func knownRegions() []*region {
	known := regions.Load()
	if known != nil {
		return *known
	}
	return nil
}

func findRegion(name string) (Zone, bool) {
	i := slices.IndexFunc(knownRegions(), func(r *region) bool { return r.location.String() == name })
	return firstRegion + Zone(i)*Second, i >= 0
}

func addRegion(location *time.Location) Zone {
	if location.String() == "UTC" {
		return UTC
	}
	regionsLock.Lock()
	defer regionsLock.Unlock()
	if zone, ok := findRegion(location.String()); ok {
		return zone
	}
	r := &region{location: location}
	for at := time.UnixMilli(0).In(location); !at.IsZero() && at.UnixMilli() < listedUntil; {
		_, seconds := at.Zone()
		r.starts, r.offsets = append(r.starts, at.UnixMilli()), append(r.offsets, int64(seconds)*Second)
		_, end := at.ZoneBounds()
		if !end.IsZero() && !end.After(at) {
			end = at.Add(24 * time.Hour) // package time ends a leap year a day early
		}
		at = end
	}
	known := append(slices.Clone(knownRegions()), r)
	regions.Store(&known)
	return firstRegion + Zone(len(known)-1)*Second
}

// IsNamed reports whether z is a place rather than a fixed offset.
func (z Zone) IsNamed() bool { return z >= firstRegion }

func (z Zone) region() *region { return knownRegions()[uint32(z-firstRegion)/Second] }

// String returns the name that ZoneNamed reads.
func (z Zone) String() string {
	switch {
	case z == UTC:
		return "UTC"
	case z.IsNamed():
		return z.region().location.String()
	}
	return string(appendOffset(nil, int64(z)))
}

// Offset returns how many milliseconds the zone's clocks are ahead of UTC at an instant.
func (z Zone) Offset(millis int64) int64 {
	if z < firstRegion {
		return int64(z)
	}
	return z.regionOffset(millis)
}

func (z Zone) regionOffset(millis int64) int64 {
	r := z.region()
	if millis < 0 || millis >= listedUntil {
		_, seconds := time.UnixMilli(millis).In(r.location).Zone()
		return int64(seconds) * Second
	}
	after, _ := slices.BinarySearch(r.starts, millis+1)
	return r.offsets[after-1]
}

// At returns the time at which the zone's clocks show l: the earlier, if they do so twice.
// If they skip l, the time is as far past the change as l is, and exists is false.
func (z Zone) At(l Local) (t Time, exists bool) {
	if z < firstRegion {
		return Time{Millis: int64(l) - int64(z), Zone: z}, true
	}
	return z.regionAt(int64(l))
}

func (z Zone) regionAt(local int64) (Time, bool) {
	before := z.regionOffset(local - Day)
	after := z.regionOffset(local - before)
	if after != before && z.regionOffset(local-after) == after {
		return Time{Millis: local - after, Zone: z}, true
	}
	return Time{Millis: local - before, Zone: z}, after == before
}
