package datetime

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

// DefaultZoneProperty is the Pig property that overrides the machine's zone.
const DefaultZoneProperty = "pig.datetime.default.tz"

var (
	chosenZone atomic.Pointer[Zone]
	zoneErr    atomic.Pointer[error]
)

// DefaultZone returns the zone of times that name none: the one given to SetDefaultZone, or TZ, or the machine's.
// If TZ can't be read, the result must not be used, and DefaultZoneErr says why.
func DefaultZone() Zone {
	zone := chosenZone.Load()
	if zone != nil {
		return *zone
	}
	return chooseMachineZone()
}

// SetDefaultZone sets the default zone of the whole process.
func SetDefaultZone(zone Zone) { chosenZone.Store(&zone) }

// DefaultZoneErr returns an error once DefaultZone has met a TZ that can't be read. A run that needs no zone has none.
func DefaultZoneErr() error {
	if err := zoneErr.Load(); err != nil {
		return *err
	}
	return nil
}

func chooseMachineZone() Zone {
	name, isSet := os.LookupEnv("TZ")
	if !isSet {
		name, _ = os.Readlink("/etc/localtime")
	}
	zone, err := ZoneOfTZ(name)
	switch {
	case !isSet && (err != nil || name == ""):
		zone = addRegion(time.Local) // a copied zone file, or else UTC
	case err != nil:
		zoneErr.Store(&err)
	}
	chosenZone.CompareAndSwap(nil, &zone)
	return *chosenZone.Load()
}

// ZoneOfTZ returns the zone for a value of TZ: what ZoneNamed reads, the path of a zone file, or a POSIX rule
// such as JST-9 or CET-1CEST,M3.5.0,M10.5.0/3. ZoneNamed takes no such rule, since UTC+2 is then west of Greenwich.
func ZoneOfTZ(tz string) (Zone, error) {
	spec := strings.TrimPrefix(tz, ":")
	if spec == "" {
		return UTC, nil
	}
	name := spec
	if _, inDatabase, found := strings.Cut(spec, "zoneinfo/"); found {
		name = inDatabase
	}
	if zone, err := placeOrOffset(name); err == nil {
		return zone, nil
	}
	data := zoneFileWithRule(spec)
	if spec[0] == '/' {
		data = readZoneFile(spec)
	}
	location, err := time.LoadLocationFromTZData(strings.Clone(spec), data)
	if err == nil {
		abbreviation, _ := time.Unix(0, 0).In(location).Zone()
		if abbreviation != unreadRule {
			return addRegion(location), nil
		}
	}
	return UTC, fmt.Errorf("TZ=%q is not a time zone: use a name from this machine's tzdata such as Europe/Berlin, or a POSIX rule such as JST-9", tz)
}

// readZoneFile returns nothing for what can't be one. A typed stream may name any path.
func readZoneFile(path string) []byte {
	const largest = 1 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	data, _ := os.ReadFile(path) // a part of a file does not load
	return data
}

// unreadRule is the abbreviation that package time falls back on if it can't read the rule of zoneFileWithRule.
const unreadRule = "?"

// zoneFileWithRule returns a TZif file (RFC 8536) with no transitions, since package time reads a rule only as the footer of one.
func zoneFileWithRule(rule string) []byte {
	const zero, one, two = "\x00\x00\x00\x00", "\x00\x00\x00\x01", "\x00\x00\x00\x02"
	header := "TZif2" + strings.Repeat("\x00", 15) + zero + zero + zero + zero + one + two // one type of time, and two bytes of names
	block := zero + "\x00\x00" + unreadRule + "\x00"
	return []byte(header + block + header + block + "\n" + rule + "\n")
}
