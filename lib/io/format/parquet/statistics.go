package parquet

import (
	"math"
	"strings"

	"github.com/parquet-go/parquet-go/format"

	"pigpipe/lib/base/datetime"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

// bounds returns what a row group's statistics prove of a field. The values are in ctx's memory.
func (f *file) bounds(ctx *column.Context, g *groupMeta, n *node) (b column.Bounds) {
	l := n.leaf
	if l.isNested {
		return b
	}
	stats := &g.Columns[l.index].Meta.Statistics
	isNullType := l.kind == schema.Bytearray && l.convert != nil
	b.NoNulls = !isNullType && (l.maxDef == 0 || stats.Nulls.Valid && stats.Nulls.V == 0)
	b.AllNull = l.maxDef > 0 && stats.Nulls.Valid && stats.Nulls.V == g.Rows && stats.Min == nil && stats.LegacyMin == nil
	low, high := f.extremes(l, stats)
	least, most := l.statistic(ctx, low), l.statistic(ctx, high)
	if least.IsNull() || most.IsNull() {
		return b
	}
	switch {
	case l.kind.IsFraction():
		if math.IsNaN(least.Float64()) || math.IsNaN(most.Float64()) {
			return b
		}
		// Either zero may stand for both.
		if least.Float64() == 0 {
			least = value.Fraction(l.kind, math.Copysign(0, -1))
		}
		if most.Float64() == 0 {
			most = value.Fraction(l.kind, 0)
		}
	case l.kind == schema.Auto:
		// Dates are in order as text too only while their years have four digits.
		if !startsWithDate(least.Str()) || !startsWithDate(most.Str()) {
			return b
		}
	}
	if l.kind == schema.Auto && least.Str() <= most.Str() || l.kind != schema.Auto && value.Compare(least, most) <= 0 {
		b.Min, b.Max = least, most
	}
	return b
}

func startsWithDate(text string) bool {
	date, _, _ := strings.Cut(text, "T")
	return datetime.IsISODate(date)
}

// extremes returns the statistics that are in the order of the column's type, if any are.
// A text that has been cut short is still a bound, but a number is not.
func (f *file) extremes(l *leaf, stats *statistics) (low, high []byte) {
	isTypeOrder := l.index >= len(f.footer.ColumnOrders)
	if !isTypeOrder {
		_, isTypeOrder = f.footer.ColumnOrders[l.index].Value.(*format.TypeDefinedOrder)
	}
	isCut := stats.IsMinExact.Valid && !stats.IsMinExact.V || stats.IsMaxExact.Valid && !stats.IsMaxExact.V
	if l.kind == schema.BigDecimal && l.order != signedOrder {
		// Before Arrow 4, the C++ writer compared the bytes of decimals wrongly.
		isTypeOrder = isTypeOrder && !isCut && !strings.HasPrefix(f.footer.CreatedBy, "parquet-cpp version")
	}
	switch {
	case l.order == unordered:
	case isTypeOrder && stats.Min != nil && stats.Max != nil:
		return stats.Min, stats.Max
	case l.order == signedOrder:
		return stats.LegacyMin, stats.LegacyMax
	}
	return nil, nil
}

// statistic returns null for one that is absent or malformed.
func (l *leaf) statistic(ctx *column.Context, stored []byte) value.Value {
	if stored == nil || l.physical == format.Boolean || l.width > 0 && len(stored) != l.width {
		return value.Value{}
	}
	v := values{data: stored, offsets: []int32{0, int32(len(stored))}}
	return l.decode(ctx, &v, selection{end: 1}).Value(0)
}
