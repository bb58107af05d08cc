package expr

import (
	"slices"
	"strings"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// generator is a checked GENERATE, with its block.
type generator struct {
	scope  *scope
	schema schema.Schema
	parts  []*part
	// having, if set, drops rows after the functions with state have seen them.
	having *term
	// streamed is the bag that is flattened, if that is the only one and comes in pieces.
	streamed *relation
	// nested has the schemas of the block's bags.
	nested map[string]schema.Schema
}

// part is some neighbouring fields of the output: terms, or the fields of each item of a bag,
// or else however many fields each row of a batch has from first on.
type part struct {
	terms []*term
	// undeclared are the terms as they were before AS, if there is one.
	undeclared []*term

	bag *relation
	// fields are the output's fields for a bag, and casts the types that they need converting to, if any.
	fields schema.Schema
	casts  []*schema.Type

	ragged func(ctx *column.Context, f *frame) *column.Batch
	first  int
}

func (p *part) schema() schema.Schema {
	if p.terms != nil {
		return fieldsOf(p.terms)
	}
	return p.fields
}

// schemaOf returns the fields of all the parts, which are unknown if those of any are.
func schemaOf(parts []*part) schema.Schema {
	var all schema.Schema
	for _, p := range parts {
		if !p.schema().Known() {
			return nil
		}
		all = append(all, p.schema()...)
	}
	return all
}

func (s *scope) generate(x *syntax.Generate) *generator {
	g := &generator{scope: s, nested: map[string]schema.Schema{}}
	if s.group != nil && s.group.having != nil {
		g.having = s.condition(s.group.having)
	}
	for _, statement := range x.Block {
		t := s.define(statement)
		if t.Kind == schema.Bag {
			g.nested[statement.Alias] = t.Fields
		} else {
			g.nested[statement.Alias] = schema.Schema{t.Field}
		}
	}
	var origins []*syntax.Item
	parts := make([]*part, len(x.Items))
	for i, item := range x.Items {
		parts[i] = s.item(item)
		origins = append(origins, slices.Repeat([]*syntax.Item{item}, len(parts[i].schema()))...)
	}
	g.schema = schemaOf(parts)
	for _, p := range parts {
		// Pig casts to the schema of the whole row, so where that is unknown AS converts nothing.
		if s.rules.WeakAsClause && !g.schema.Known() {
			p.casts = nil
			if p.undeclared != nil {
				p.terms = p.undeclared
			}
		}
		last := len(g.parts) - 1
		if last >= 0 && p.terms != nil && g.parts[last].terms != nil {
			g.parts[last].terms = append(g.parts[last].terms, p.terms...)
		} else {
			g.parts = append(g.parts, p)
		}
	}
	s.settleNames(g.schema, origins)
	bags := slices.DeleteFunc(parts, func(p *part) bool { return p.bag == nil })
	if len(bags) == 1 && bags[0].bag.pieces != nil {
		g.stream(bags[0].bag)
	}
	if len(bags) > 0 {
		bags[0].bag.large.willBeRead()
	}
	return g
}

// settleNames refuses two fields of one name. In a command, an inherited name gets a number, as in total_2.
func (c *checker) settleNames(fields schema.Schema, origins []*syntax.Item) {
	seen, all := make(map[string]int, len(fields)), fields.Positions()
	number := func(i int) {
		if fields[i].Rest != schema.NoRest {
			fields[i].Name = ""
			return
		}
		fields[i].Name = schema.FreeName(fields[i].Name, all)
		all[fields[i].Name] = i
	}
	for i, f := range fields {
		earlier, taken := seen[f.Name]
		switch {
		case !taken || schema.MayRepeat(f.Name):
			seen[f.Name] = i
		case c.rules.PigFieldNames || origins[i].As.Known() && origins[earlier].As.Known():
			c.fail(origins[i], "two fields are named %s: give one another name with AS", f.Name)
		case origins[i].As.Known():
			number(earlier)
			seen[f.Name] = i
		default:
			number(i)
		}
	}
}

func (s *scope) item(item *syntax.Item) *part {
	fields, isSpan := s.span(item.X)
	switch {
	case isSpan && fields.ragged && !item.As.Known():
		return &part{first: fields.first, ragged: func(_ *column.Context, f *frame) *column.Batch { return f.Batch }}
	case isSpan && fields.ragged:
		return s.declare(item, s.fields(span{first: fields.first, last: fields.first + len(item.As) - 1}))
	case isSpan:
		return s.declare(item, s.fields(fields))
	}
	before := s.volatiles
	t := s.group.checkFlattened(item, s.check)
	volatile := s.volatiles > before
	if item.Flatten && (t.Kind.IsNested() || t.Kind.IsUntyped() && !s.isOnlyKey(item.X, t)) {
		return s.flatten(item, t, volatile)
	}
	t = built(t)
	if volatile {
		t = s.share(t, true)
	}
	if len(item.As) != 1 || item.As[0].Kind == schema.Null {
		t = s.asField(t)
	}
	return s.declare(item, []*term{t})
}

// isOnlyKey reports whether x, which checks as t, is the group of a command's grouping by one untyped key.
// Several keys would have made a tuple, so there is nothing to flatten.
func (s *scope) isOnlyKey(x syntax.Expr, t *term) bool {
	if s.rules.GroupsAreBags || !t.plain || t.position != 0 || len(s.schema) < 2 || s.schema[0].Name != "group" || s.schema[1].Kind != schema.Bag {
		return false
	}
	// By its own name, the key may be an array that is to be taken apart.
	name, named := x.(*syntax.Name)
	return !named || strings.EqualFold(name.Name, "group")
}

// declare applies an item's AS to its terms.
func (c *checker) declare(item *syntax.Item, terms []*term) *part {
	p := &part{terms: terms}
	if item.As.Known() {
		p.undeclared = slices.Clone(terms)
		for i, f := range c.declaredFields(item, item.As, fieldsOf(terms)) {
			terms[i] = terms[i].named(f.Name)
			if len(item.As) == len(terms) && f.Kind == terms[i].Kind && onlyNames(item.As[i].Fields) {
				terms[i].Type = f.Type
			}
			terms[i] = c.checkedCast(item, terms[i], f.Type).named(f.Name)
		}
	}
	return p
}

// onlyNames reports whether AS gives a tuple's or bag's fields no types. Then nothing is cast, so a tuple of another width survives.
func onlyNames(declared schema.Schema) bool {
	return declared.Known() && !slices.ContainsFunc(declared, func(f schema.Field) bool { return f.Kind != schema.Null })
}

func (s *scope) flatten(item *syntax.Item, t *term, volatile bool) *part {
	prefix := t.Name
	switch {
	case prefix == "" && s.rules.PigFieldNames:
		prefix = schema.Nameless
	case s.group != nil && t.plain && !s.rules.GroupsAreBags:
		// The fields of a command's group key keep their own names.
		prefix = ""
	}
	switch {
	case t.Kind == schema.Tuple:
		return s.flattenTuple(item, s.share(t, volatile), prefix)
	case t.Kind == schema.Map && t.Elem != nil:
		t = asBag(t, schema.Schema{{Name: "key", Type: schema.Of(schema.Chararray)}, {Name: "value", Type: *t.Elem}})
	case t.Kind == schema.Map && !s.rules.UntypedIsBytearray:
		t = asBag(t, schema.Schema{{Name: "key", Type: schema.Of(schema.Chararray)}, {Name: "value", Type: schema.Of(s.untyped)}})
	case t.Kind == schema.Bytearray:
		// Pig treats it as one field, whatever it holds at run time.
		t, prefix = asBag(t, schema.Schema{t.Field}), ""
	case t.Kind != schema.Bag:
		t = asBag(t, nil)
	}
	p := s.bagPart(s.relationOf(item, t))
	s.group.noteFlatten(p.bag)
	p.fields = p.fields.Qualified(prefix)
	if !item.As.Known() {
		return p
	}
	p.fields = s.declaredFields(item, item.As, p.fields)
	for i, f := range p.fields {
		actual := p.bag.schema.TypeAt(i, s.untyped)
		if !value.CanCast(actual, f.Type) {
			s.fail(item, "%s cannot be cast to %s", describe(actual), describe(f.Type))
		}
		if !holds(f.Type, actual) || f.Kind != actual.Kind {
			p.casts = append(p.casts, &p.fields[i].Type)
		} else {
			p.casts = append(p.casts, nil)
		}
	}
	return p
}

func (s *scope) bagPart(bag *relation) *part {
	bag.demand(everyField())
	return &part{bag: bag, fields: bag.schema}
}

func (s *scope) flattenTuple(item *syntax.Item, tuple *term, prefix string) *part {
	if !tuple.Fields.Known() && !item.As.Known() {
		return &part{ragged: func(ctx *column.Context, f *frame) *column.Batch {
			return column.FromTuples(orElse(ctx, tuple.eval(ctx, f).Vals, tupleOfNull(ctx)), nil, s.untyped)
		}}
	}
	typed := *tuple
	typed.Fields = tuple.Fields.Qualified(prefix)
	if !tuple.Fields.Known() {
		// Text that AS declares is taken as text straight away, which saves a pass.
		for _, f := range item.As {
			kind := s.untyped
			if f.Kind == schema.Chararray {
				kind = f.Kind
			}
			typed.Fields = append(typed.Fields, schema.Field{Type: schema.Of(kind)})
		}
	}
	terms := make([]*term, len(typed.Fields))
	for i := range terms {
		terms[i] = s.tupleField(&typed, i)
	}
	return s.declare(item, terms)
}

// asBag gives a map or an untyped value as the bag that flattens to the same rows.
func asBag(t *term, fields schema.Schema) *term {
	return mapValues(t, schema.BagOf(fields), func(ctx *column.Context, v value.Value) value.Value {
		if v.Kind == schema.Auto {
			v = readNested(ctx, v)
		}
		switch v.Kind {
		case schema.Null, schema.Bag:
			return v
		case schema.Map:
			entries := ctx.Values(len(v.Items()) / 2)
			for i := range entries {
				entries[i] = value.Tuple(v.Items()[2*i : 2*i+2])
			}
			return value.Bag(entries)
		case schema.Tuple:
			return value.Bag(alone(ctx, v))
		}
		return value.Bag(alone(ctx, value.Tuple(alone(ctx, v))))
	})
}

func alone(ctx *column.Context, v value.Value) []value.Value { return append(ctx.Values(1)[:0], v) }

func tupleOfNull(ctx *column.Context) value.Value { return value.Tuple(alone(ctx, value.Value{})) }

// orElse returns the values with standIn for each null.
func orElse(ctx *column.Context, vals []value.Value, standIn value.Value) []value.Value {
	filled := ctx.Values(len(vals))
	for i, v := range vals {
		filled[i] = v
		if v.IsNull() {
			filled[i] = standIn
		}
	}
	return filled
}
