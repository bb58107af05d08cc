package plan

import (
	"slices"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// unionOp is UNION.
type unionOp struct {
	// byName is ONSCHEMA.
	byName bool
}

var _ interface {
	fieldPasser
	filterPusher
	distributor
	tracer
} = unionOp{}

func init() {
	registerOperator(func(s *Session, n *Node, parsed *syntax.Union) (operator, error) {
		op := unionOp{byName: parsed.OnSchema}
		if err := s.connect(n, parsed.Inputs...); err != nil {
			return nil, err
		}
		return op, s.castBeforeUnion(n, op)
	})
}

func (unionOp) traits() traits {
	return traits{keyword: "UNION", copiesFields: true, unifiesTypes: true, pigPhase: mapPhase}
}

func (op unionOp) check(c *checker) (schema.Schema, error) {
	if op.byName {
		fields, _, err := schema.UnitedByName(c.node.namedInputs()...)
		if err != nil {
			return nil, c.errorf("%v", err)
		}
		return fields, nil
	}
	var schemas []schema.Schema
	for _, in := range c.node.Inputs {
		schemas = append(schemas, in.Schema)
	}
	return schema.United(schema.Bytearray, schemas...), nil
}

// unitedType returns the type that the result gives a field of an input.
func (op unionOp) unitedType(n *Node, united schema.Schema, input, field int) schema.Type {
	if op.byName {
		_, sources, _ := schema.UnitedByName(n.namedInputs()...) // it has given united
		field = slices.Index(sources[input], field)
	}
	return united[field].Type
}

func (op unionOp) rewrite(rewriter) operator { return op }

func (op unionOp) command(_ *Node, c *Command) {
	c.Name = "pigunion"
	c.flag("onschema", op.byName)
}

func (op unionOp) fieldOffsets(n *Node) []int {
	if op.byName {
		return nil
	}
	return make([]int, len(n.Inputs))
}

// pushFilter filters every input, if none of them casts a field that the predicate reads.
func (op unionOp) pushFilter(o *optimiser, n *Node, p predicate) bool {
	if op.byName || !n.Schema.Known() {
		return false
	}
	var predicates []predicate
	for _, in := range n.Inputs {
		over, ok := o.translate(p, in, func(field int) int {
			if in.Schema[field].Declare() != n.Schema[field].Declare() {
				return -1
			}
			return field
		})
		if !ok {
			return false
		}
		predicates = append(predicates, over)
	}
	for i, over := range predicates {
		o.filterInput(n, i, over)
	}
	return true
}

// distribute has the mappers of each input convert its rows, with the other inputs empty.
func (unionOp) distribute(b *jobBuilder, stage *Stage, inputs []dataset) (united dataset) {
	for i, in := range inputs {
		united.maps = append(united.maps, b.inMappers(in).pipe(stage.withOnlyInput(i), i).maps...)
	}
	return united
}

func (op unionOp) trace(n *Node) Trace {
	return Trace{Lineage: FromParts, Parts: func(row []value.Value, _ func(int) int) (parts [][]value.Value) {
		for _, in := range n.Inputs {
			parts = append(parts, op.inputRow(n, in, row))
		}
		return parts
	}}
}

// inputRow returns the fields of a result row in the order of one input.
func (op unionOp) inputRow(n, in *Node, row []value.Value) []value.Value {
	if !op.byName {
		return row
	}
	part := make([]value.Value, len(in.Schema))
	for i, f := range in.Schema {
		if at, err := n.Schema.Find(f.Name, false); err == nil {
			part[i] = row[at]
		}
	}
	return part
}
