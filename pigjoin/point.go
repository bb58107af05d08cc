package pigjoin

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"net/netip"
	"strings"
	"sync/atomic"
	"unsafe"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// point is an unsigned number of 128 bits, which orders times, numbers or addresses.
type point struct{ high, low uint64 }

func (p point) compare(q point) int {
	return cmp.Or(cmp.Compare(p.high, q.high), cmp.Compare(p.low, q.low))
}

// notAfter returns 1 if p is not after q, and else 0, without a branch.
func (p point) notAfter(q point) int32 {
	_, borrow := bits.Sub64(q.low, p.low, 0)
	_, borrow = bits.Sub64(q.high, p.high, borrow)
	return int32(1 - borrow)
}

// span is where a row lies: the points whose first bits are those of start. A row only matches one of its own family.
type span struct {
	start point
	// bits is 0 for a time, which every later one matches.
	bits   uint8
	family family
}

type family uint8

const (
	// unreadable rows match nothing.
	unreadable family = iota
	ordinary
	ipv6
	families = 2 // not counting unreadable
)

// holds reports whether a span has a point that is not before its start.
func (s *span) holds(p point) bool {
	same := bits.LeadingZeros64(s.start.high ^ p.high)
	if same == 64 {
		same += bits.LeadingZeros64(s.start.low ^ p.low)
	}
	return same >= int(s.bits)
}

// compare puts spans of one family in order. One that holds another comes first.
func (s *span) compare(t *span) int { return cmp.Or(s.start.compare(t.start), int(s.bits)-int(t.bits)) }

func newSpans(ctx *column.Context, n int) []span {
	const words = int(unsafe.Sizeof(span{}) / 8)
	return unsafe.Slice((*span)(unsafe.Pointer(unsafe.SliceData(ctx.Ints(n*words)))), n)
}

// spanReader reads the column that orders the rows of a side. All the right side is read before the left.
type spanReader interface {
	left(ctx *column.Context, c *column.Column) []span
	right(ctx *column.Context, c *column.Column) []span
}

// networks reads addresses on the left and networks on the right.
type networks struct{}

func (networks) left(ctx *column.Context, c *column.Column) []span {
	return readAddresses(ctx, c, "an IP address", func(text string) (span, bool) {
		address, err := netip.ParseAddr(text)
		return addressSpan(address, address.BitLen()), err == nil
	})
}

func (networks) right(ctx *column.Context, c *column.Column) []span {
	return readAddresses(ctx, c, "a network such as 10.0.0.0/8", func(text string) (span, bool) {
		if !strings.Contains(text, "/") {
			address, err := netip.ParseAddr(text)
			return addressSpan(address, address.BitLen()), err == nil
		}
		network, err := netip.ParsePrefix(text)
		return addressSpan(network.Masked().Addr(), network.Bits()), err == nil
	})
}

func readAddresses(ctx *column.Context, c *column.Column, wanted string, parse func(string) (span, bool)) []span {
	spans := newSpans(ctx, c.N)
	for row := range spans {
		v := c.Value(row)
		text, ok := strings.TrimSpace(v.Text(&ctx.Arena)), false
		if text != "" {
			spans[row], ok = parse(text)
		}
		if ok {
			continue
		}
		spans[row] = span{}
		if text != "" {
			ctx.Bad(c, row, v, wanted)
		}
	}
	return spans
}

// addressSpan takes ::ffff:10.0.0.1, which servers on both protocols log, as 10.0.0.1.
// The whole of ::ffff:0:0/96 stays IPv6: lists of special networks have it, and do not mean every IPv4 address.
func addressSpan(address netip.Addr, length int) span {
	s := span{bits: uint8(length + 128 - address.BitLen()), family: ipv6}
	if address.Is4() || address.Is4In6() && length > 96 {
		s.family = ordinary
	}
	octets := address.As16()
	s.start = point{binary.BigEndian.Uint64(octets[:]), binary.BigEndian.Uint64(octets[8:])}
	return s
}

// timeline reads times or numbers. The right side says which: if it has times, a number on the left is an epoch,
// and if it has epochs, a time on the left is counted in their unit.
type timeline struct {
	hasTimes, hasNumbers atomic.Bool
	// largest is the greatest whole part of a number on the right.
	largest atomic.Int64
}

const fractionUnits = 1e18

func wholePoint(whole int64, fraction uint64) point { return point{uint64(whole) ^ 1<<63, fraction} }

// timePoint counts a time in units of which a second has so many.
func timePoint(t datetime.Time, perSecond int64) point {
	micros := t.Millis*1000 + int64(t.Micros)
	if perSecond > 1e6 {
		const most = math.MaxInt64 / 1000
		return wholePoint(min(max(micros, -most), most)*1000, 0)
	}
	return decimalPoint(micros, 1e6/perSecond)
}

