package expr

import (
	"errors"
	"maps"
	"slices"

	"pigpipe/lib/engine/column"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// scope is where names are looked up: the rows of a step, or the items of a bag in a nested operator.
type scope struct {
	*checker
	schema schema.Schema
	// open allows positions past the schema, as a command does for the lines that it reads.
	open bool
	uses fieldSet

	// outer is the scope whose rows hold the bags, and captures says whether this one reads from it.
	outer    *scope
	captures bool
	// group is set when the rows are groups whose bags have not been built.
	group *splitter

	aliases map[string]alias
	// resolved has the parts of an expression that were checked ahead of the rest.
	resolved map[syntax.Expr]*term
	// shared are the terms that are computed once however often they are used.
	shared []*term
	eager  []eagerTerm
	// watches look at every row before the terms do.
	watches []func(ctx *column.Context, f *frame)

	crosses crosses
	windows []*Window
}

// eagerTerm is a shared term that is computed as its rows arrive, and not when it is first needed.
type eagerTerm struct {
	index       int
	onlyIfLarge bool
}

// alias is a name that a nested block defines.
type alias struct {
	term     *term
	volatile bool
}

func (c *checker) inputScope(in schema.Schema) *scope {
	return &scope{checker: c, schema: in, open: !c.rules.SchemaFixesWidth}
}

func (s *scope) itemScope(r *relation) *scope {
	return &scope{checker: s.checker, schema: r.schema, open: r.open, outer: s}
}

// value checks an expression whose value will be computed.
func (s *scope) value(x syntax.Expr) *term { return built(s.check(x)) }

// built makes a term usable as a value, which materializes a lazy bag.
func built(t *term) *term {
	if t.bag == nil {
		return t
	}
	t.bag.demand(everyField())
	whole := *t
	whole.bag = nil
	return &whole
}

// check checks an expression, and leaves a bag unbuilt where it can.
func (s *scope) check(x syntax.Expr) *term { return s.withSource(x, s.checkNode(x)) }

func (s *scope) checkNode(x syntax.Expr) *term {
	t := s.resolved[x]
	if t != nil {
		return t
	}
	key := s.group.repeatedKey(x)
	if key != nil {
		return key
	}
	s.refuseQuotedOperand(x)
	switch x := x.(type) {
	case *syntax.Literal:
		return s.literal(x)
	case *syntax.Name:
		return s.name(x)
	case *syntax.Index:
		if s.group != nil && !s.rules.GroupsAreBags && x.Index >= len(s.schema) {
			return s.fail(x, "there is no field $%d after grouping: write group for the key, or use $%[1]d in an aggregate, as in FIRST($%[1]d)", x.Index)
		}
		if isPastKeys(s.schema, x.Index) {
			return s.lateKey(&syntax.Name{Pos: x.Pos, Name: schema.Schema(nil).Label(x.Index)}, s.schema, s.field).named("")
		}
		return s.reference(x, s.position(x))
	case *syntax.Variable:
		return s.variable(x)
	case *syntax.Indirect:
		return s.indirect(x)
	case *syntax.Project:
		return s.project(x)
	case *syntax.Lookup:
		return s.lookup(x)
	case *syntax.Cast:
		return s.checkedCast(x, s.value(x.X), s.filled(x.Type))
	case *syntax.Negate:
		return s.negate(x)
	case *syntax.Binary:
		return s.binary(x)
	case *syntax.Not:
		return s.not(s.condition(x.X))
	case *syntax.Logical:
		return s.logical(x)
	case *syntax.IsNull:
		return s.isNull(x)
	case *syntax.In:
		return s.in(x)
	case *syntax.Conditional:
		return s.choose(x, []*term{s.condition(x.If)}, []*term{s.value(x.Then), s.value(x.Else)})
	case *syntax.Case:
		return s.caseOf(x)
	case *syntax.Call:
		return s.call(x)
	case *syntax.Construct:
		return s.construct(x)
	}
	return s.tupleOfFields(x)
}

func (s *scope) binary(x *syntax.Binary) *term {
	a := s.value(x.X)
	if word, ok := x.Y.(*syntax.Name); ok && !s.rules.NoTypoChecks && isEquality(x.Op) && word.Name != "NF" && !s.knows(word.Name) && !s.isOpen() {
		return s.fail(word, "%w; for text, write %q", &schema.UnknownNameError{Name: word.Name, Schema: s.schema}, word.Name)
	}
	b := s.value(x.Y)
	switch x.Op {
	case syntax.Add, syntax.Subtract, syntax.Multiply, syntax.Divide, syntax.Modulo:
		if t := s.timeArithmetic(x, a, b); t != nil {
			return t
		}
		return s.arithmetic(x, x.Op, a, b)
	case syntax.Matches, syntax.Search:
		return s.match(x, a, b)
	}
	return s.compare(x, x.Op, a, b)
}

// field returns the row's field at a position that is known to be allowed.
func (s *scope) field(i int) *term {
	s.uses.add(i)
	if s.group != nil {
		return s.group.field(i)
	}
	return plainField(i, fieldAt(s.schema, i, s.untyped))
}

func fieldAt(s schema.Schema, i int, untyped schema.Kind) schema.Field {
	if i < len(s) {
		return s[i]
	}
	return schema.Field{Type: schema.Of(untyped)}
}

func plainField(i int, field schema.Field) *term {
	return &term{
		Field: field, plain: true, position: i, declared: true,
		eval: func(ctx *column.Context, f *frame) *column.Column { return f.Column(ctx, i) },
	}
}

func (s *scope) reference(ref syntax.Expr, i int) *term {
	if s.outer == nil && s.env.OnResolve != nil && s.err == nil {
		s.env.OnResolve(ref, i)
	}
	return s.field(i)
}

// position returns the position that a name or a $n has among the scope's own fields.
func (s *scope) position(ref syntax.Expr) int { return s.positionIn(s.schema, s.open, ref) }

func (c *checker) positionIn(in schema.Schema, open bool, ref syntax.Expr) int {
	if index, ok := ref.(*syntax.Index); ok {
		if in.Known() && !open && index.Index >= len(in) {
			c.fail(ref, "there is no field $%d: the last is $%d, in %s", index.Index, len(in)-1, in)
			return 0
		}
		return index.Index
	}
	i, err := in.Find(ref.(*syntax.Name).Name, !c.rules.CaseSensitiveNames)
	if err != nil {
		c.fail(ref, "%w", err)
		return 0
	}
	return i
}

// has reports whether a name means something in this very scope, even if ambiguously.
func (s *scope) has(name string) bool {
	if _, ok := s.aliases[name]; ok {
		return true
	}
	_, err := s.schema.Find(name, !s.rules.CaseSensitiveNames)
	return !errors.As(err, new(*schema.UnknownNameError)) || s.group.key(name) != nil
}

// knows reports whether a name means something here or in an enclosing scope.
func (s *scope) knows(name string) bool {
	return s.has(name) || s.outer != nil && s.outer.knows(name)
}

func (s *scope) name(x *syntax.Name) *term {
	if found, ok := s.aliases[x.Name]; ok {
		if found.volatile {
			s.volatiles++
		}
		return found.term
	}
	i, err := s.schema.Find(x.Name, !s.rules.CaseSensitiveNames)
	var unknown *schema.UnknownNameError
	switch {
	case err == nil:
		return s.reference(x, i)
	case !errors.As(err, &unknown):
		key := s.joinKey(x)
		if key != nil {
			return key
		}
		key = s.earlierJoinKey(x, err)
		if key != nil {
			return key
		}
		return s.fail(x, "%w", err)
	case s.group.key(x.Name) != nil:
		return s.group.key(x.Name)
	case x.Name == "NF" && !s.rules.SchemaFixesWidth:
		return s.width()
	case s.outer != nil && s.outer.knows(x.Name):
		return s.capture(s.outer.value(x))
	case s.hyphenatedName(x) != "":
		return s.fail(x, "%w", hyphenError{unknown, s.hyphenatedName(x)})
	case s.schema.IsOpen():
		return s.lateKey(x, s.schema, s.field)
	case s.isOpen():
		return s.capture(s.outer.value(x))
	}
	return s.unknownName(x)
}

func (s *scope) unknownName(x *syntax.Name) *term {
	for _, f := range s.schema {
		if _, err := f.Fields.Find(x.Name, !s.rules.CaseSensitiveNames); err == nil && f.Kind == schema.Bag && f.Name != "" {
			advice := ", or use it in an aggregate"
			if s.rules.GroupsAreBags {
				advice = ""
			}
			return s.fail(x, "%s is a field of the bag %s: write %s.%s%s", x.Name, f.Name, f.Name, x.Name, advice)
		}
	}
	if s.env.Scalars != nil {
		if _, _, ok := s.env.Scalars(x.Name); ok {
			return s.fail(x, "%s is a relation and not a field: to use it as a scalar, name one of its fields, as in %s.$0", x.Name, x.Name)
		}
	}
	if !s.rules.NoTypoChecks && !s.schema.Known() && len(s.aliases) == 0 {
		return s.fail(x, "%w; -H takes names from the first line, and --typed on the command before passes its names on", &schema.UnknownNameError{Name: x.Name})
	}
	candidates := slices.Clone(s.schema)
	for _, name := range slices.Sorted(maps.Keys(s.aliases)) {
		candidates = append(candidates, schema.Field{Name: name})
	}
	return s.fail(x, "%w", &schema.UnknownNameError{Name: x.Name, Schema: candidates})
}

// capture makes a term of the outer scope usable for the items of its bags.
func (s *scope) capture(t *term) *term {
	if t.constant != nil {
		return t
	}
	s.captures = true
	if s.outer.crosses.readers > 0 {
		t = s.outer.beforePieces(t)
	}
	t = s.outer.oncePerLargeGroup(t)
	return &term{Field: t.Field, declared: t.declared, derived: t.derived, eval: func(ctx *column.Context, f *frame) *column.Column {
		return t.eval(ctx, f.outer).Gather(ctx, f.owners)
	}}
}

// share returns t as a term that is computed once for each row, however often it is used.
func (s *scope) share(t *term, volatile bool) *term {
	if t.constant != nil || t.plain {
		return t
	}
	i := len(s.shared)
	s.shared = append(s.shared, t)
	if volatile {
		s.eager = append(s.eager, eagerTerm{index: i})
	}
	return &term{Field: t.Field, declared: t.declared, derived: t.derived, numeric: t.numeric, eval: func(ctx *column.Context, f *frame) *column.Column {
		return f.shared.Column(ctx, i)
	}}
}

// onEveryRow returns what check gives. If that looks back at earlier rows, it is computed as the rows arrive,
// so that it sees each of them once, whichever of them need its value.
func (s *scope) onEveryRow(check func() *term) *term {
	before := s.lookBacks
	t := check()
	if s.lookBacks == before {
		return t
	}
	return s.share(t, true)
}

// sharedValue checks an expression that will be used several times.
func (s *scope) sharedValue(x syntax.Expr) *term {
	before := s.volatiles
	t := s.value(x)
	return s.share(t, s.volatiles > before)
}
