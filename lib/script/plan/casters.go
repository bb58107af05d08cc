package plan

import (
	"slices"
	"strconv"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf"
)

// A Java loader may have its own way to cast its bytearrays, such as HBase's binary numbers. Their types then name the
// loader wherever they go, and each cast of one becomes a call of OwnCast.java, since a stream does not carry the name.

// withCaster returns a schema whose bytearrays and untyped maps name a loader.
func withCaster(fields schema.Schema, loader string) schema.Schema {
	fields = slices.Clone(fields)
	for i, f := range fields {
		fields[i].Fields = withCaster(f.Fields, loader)
		if f.Kind == schema.Bytearray || f.Kind == schema.Map && f.Elem == nil {
			fields[i].Caster = loader
		}
	}
	return fields
}

// inheritedCaster returns the caster of the fields of a node's inputs that have no schema, if those agree.
func (n *Node) inheritedCaster() string {
	var casters []string
	for _, in := range n.Inputs {
		if !in.Schema.Known() {
			casters = append(casters, in.caster)
		}
	}
	if len(slices.Compact(casters)) != 1 {
		return ""
	}
	return casters[0]
}

// ownCasts has the name of the function that is to cast each of some expressions.
type ownCasts map[syntax.Expr]string

// defineCast returns the name of a function that casts as a loader does.
func (s *Session) defineCast(loader string, to schema.Type) string {
	using, _ := syntax.ParseFuncSpec(loader, syntax.Script) // syntax.String wrote it
	args := slices.Concat([]string{"pigpipe.OwnCast", schema.Field{Name: "value", Type: to}.Declare(), using.Name}, using.Args)
	for i := 1; ; i++ {
		name := "cast__" + strconv.Itoa(i)
		if s.defined[name] == nil {
			s.defined[name] = &syntax.Define{Name: name, Func: &syntax.FuncSpec{Name: udf.Java.Name, Args: args}}
		}
		if f := s.defined[name].Func; f != nil && slices.Equal(f.Args, args) {
			return name
		}
	}
}

// rewrite puts the call round an expression that needs one.
func (casts ownCasts) rewrite(_ int, x syntax.Expr) syntax.Expr {
	name := casts[x]
	if name == "" {
		return nil
	}
	delete(casts, x)
	return &syntax.Call{Pos: x.Position(), Name: name, Args: []syntax.Expr{syntax.Rewrite(x, rewriter(casts.rewrite).over(0))}}
}

// castBeforeUnion puts a FOREACH before each input whose bytearrays need their loader's cast to the UNION's types.
func (s *Session) castBeforeUnion(n *Node, op unionOp) error {
	united, err := op.check(&checker{node: n})
	if err != nil || !united.Known() {
		return nil //nolint:nilerr // the node's own check reports it
	}
	for input, in := range n.Inputs {
		generate, casts := &syntax.Generate{Pos: n.Pos}, false
		for i, f := range in.Schema {
			item := &syntax.Item{Pos: n.Pos, X: &syntax.Index{Pos: n.Pos, Index: i}}
			generate.Items = append(generate.Items, item)
			if f.Kind != schema.Bytearray || f.Caster == "" {
				continue
			}
			to := op.unitedType(n, united, input, i)
			if to.Kind != schema.Bytearray {
				item.X, casts = &syntax.Cast{Pos: n.Pos, Type: to, X: item.X}, true
			}
		}
		if !casts {
			continue
		}
		n.Inputs[input] = &Node{Alias: in.Alias, Inputs: []*Node{in}, inputAliases: []string{in.Alias}, op: foreachOp{generate: generate}}
		if err := s.checkOrDefer(n.Inputs[input]); err != nil {
			return err
		}
	}
	return nil
}
