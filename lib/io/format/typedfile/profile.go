package typedfile

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"pigpipe/lib/base/decimal"
	"pigpipe/lib/engine/column"
	"pigpipe/lib/engine/value"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/io/format/store"
	"pigpipe/lib/lang/schema"
)

const (
	// JSON objects of more than mostMembers different keys stay JSON text, since such keys are data.
	mostMembers = 1000
	// Untyped values that are nested deeper than mostDepth are text. Readers have their limits.
	mostDepth = 24
)

type rules struct {
	isFlat, keepsTuples bool
	// bytesMayBeText says that bytearray is the type of fields that were given none.
	bytesMayBeText bool
}

// profile is what is known of a field: its declared type, and what that leaves open from its values.
type profile struct {
	declared schema.Type
	rules    rules
	depth    int
	scalars
	// elem stands for the items of a list, or the values of a map.
	elem *profile
	// names and members are a struct's.
	names     []string
	members   []*profile
	positions map[string]int
}

func newProfile(t schema.Type, r rules, depth int) *profile {
	if r.isFlat && t.Kind.IsNested() {
		t = schema.Of(schema.Chararray)
	}
	p := &profile{declared: t, rules: r, depth: depth}
	switch t.Kind {
	case schema.Tuple:
		p.traits = hasStruct
		for i, name := range store.DistinctNames(t.Fields) {
			p.addMember(name, t.Fields[i].Type)
		}
	case schema.Bag:
		p.traits, p.elem = hasList, p.child(schema.TupleOf(t.Fields))
	case schema.Map:
		p.traits, p.elem = hasMap, p.child(schema.Of(schema.Auto))
		if t.Elem != nil {
			p.elem = p.child(*t.Elem)
		}
	}
	return p
}

func (p *profile) child(t schema.Type) *profile { return newProfile(t, p.rules, p.depth+1) }

func (p *profile) addMember(name string, t schema.Type) {
	if p.positions == nil {
		p.positions = map[string]int{}
	}
	p.positions[name] = len(p.names)
	p.names, p.members = append(p.names, name), append(p.members, p.child(t))
}

// member returns the profile of a key, which may be new.
func (p *profile) member(name string) *profile {
	at, isKnown := p.positions[name]
	if !isKnown {
		at = len(p.names)
		p.addMember(strings.Clone(name), schema.Of(schema.Auto))
	}
	return p.members[at]
}

// declaredKind reports false for a kind that leaves the type open.
func declaredKind(k schema.Kind) (Kind, bool) {
	switch k {
	case schema.Boolean, schema.Int, schema.Long, schema.Float, schema.Double:
		return Boolean + Kind(k-schema.Boolean), true
	case schema.DateTime:
		return Timestamp, true
	case schema.Chararray, schema.Null:
		return String, true
	}
	return Binary, k == schema.Bytearray
}

// needsValues reports whether the type depends on the rows.
func (p *profile) needsValues() bool {
	switch p.declared.Kind {
	case schema.Tuple:
		return !p.declared.Fields.Known() || slices.ContainsFunc(p.members, (*profile).needsValues)
	case schema.Bag, schema.Map:
		return p.elem.needsValues()
	case schema.Bytearray:
		return p.rules.bytesMayBeText
	}
	_, isFixed := declaredKind(p.declared.Kind)
	return !isFixed
}

// isText reports whether an auto field is a String, whatever else it holds. Only a flat format cares whether it is Mixed.
func (p *profile) isText() bool {
	return p.declared.Kind == schema.Auto && (p.traits&hasCode != 0 || p.traits&hasText != 0 && !p.rules.isFlat)
}

func (p *profile) addColumn(ctx *column.Context, c *column.Column) {
	if c.Kind != schema.Auto {
		for row := range c.N {
			p.add(ctx, c.Value(row))
		}
		return
	}
	for row, text := range c.Strs {
		if p.isText() {
			return
		}
		if c.Nulls == nil || !c.Nulls[row] {
			p.addAuto(ctx, text)
		}
	}
}

func (p *profile) add(ctx *column.Context, v value.Value) {
	switch v.Kind {
	case schema.Null:
	case schema.Auto:
		if v.IsQuoted() {
			p.traits |= hasText | hasCode
		} else {
			p.addAuto(ctx, v.Str())
		}
	case schema.Chararray:
		p.traits |= hasText | hasCode
	case schema.Bytearray:
		p.addBytes(v.Str())
	case schema.DateTime:
		p.traits |= hasInstant
	case schema.Float, schema.Double:
		p.traits |= hasNumber | beyondLong | beyondDecimal
	case schema.BigInteger:
		p.addDecimal(&decimal.Decimal{Digits: v.BigInt()})
	case schema.BigDecimal:
		p.addDecimal(v.Decimal())
	case schema.Tuple, schema.Bag, schema.Map:
		p.addNested(ctx, v)
	default:
		p.addComputed(ctx, v)
	}
}

func (p *profile) addComputed(ctx *column.Context, v value.Value) {
	if _, isExact := v.KnownDecimal(); v.Kind == schema.Real && !isExact {
		p.traits |= hasNumber | beyondLong | beyondDecimal
		return
	}
	p.addText(value.View(value.AppendPlain(ctx.Scratch(), v)))
}

