package expr

import (
	"strings"

	"pigpipe/lib/column"
	"pigpipe/lib/format/jsonl"
	"pigpipe/lib/schema"
	"pigpipe/lib/value"
)

// member checks a command's X.key and X#"key" where X is auto: each value is a JSON object, as pigload leaves it, or a map.
func (s *scope) member(t *term, key string) *term {
	auto := schema.Of(schema.Auto)
	return s.fold(&term{Field: schema.Field{Type: auto}, declared: true, eval: func(ctx *column.Context, f *frame) *column.Column {
		whole, found := t.eval(ctx, f), ctx.Values(f.N)
		var members []jsonl.Member
		for i := range found {
			v, ok := whole.Value(i), false
			if v.Kind.IsText() && strings.HasPrefix(v.Str(), "{") {
				members, ok = jsonl.Members(members[:0], &ctx.Arena, v.Str())
			}
			if ok {
				found[i] = jsonl.Auto(&ctx.Arena, jsonl.ValueOf(members, key))
				continue
			}
			m, ok := value.Cast(&ctx.Arena, v, schema.Of(schema.Map))
			if found[i] = m.Lookup(key); !ok {
				ctx.Bad(whole, i, v, "a map or a JSON object")
			}
		}
		out := column.FromValues(ctx, schema.Auto, found)
		out.MadeFrom(whole)
		return out
	}}, t)
}

// jsonArray returns an auto value that spells a JSON array as a bag, with a tuple for each element.
func jsonArray(ctx *column.Context, v value.Value) (bag value.Value, ok bool) {
	if v.Kind != schema.Auto {
		return v, false
	}
	var few [8]jsonl.Member
	elements, ok := jsonl.Members(few[:0], &ctx.Arena, v.Str())
	if !ok {
		return v, false
	}
	tuples, fields := ctx.Values(len(elements)), ctx.Values(len(elements))
	for i, element := range elements {
		fields[i] = jsonl.Auto(&ctx.Arena, element.Value)
		tuples[i] = value.Tuple(fields[i : i+1])
	}
	return value.Bag(tuples), true
}
