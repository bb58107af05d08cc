package builtin

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
)

func mapFuncs() []Func {
	return []Func{
		{
			Name: "TOMAP", Packs: true, Params: "key, value, ...", Help: "A map of keys and values, given in turn or as a bag of pairs.",
			Example: `TOMAP("a", 1, "b", 2)`, Result: "[a#1,b#2]",
			Forms: forms(
				lift1(bagToMap).takes(schema.Bag).refinedBy(typeOfBagToMap),
				liftAll(toMap).takes(schema.Any, schema.Any, schema.Any).seeingNulls().refinedBy(typeOfToMap),
			),
		},
		{
			Name: "KEYSET", Params: "map", Help: "A bag of the keys.", Example: `KEYSET(TOMAP("a", 1, "b", 1))`, Result: "{(a),(b)}",
			Forms: forms(lift1(func(a *Args, m value.Value) (value.Value, bool) {
				return value.Bag(entryParts(a, m, 0)), true
			}).takes(schema.Map).gives(schema.BagOf(schema.Schema{{Type: schema.Of(schema.Chararray)}}))),
		},
		{
			Name: "VALUELIST", Params: "map", Help: "A bag of the values.", Example: `VALUELIST(TOMAP("a", 1, "b", 1))`, Result: "{(1),(1)}",
			Forms: forms(lift1(func(a *Args, m value.Value) (value.Value, bool) {
				return value.Bag(entryParts(a, m, 1)), true
			}).takes(schema.Map).refinedBy(typeOfValues)),
		},
		{
			Name: "VALUESET", Params: "map", Help: "A bag of the values, once each.", Example: `VALUESET(TOMAP("a", 1, "b", 1))`, Result: "{(1)}",
			Forms: forms(lift1(func(a *Args, m value.Value) (value.Value, bool) {
				return value.Bag(without(a, entryParts(a, m, 1), nil)), true
			}).takes(schema.Map).refinedBy(typeOfValues)),
		},
		{
			Name: "INVERSEMAP", Params: "map", Help: "A map from each value, as text, to a bag of its keys. Null values are left out.",
			Example: `INVERSEMAP(TOMAP("a", 1, "b", 1))`, Result: "[1#{(a),(b)}]",
			Forms: forms(lift1(inverseMap).takes(schema.Map).gives(schema.Of(schema.Map))),
		},
	}
}

// mapOf returns the type of a map whose values have a type. Like Pig, it drops what is inside that type.
func mapOf(kind schema.Kind) schema.Type {
	if kind.IsUntyped() {
		return schema.Of(schema.Map)
	}
	return schema.MapOf(schema.Type{Kind: kind, Bare: kind == schema.Bag})
}

func typeOfToMap(call *Call, form *Form) error {
	if len(call.Args)%2 != 0 {
		return errors.New("each key needs a value")
	}
	fields := call.fields()
	kind := fields[1].Kind
	for i := 3; i < len(fields); i += 2 {
		if fields[i].Kind != kind {
			kind = call.Untyped()
		}
	}
	form.Result.Type = mapOf(kind)
	return nil
}

func typeOfBagToMap(call *Call, form *Form) error {
	pair := call.Args[0].Fields
	if pair.Known() && len(pair) != 2 {
		return fmt.Errorf("the bag must hold pairs of a key and a value, not %s", schema.TupleOf(pair))
	}
	form.Result.Type = mapOf(pair.TypeAt(1, call.Untyped()).Kind)
	return nil
}

func typeOfValues(call *Call, form *Form) error {
	item := schema.Of(call.Untyped())
	elem := call.Args[0].Elem
	if elem != nil {
		item = *elem
	}
	form.Result.Type = schema.BagOf(schema.Schema{{Type: item}})
	return nil
}

func toMap(a *Args, pairs []value.Value) (value.Value, bool) {
	items := a.Values(len(pairs))
	for i := 0; i < len(items); i += 2 {
		items[i], items[i+1] = value.Chararray(pairs[i].Text(&a.Arena)), pairs[i+1]
		if pairs[i].IsNull() && a.call.Settings.Rules.FunctionsKeepNulls {
			items[i] = value.Value{}
		}
	}
	return value.MapOfPairs(items), true
}

func bagToMap(a *Args, bag value.Value) (value.Value, bool) {
	for _, pair := range bag.Items() {
		if len(pair.Items()) != 2 {
			a.fail(fmt.Errorf("%s is not a pair of a key and a value", pair))
			return value.Value{}, false
		}
	}
	return toMap(a, joinTuples(a, bag.Items()).Items())
}

// entryParts returns a tuple for each key (part 0) or each value (part 1) of a map.
func entryParts(a *Args, m value.Value, part int) []value.Value {
	items := m.Items()
	tuples := a.Values(len(items) / 2)
	for i := range tuples {
		tuples[i] = value.Tuple(items[2*i+part:][:1])
	}
	return tuples
}

func inverseMap(a *Args, m value.Value) (value.Value, bool) {
	keys := entryParts(a, m, 0)
	texts, order := a.Strs(len(keys)), a.Rows(len(keys))[:0]
	for i := range keys {
		v := m.Field(2*i + 1)
		if !v.IsNull() {
			texts[i], order = v.Text(&a.Arena), append(order, int32(i))
		}
	}
	slices.SortFunc(order, func(i, j int32) int { return cmp.Or(strings.Compare(texts[i], texts[j]), int(i-j)) })
	items, tuples, start := a.Values(2 * len(order))[:0], a.Values(len(order)), 0
	for at, i := range order {
		tuples[at] = keys[i]
		if at+1 == len(order) || texts[order[at+1]] != texts[i] {
			items, start = append(items, value.Chararray(texts[i]), value.Bag(tuples[start:at+1])), at+1
		}
	}
	return value.Map(items), true
}
