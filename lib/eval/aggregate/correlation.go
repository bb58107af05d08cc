package aggregate

import (
	"errors"
	"fmt"
	"math"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

var correlationPart = heavy.NewPart[func() Accumulator]("CORR", "corr")

// Register fills the package's heavy part.
func Register() { correlationPart.Register(func() Accumulator { return new(correlation) }) }

func bindCorrelation(call Call) (*Spec, error) {
	if call.Arg.Kind != schema.Tuple || len(call.Arg.Fields) != 2 {
		return nil, errors.New("needs two fields, as in CORR(x, y), or a bag of pairs")
	}
	double := schema.Field{Type: schema.Of(schema.Double)}
	create, err := correlationPart.Get()
	if err != nil {
		return nil, fmt.Errorf("is not linked: %w", err)
	}
	return &Spec{Param: schema.Type{Kind: schema.Tuple, Fields: schema.Schema{double, double}}, Result: double.Type, New: create}, nil
}

// correlation is CORR. Its argument is a tuple of two doubles.
type correlation struct{ states[pairMoments] }

type pairMoments struct {
	x, y     moments
	products number.Precise
}

func (m *pairMoments) merge(other pairMoments) {
	m.x.merge(other.x)
	m.y.merge(other.y)
	m.products = m.products.Plus(other.products)
}

func (c *correlation) Add(_ *column.Context, rows Rows) {
	c.prefetch(rows.Groups)
	for i, group := range rows.Groups {
		pair := rows.Arg.Value(i)
		if pair.Field(0).IsNull() || pair.Field(1).IsNull() {
			continue
		}
		x, y := momentsOf(pair.Field(0).Float64()), momentsOf(pair.Field(1).Float64())
		c.of[group].merge(pairMoments{x, y, x.sum.Times(y.sum)})
	}
}

func momentsOf(f float64) moments {
	x := number.Precise{High: f}
	return moments{x, x.Times(x), 1, f, f}
}

func (c *correlation) Import(_ *column.Context, groups []uint32, states []string) {
	for i, group := range groups {
		c.of[group].merge(take[pairMoments](&states[i]))
	}
}

func (c *correlation) Results(ctx *column.Context, start, end int) *column.Column {
	return results(ctx, schema.Double, start, end, func(group int) value.Value {
		m := c.of[group]
		if m.x.least == m.x.most || m.y.least == m.y.most { // as with fewer than two pairs
			return value.Value{}
		}
		n := number.Precise{High: float64(m.x.count)}
		scatter := func(products, a, b number.Precise) float64 {
			return products.Normal().Times(n).Minus(a.Normal().Times(b.Normal())).Rounded()
		}
		xx, yy, xy := scatter(m.x.squares, m.x.sum, m.x.sum), scatter(m.y.squares, m.y.sum, m.y.sum), scatter(m.products, m.x.sum, m.y.sum)
		// Two quotients cannot overflow as xx * yy can, and points on a line give exactly 1.
		return value.Double(math.Copysign(min(math.Sqrt(xy/xx*(xy/yy)), 1), xy))
	})
}
