package builtin

import (
	"errors"
	"fmt"
	"strconv"

	"pigpipe/lib/base/number"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

const aList = "a JSON array or object, a bag, a tuple or a map"

func itemFuncs() []Func {
	return []Func{
		{
			Name: syntax.SubscriptFunc, Params: "list, index",
			Help:    "Written list[index]: an item of an array, a bag or a tuple, from 0, or from the end if the index is negative. Also a key's value in an object or a map.",
			Example: `ITEM(STRSPLIT("a,b,c", ","), -1)`, Result: "c",
			Forms: forms(Form{Refine: bindItem}.takes(schema.Any, schema.Any)),
		},
		{
			Name: syntax.MembershipFunc, Params: "list, x",
			Help:    "Written x IN list: whether an array, a bag or a tuple has the item, or an object or a map has the key.",
			Example: `HAS_ITEM(STRSPLIT("a,b,c", ","), "b")`, Result: "true",
			Forms: forms(lift2(hasItem).refinedBy(func(call *Call, _ *Form) error { return checkList(call) })),
		},
		{
			Name: "JSON_SET", Params: "json, path, x", Help: "The JSON with x at the path. Objects on the way are made if they are absent.",
			Example: `JSON_SET('{"a": 1}', "b.c", "x")`, Result: `{"a":1,"b":{"c":"x"}}`,
			Forms: forms(Form{Refine: bindJSONEdit}.takes(schema.Any, schema.Chararray, schema.Any)),
		},
		{
			Name: "JSON_DELETE", Params: "json, path", Help: "The JSON without the member or the item at the path.",
			Example: `JSON_DELETE('{"a": 1, "b": 2}', "a")`, Result: `{"b":2}`,
			Forms: forms(Form{Refine: bindJSONEdit}.takes(schema.Any, schema.Chararray)),
		},
	}
}

func checkList(call *Call) error {
	if kind := call.Args[0].Kind; !kind.IsNested() && !kind.IsText() && kind != schema.Null {
		return fmt.Errorf("only %s has items, and this is %s", aList, kind)
	}
	return nil
}

func bindItem(call *Call, form *Form) error {
	list, result := call.Args[0].Type, schema.Of(call.Untyped())
	switch index := call.Consts[1]; {
	case list.Kind == schema.Map && list.Elem != nil:
		result = *list.Elem
	case list.Kind == schema.Bag && len(list.Fields) == 1:
		result = list.Fields[0].Type
	case list.Kind == schema.Bag && list.Fields.Known():
		result = schema.TupleOf(list.Fields)
	case list.Kind == schema.Tuple && list.Fields.Known() && index != nil:
		if at, ok := stepOf(new(value.Arena), *index).Among(len(list.Fields)); ok {
			result = list.Fields[at].Type
		}
	}
	*form = lift2(itemAt).gives(result)
	form.KeepsType = true
	return checkList(call)
}

func stepOf(arena *value.Arena, index value.Value) jsonl.Step {
	if index.Kind == schema.Int || index.Kind == schema.Long {
		return jsonl.Step{Index: int(index.Int64()), IsIndex: true}
	}
	key := index.Text(arena)
	n, _, class := number.ParseAuto(key)
	return jsonl.Step{Key: key, Index: int(n), IsIndex: class == number.Whole}
}

// open returns the members of JSON text, or else the list as a tuple, a bag or a map. It counts any other value as a fault.
func (a *Args) open(list value.Value) (members []jsonl.Member, nested value.Value, ok bool) {
	if list.Kind.IsNested() {
		return nil, list, true
	}
	if list.Kind.IsText() && list.Str() != "" {
		scratch := state[[]jsonl.Member](a)
		*scratch, ok = jsonl.Members((*scratch)[:0], &a.Arena, list.Str())
		if ok {
			return *scratch, value.Value{}, true
		}
		for _, kind := range [...]schema.Kind{schema.Bag, schema.Tuple, schema.Map} {
			nested, ok = value.Cast(&a.Arena, value.Text(schema.Bytearray, list.Str()), schema.Of(kind))
			if ok && !nested.IsNull() {
				return nil, nested, true
			}
		}
	}
	a.unreadable(0, aList)
	return nil, value.Value{}, false
}

// unwrapped returns the only field of a bag's item, and any other item as it is.
func unwrapped(list, item value.Value) value.Value {
	if list.Kind == schema.Bag && len(item.Items()) == 1 {
		return item.Field(0)
	}
	return item
}

func itemAt(a *Args, list, index value.Value) (item value.Value, ok bool) {
	members, nested, ok := a.open(list)
	step := stepOf(&a.Arena, index)
	isKeyed := nested.Kind == schema.Map || ok && nested.IsNull() && list.Str()[0] == '{'
	if isKeyed && step.Key == "" && step.IsIndex {
		step.Key = strconv.Itoa(step.Index)
	}
	switch at, isInside := step.Among(len(nested.Items())); {
	case !ok:
	case nested.IsNull():
		item = jsonl.Auto(&a.Arena, step.Pick(members, !isKeyed))
		if item.Kind == schema.Auto && a.call.Untyped() != schema.Auto {
			item = value.Text(a.call.Untyped(), item.Str())
		}
	case isKeyed:
		item = nested.Lookup(step.Key)
	case isInside:
		item = unwrapped(nested, nested.Items()[at])
	}
	return item, !item.IsNull()
}

func hasItem(a *Args, list, x value.Value) (found, ok bool) {
	members, nested, ok := a.open(list)
	text, isNumber := x.Text(&a.Arena), x.Kind.IsNumber() || x.Kind == schema.Real
	// As with ==, a number is compared by value, and all else as text.
	equals := func(item string) bool {
		if item == text || !isNumber {
			return item == text
		}
		order, numbers := number.CompareNumbers(item, text)
		return order == 0 && numbers == 2
	}
	for _, m := range members {
		if list.Str()[0] == '{' && m.Key == text || list.Str()[0] == '[' && m.Value != "null" && equals(jsonl.Text(&a.Arena, m.Value)) {
			return true, true
		}
	}
	for i, item := range nested.Items() {
		item = unwrapped(nested, item)
		if (nested.Kind != schema.Map || i%2 == 0) && !item.IsNull() && equals(item.Text(&a.Arena)) {
			return true, true
		}
	}
	return false, ok
}

// bindJSONEdit makes JSON_SET, or with no third argument JSON_DELETE.
func bindJSONEdit(call *Call, form *Form) error {
	if call.Consts[1] == nil || call.Consts[1].IsNull() {
		return errors.New("the path must be a constant")
	}
	path, err := jsonl.ParsePath(call.Consts[1].Text(new(value.Arena)))
	if err != nil {
		return err
	}
	sets := len(call.Args) == 3
	encodeWhole, encode := store.JSONEncoder(call.Args[0].Type), store.JSONEncoder(call.Args[len(call.Args)-1].Type)
	form.Result.Type, form.KeepsType = schema.Of(schema.Auto), true
	if call.Settings.Rules.UntypedIsBytearray {
		form.Result.Type = schema.Of(schema.Chararray)
	}
	kind := form.Result.Kind
	form.Kernel = func(a *Args) *column.Column {
		wholes, values, out := a.Column(0), a.Column(len(a.call.Args)-1), a.New(kind, a.N)
		editor := state[jsonl.Editor](a)
		for a.row = range a.N {
			whole, raw := wholes.Value(a.row), ""
			if whole.Kind.IsNested() {
				whole = value.Chararray(a.Keep(encodeWhole(a.Context, a.Scratch(), whole)))
			}
			if sets {
				raw = a.Keep(encode(a.Context, a.Scratch(), values.Value(a.row)))
			}
			text := ""
			if !whole.IsNull() {
				text = whole.Text(&a.Arena)
			}
			edited, ok := editor.Set(&a.Arena, text, path, raw)
			if !ok && sets {
				a.fail(fmt.Errorf("%s has no place for %s", column.Excerpt(text), a.call.Consts[1].Str()))
			}
			out.Strs[a.row] = edited
			if edited == "" {
				out.SetNull(a.Context, a.row)
			}
		}
		return out
	}
	return checkList(call)
}
