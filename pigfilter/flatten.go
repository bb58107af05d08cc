package pigfilter

import (
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/eval/expr"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/io/format/rest"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// path is a field, or a member of the objects in one, as the first rows have shown it.
// A path that they lack travels in the rest field, like any key that shows late.
type path struct {
	name, key string // user.mail and mail
	children  []*path
	byKey     map[string]*path
	// isLeaf says that some row has a value here that is no object.
	isLeaf bool
	// position is that of its field in the result, or -1.
	position int
}

func (p *path) child(key string, guess int) *path {
	if guess < len(p.children) && p.children[guess].key == key {
		return p.children[guess]
	}
	return p.byKey[key]
}

func (p *path) addChild(key string) *path {
	key = strings.Clone(key)
	child := &path{name: p.name + "." + key, key: key}
	if p.byKey == nil {
		p.byKey = map[string]*path{}
	}
	p.children, p.byKey[key] = append(p.children, child), child
	return child
}

// flattener turns the members of nested objects into fields.
type flattener struct {
	in, out schema.Schema
	roots   []*path // for each field of the input; nil for its rest field
	byName  map[string]int
	paths   int
	// positions finds a field of the result by its name.
	positions map[string]int
}

func (e *editor) flatten() error {
	s := e.in.Schema
	if !s.Known() {
		return nameError(needsNames{new(schema.UnknownNameError), "--flatten"})
	}
	if len(s.Rests()) > 1 {
		if err := e.close(); err != nil {
			return err
		}
	}
	if err := e.flattenTuples(); err != nil {
		return err
	}
	f := &flattener{in: e.in.Schema, byName: e.in.Schema.Positions()}
	for i, field := range f.in {
		f.roots = append(f.roots, &path{name: f.in.Label(i)})
		if field.Rest != schema.NoRest {
			f.roots[i] = nil
		}
	}
	isWhole, err := e.in.Sample(f.learn)
	if err != nil {
		return err
	}
	for i, root := range f.roots {
		if root != nil {
			f.addFields(root, f.in[i])
		}
	}
	if name := f.out.RepeatedName(); name != "" {
		return fmt.Errorf("--flatten gives two fields the name %s: rename or drop one first", name)
	}
	f.positions = f.out.Positions()
	if isWhole && f.paths < rest.MostKeys && !f.in.IsOpen() {
		f.out = append(f.out, schema.KeyOrder.Field())
	} else {
		f.out = append(f.out, schema.OtherKeys.Field())
	}
	if err := e.in.Then(&expr.Transform{Schema: f.out, Apply: f.apply}); err != nil || f.out.IsOpen() {
		return err
	}
	return e.dropNeedlessRest()
}

// dropNeedlessRest leaves out the rest field of an input that is known whole, if every row has the same keys.
func (e *editor) dropNeedlessRest() error {
	last, isNeeded := len(e.in.Schema)-1, false
	_, err := e.in.Sample(func(ctx *column.Context, b *column.Batch) {
		isNeeded = isNeeded || slices.ContainsFunc(b.Column(ctx, last).Boxed(ctx), func(v value.Value) bool { return !v.IsNull() })
	})
	if err != nil || isNeeded {
		return err
	}
	return e.in.Then(keep(e.in.Schema, upTo(last), -1))
}

// flattenTuples takes apart the tuples whose fields are declared.
func (e *editor) flattenTuples() error {
	isRecord := func(f schema.Field) bool { return f.Kind == schema.Tuple && f.Fields.Known() && !f.Fields.HasRest() }
	for s := e.in.Schema; slices.ContainsFunc(s, isRecord); s = e.in.Schema {
		generate := new(syntax.Generate)
		for i, item := range keep(s, upTo(len(s)), -1).Items {
			if !isRecord(s[i]) {
				generate.Items = append(generate.Items, item)
				continue
			}
			for j := range s[i].Fields {
				member := &syntax.Project{X: item.X, Fields: []syntax.Expr{&syntax.Index{Index: j}}}
				generate.Items = append(generate.Items, &syntax.Item{X: member, As: schema.Schema{{Name: s.Label(i) + "." + s[i].Fields.Label(j)}}})
			}
		}
		if err := e.in.Then(generate); err != nil {
			return err
		}
	}
	return nil
}

// objectText returns the JSON text of a value that may be an object, or "".
func objectText(ctx *column.Context, v value.Value) string {
	switch {
	case v.Kind == schema.Map:
		return ctx.Keep(store.AppendJSON(ctx, nil, v))
	case v.Kind == schema.Auto && !v.IsQuoted() && strings.HasPrefix(v.Str(), "{"):
		return v.Str()
	}
	return ""
}

// membersOf appends the members of raw, and reports whether that is an object that has any.
func membersOf(ctx *column.Context, stack []jsonl.Member, raw string) ([]jsonl.Member, bool) {
	if raw == "" || raw[0] != '{' {
		return stack, false
	}
	grown, ok := jsonl.Members(stack, &ctx.Arena, raw)
	if !ok || len(grown) == len(stack) {
		return stack, false
	}
	return grown, true
}

func (f *flattener) learn(ctx *column.Context, b *column.Batch) {
	var stack []jsonl.Member
	var walk func(p *path, raw string, depth int)
	walk = func(p *path, raw string, depth int) {
		start, isObject := len(stack), false
		if depth < value.MaxDepth {
			stack, isObject = membersOf(ctx, stack, raw)
		}
		p.isLeaf = p.isLeaf || !isObject && raw != "null"
		for i, m := range stack[start:] {
			child := p.child(m.Key, i)
			if child == nil && f.paths < rest.MostKeys {
				child, f.paths = p.addChild(m.Key), f.paths+1
			}
			if child != nil {
				walk(child, m.Value, depth+1)
			}
		}
		stack = stack[:start]
	}
	for i, root := range f.roots {
		if root == nil || f.in[i].Kind != schema.Auto && f.in[i].Kind != schema.Map {
			continue
		}
		c := b.Column(ctx, i)
		for row := range b.N {
			if !c.IsNull(row) {
				walk(root, objectText(ctx, c.Value(row)), 0)
			}
		}
	}
}

func (f *flattener) addFields(p *path, field schema.Field) {
	p.position = -1
	if p.isLeaf || len(p.children) == 0 {
		p.position, f.out = len(f.out), append(f.out, field)
	}
	for _, child := range p.children {
		f.addFields(child, schema.Field{Name: child.name, Type: schema.Of(schema.Auto)})
	}
}

// flatRows are the results of one batch, as they are made.
type flatRows struct {
	*flattener
	ctx     *column.Context
	n, row  int
	columns [][]value.Value // nil for one that is as it was, or has no value yet
	stack   []jsonl.Member
	// members are the row's keys so far. isUsual says that they are the first fields, in their order.
	members []jsonl.Member
	isUsual bool
}

func (f *flattener) apply(ctx *column.Context, b *column.Batch) (*column.Batch, []int32) {
	r := &flatRows{flattener: f, ctx: ctx, n: b.N, columns: make([][]value.Value, len(f.out))}
	results, nested := make([]*column.Column, len(f.out)), make([]*column.Column, len(f.in))
	var listings *column.Column
	var nestedAt []int
	for i, root := range f.roots {
		c := b.Column(ctx, i)
		switch {
		case root == nil:
			listings = c
		case len(root.children) > 0 || mayHoldObjects(c):
			nested[i], nestedAt = c, append(nestedAt, i)
		default:
			results[root.position] = c
		}
	}
	last := len(f.out) - 1
	var listed []jsonl.Member
	for r.row = range b.N {
		hasList := listings != nil && !listings.IsNull(r.row)
		if !hasList && r.addUsualRow(nested, nestedAt) {
			continue
		}
		r.members, r.isUsual, listed = r.members[:0], true, listed[:0]
		if hasList {
			listed = rest.Members(listed, ctx, listings.Value(r.row))
		}
		r.addRow(nested, listed, hasList)
		if !r.isUsual || len(r.members) != last {
			r.store(last, value.Text(schema.Auto, rest.Encode(ctx, r.members)))
		}
	}
	for i, vals := range r.columns {
		switch {
		case results[i] != nil:
		case vals == nil:
			results[i] = column.Repeat(ctx, f.out[i].Kind, value.Value{}, b.N)
		default:
			results[i] = column.FromValues(ctx, f.out[i].Kind, vals)
			results[i].MadeFrom(b.Column(ctx, 0))
		}
	}
	return column.FromColumns(b.N, results...), nil
}

func mayHoldObjects(c *column.Column) bool {
	return c.Kind == schema.Any || c.Kind == schema.Auto && slices.ContainsFunc(c.Strs, func(s string) bool { return s != "" && s[0] == '{' })
}

// addUsualRow is the quick way for a row whose objects have just the known keys, in their order. It needs no list.
func (r *flatRows) addUsualRow(nested []*column.Column, nestedAt []int) bool {
	for _, i := range nestedAt {
		root := r.roots[i]
		if root.position >= 0 && len(root.children) == 0 {
			v := nested[i].Value(r.row)
			if v.Kind == schema.Map || v.Kind == schema.Auto && strings.HasPrefix(v.Str(), "{") {
				return false
			}
			r.store(root.position, v)
		} else if root.position >= 0 || !r.addUsualObject(root, objectText(r.ctx, nested[i].Value(r.row))) {
			return false
		}
	}
	return true
}

func (r *flatRows) addUsualObject(p *path, raw string) (isUsual bool) {
	start := len(r.stack)
	r.stack, isUsual = membersOf(r.ctx, r.stack, raw)
	isUsual = isUsual && len(r.stack)-start == len(p.children)
	for i := 0; isUsual && i < len(p.children); i++ {
		switch child, m := p.children[i], r.stack[start+i]; {
		case m.Key != child.key:
			isUsual = false
		case child.position < 0:
			isUsual = r.addUsualObject(child, m.Value)
		default:
			isUsual = len(child.children) == 0 && m.Value[0] != '{'
			if isUsual {
				r.store(child.position, jsonl.Auto(&r.ctx.Arena, m.Value))
			}
		}
	}
	r.stack = r.stack[:start]
	return isUsual
}

// addRow takes the keys that a row lists, and then the fields that every row has. With no list, those are all of them.
func (r *flatRows) addRow(nested []*column.Column, listed []jsonl.Member, hasList bool) {
	from := 0
	if hasList {
		from = slices.Index(r.roots, nil) + 1
	}
	for _, m := range listed {
		i, isField := r.byName[m.Key]
		switch {
		case isField && i >= from: // a computed field has taken its place
		case m.Value != "":
			r.addMember(&path{name: m.Key, position: -1}, m.Value, 0)
		case isField:
			r.addField(r.roots[i], nested[i])
		}
	}
	for i := range r.roots {
		isUnlisted := i < from && nested[i] != nil && !nested[i].IsNull(r.row) && jsonl.IndexOf(listed, r.in[i].Name) < 0
		if r.roots[i] != nil && (i >= from || isUnlisted) {
			r.addField(r.roots[i], nested[i])
		}
	}
}

func (r *flatRows) addField(root *path, c *column.Column) {
	if c == nil {
		r.list(root.name, root.position)
		return
	}
	v := c.Value(r.row)
	switch {
	case r.addObject(root, objectText(r.ctx, v), 0):
	case root.position >= 0:
		r.store(root.position, v)
		r.list(root.name, root.position)
	case !v.IsNull():
		r.addMember(root, r.ctx.Keep(store.AppendJSON(r.ctx, nil, v)), 0)
	}
}

func (r *flatRows) addObject(p *path, raw string, depth int) (isObject bool) {
	start := len(r.stack)
	r.stack, isObject = membersOf(r.ctx, r.stack, raw)
	for i, m := range r.stack[start:] {
		child := p.child(m.Key, i)
		if child == nil {
			child = &path{name: p.name + "." + m.Key, position: -1}
		}
		r.addMember(child, m.Value, depth+1)
	}
	r.stack = r.stack[:start]
	return isObject
}

func (r *flatRows) addMember(p *path, raw string, depth int) {
	switch {
	case raw[0] == '{' && depth < value.MaxDepth && r.addObject(p, raw, depth):
	case p.position >= 0:
		r.store(p.position, jsonl.Auto(&r.ctx.Arena, raw))
		r.list(p.name, p.position)
	case raw == "null" && len(p.children) > 0: // its members are null
	default:
		if _, isTaken := r.positions[p.name]; isTaken {
			r.ctx.Fail(fmt.Errorf("--flatten gives two fields the name %s: rename or drop one first", p.name))
		}
		r.members, r.isUsual = append(r.members, jsonl.Member{Key: p.name, Value: raw}), false
	}
}

func (r *flatRows) list(name string, position int) {
	r.isUsual = r.isUsual && position == len(r.members)
	r.members = append(r.members, jsonl.Member{Key: name})
}

func (r *flatRows) store(position int, v value.Value) {
	if r.columns[position] == nil {
		r.columns[position] = r.ctx.Values(r.n)
		clear(r.columns[position])
	}
	r.columns[position][r.row] = v
}