// decimalPoint returns digits / unit, where unit is a power of ten.
func decimalPoint(digits, unit int64) point {
	if unit == 1 {
		return wholePoint(digits, 0)
	}
	whole, rest := digits/unit, digits%unit
	if rest < 0 {
		whole, rest = whole-1, rest+unit
	}
	return wholePoint(whole, uint64(rest*(fractionUnits/unit)))
}

// numberPoint is exact for a decimal of up to 18 digits. It fails for NaN.
func numberPoint(n value.Value) (point, bool) {
	if !n.Kind.IsFraction() {
		return wholePoint(n.Int64(), 0), true
	}
	if d, ok := n.AsDecimal(); ok {
		return decimalPoint(d.Digits, int64(math.Pow10(d.Scale))), true
	}
	f := n.Float64()
	switch whole := math.Floor(f); {
	case f >= 1<<63:
		return point{math.MaxUint64, math.Float64bits(f)}, true
	case f < -(1 << 63):
		return point{0, 0}, true
	default:
		return wholePoint(int64(whole), uint64((f-whole)*fractionUnits)), !math.IsNaN(f)
	}
}

// reading is a value as a number, or else as a time. Both are null if it is neither.
type reading struct{ number, time value.Value }

// eachReading calls visit with each row that is a number or a time, and returns the points that it gives.
func eachReading(ctx *column.Context, c *column.Column, visit func(row int, r reading, times *column.TimeReader) (point, bool)) []span {
	spans, times := newSpans(ctx, c.N), column.NewTimeReader(ctx, c)
	for row := range spans {
		spans[row] = span{}
		v := c.Value(row)
		var r reading
		switch {
		case v.IsNull() || v.Kind.IsText() && v.Str() == "":
			continue
		case v.Kind == schema.DateTime:
			r.time = v
		case v.Kind == schema.Int || v.Kind == schema.Long || v.Kind.IsFraction():
			r.number = v
		default:
			text := v.Text(&ctx.Arena)
			if !datetime.HasISODashes(text) {
				r.number = value.AutoNumber(text)
			}
			if !r.number.IsNull() {
				break
			}
			if t, ok := times.Read(row, text); ok {
				r.time = value.DateTime(t)
			} else {
				if !ctx.RefuseDisguised(c, row, v) {
					ctx.Bad(c, row, v, "a time or a number")
				}
				continue
			}
		}
		if p, ok := visit(row, r, &times); ok {
			spans[row] = span{start: p, family: ordinary}
		}
	}
	return spans
}

func (t *timeline) right(ctx *column.Context, c *column.Column) []span {
	var largest int64
	spans := eachReading(ctx, c, func(_ int, r reading, _ *column.TimeReader) (point, bool) {
		if r.number.IsNull() {
			setOnce(&t.hasTimes)
			return timePoint(r.time.Time(), 1), true
		}
		setOnce(&t.hasNumbers)
		p, ok := numberPoint(r.number)
		if ok {
			largest = max(largest, int64(p.high^1<<63))
		}
		return p, ok
	})
	for known := t.largest.Load(); largest > known && !t.largest.CompareAndSwap(known, largest); {
		known = t.largest.Load()
	}
	if t.hasTimes.Load() && t.hasNumbers.Load() {
		ctx.Fail(errors.New("--asof has both times and numbers in the right input: if the numbers are epochs, give it ToDate(FIELD)"))
	}
	return spans
}

// setOnce spares the cache line a write for each row.
func setOnce(flag *atomic.Bool) {
	if !flag.Load() {
		flag.Store(true)
	}
}

// epochUnit returns how many of an epoch's units make a second, going by its size, or 0 if it is too small to be one.
func epochUnit(epoch int64) int64 {
	if epoch < 1e8 {
		return 0
	}
	unit := int64(1)
	for epoch/unit >= 1e11 {
		unit *= 1000
	}
	return unit
}

func (t *timeline) left(ctx *column.Context, c *column.Column) []span {
	hasTimes, hasNumbers, unit := t.hasTimes.Load(), t.hasNumbers.Load(), epochUnit(t.largest.Load())
	return eachReading(ctx, c, func(row int, r reading, times *column.TimeReader) (point, bool) {
		switch {
		case r.time.IsNull() && !hasTimes:
			return numberPoint(r.number)
		case r.time.IsNull():
			epoch, ok := times.Read(row, r.number.Text(&ctx.Arena))
			if !ok {
				ctx.Bad(c, row, c.Value(row), "a time, as those of the right input are")
			}
			return timePoint(epoch, 1), ok
		case hasNumbers && unit == 0 && ctx.Err() == nil:
			ctx.Fail(fmt.Errorf("--asof cannot compare the time %s%s with the numbers of the right input, which are no epochs: read those with ToDate",
				column.Excerpt(c.Value(row).Text(&ctx.Arena)), c.Where(row)))
		}
		return timePoint(r.time.Time(), max(unit, 1)), true
	})
}