func (p *profile) addBytes(text string) {
	switch {
	case !p.rules.bytesMayBeText:
		p.traits |= hasBytes
	case utf8.ValidString(text):
		p.traits |= hasText | hasCode
	default:
		p.traits |= hasBytes | hasNonUTF8
	}
}

func (p *profile) addDecimal(d *decimal.Decimal) {
	p.merge(scalars{
		traits:      hasNumber | beyondLong | beyondDouble,
		wholeDigits: int(d.Precision() + d.Exponent), scale: int(-d.Exponent),
	})
}

func (p *profile) addAuto(ctx *column.Context, text string) {
	if !jsonl.MayBeNested(text) {
		p.addText(text)
		return
	}
	if p.traits&hasText != 0 || p.rules.isFlat || p.depth >= mostDepth || !jsonl.IsLiteral(text) {
		p.traits |= hasText
		return
	}
	defer ctx.Release(ctx.Mark())
	var few [8]jsonl.Member
	members, _ := jsonl.Members(few[:0], &ctx.Arena, text) // it is valid
	if text[0] == '[' {
		p.traits |= hasList
		for _, m := range members {
			p.items().add(ctx, jsonl.Auto(&ctx.Arena, m.Value))
		}
		return
	}
	p.traits |= hasStruct | hasObject
	for _, m := range members {
		p.member(m.Key).add(ctx, jsonl.Auto(&ctx.Arena, m.Value))
	}
	p.limitMembers()
}

func (p *profile) limitMembers() {
	if p.declared.Kind != schema.Tuple && len(p.members) > mostMembers {
		p.traits |= hasText
		p.names, p.members, p.positions = nil, nil, nil
	}
}

func (p *profile) items() *profile {
	if p.elem == nil {
		p.elem = p.child(schema.Of(schema.Auto))
	}
	return p.elem
}

func (p *profile) addNested(ctx *column.Context, v value.Value) {
	items := v.Items()
	switch {
	case p.rules.isFlat || p.depth >= mostDepth && !p.declared.Kind.IsNested():
		p.traits |= hasText
	case v.Kind == schema.Bag:
		p.traits |= hasList
		for _, tuple := range items {
			p.items().add(ctx, tuple)
		}
	case v.Kind == schema.Map:
		p.traits |= hasMap
		for i := 1; i < len(items); i += 2 {
			p.items().add(ctx, items[i])
		}
	default:
		p.traits |= hasStruct | hasTuple
		for i, item := range items {
			switch {
			case i >= len(p.declared.Fields):
				p.member(positionName(i)).add(ctx, item)
			case p.members[i].needsValues():
				p.members[i].add(ctx, item)
			}
		}
	}
}

func positionName(i int) string { return "$" + strconv.Itoa(i) }

func mergeAll(profiles, more []*profile) {
	for i, p := range profiles {
		p.mergeProfile(more[i])
	}
}

func (p *profile) mergeProfile(more *profile) {
	p.merge(more.scalars)
	if more.elem != nil {
		p.items().mergeProfile(more.elem)
	}
	for i, name := range more.names {
		p.member(name).mergeProfile(more.members[i])
	}
	p.limitMembers()
}

// settle returns the type of the field.
func (p *profile) settle() Type {
	kind, isFixed := declaredKind(p.declared.Kind)
	seen := p.traits & families
	switch {
	case isFixed && !p.needsValues():
		return Type{Kind: kind}
	case p.traits&hasNaN != 0 || p.traits&hasObject != 0 && p.traits&hasTuple != 0:
	case seen == 0 && p.declared.Kind.IsNumber():
		return decimalType(0, 0)
	case p.isText():
		return Type{Kind: String}
	case seen == hasList:
		return p.listType()
	case seen == hasMap:
		return Type{Kind: Map, Elem: new(p.items().settle())}
	case seen == hasStruct && len(p.members) > 0:
		return Type{Kind: Struct, Fields: fieldsOf(p.names, p.members)}
	}
	return p.narrowest()
}

// listType leaves out the tuples of a bag if they only wrap the items of a list.
func (p *profile) listType() Type {
	item := p.items().settle()
	isWrapper := item.Kind == Struct && len(item.Fields) == 1 && slices.Contains([]string{"$0", "element", "item"}, item.Fields[0].Name)
	if isWrapper && p.declared.Kind == schema.Bag && !p.rules.keepsTuples {
		return Type{Kind: List, Elem: &item.Fields[0].Type, unwrapsTuples: true}
	}
	return Type{Kind: List, Elem: &item}
}

func fieldsOf(names []string, profiles []*profile) []Field {
	fields := make([]Field, len(names))
	for i, name := range names {
		fields[i] = Field{name, profiles[i].settle()}
	}
	return fields
}

func checkNames(fields []Field, format string) error {
	for _, f := range fields {
		if !utf8.ValidString(f.Name) {
			return notUTF8("the name "+column.Excerpt(f.Name), format)
		}
		t := &f.Type
		for t.Elem != nil {
			t = t.Elem
		}
		if err := checkNames(t.Fields, format); err != nil {
			return err
		}
	}
	return nil
}
