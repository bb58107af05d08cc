package syntax

import "pigpipe/lib/lang/schema"

// maxChain bounds a run such as a+b+c, which is as deep a tree as it is long.
const maxChain = 100_000

// The functions that list[index] and x IN list are read as calls of.
const (
	SubscriptFunc  = "ITEM"
	MembershipFunc = "HAS_ITEM"
)

// ParseExpr reads one expression or condition.
func ParseExpr(text string, d Dialect) (Expr, error) { return parseAll(text, d, (*parser).expr) }

// ParseExprs reads a list of keys, which may hold * and ranges.
func ParseExprs(text string, d Dialect) ([]Expr, error) {
	return parseAll(text, d, func(p *parser) []Expr {
		start := p.pos()
		keys := list(p, (*parser).argument)
		if d == Command && len(keys) == 1 {
			return keysOf(keys[0], start)
		}
		return keys
	})
}

// ParseNamedKeys is ParseExprs where each key may be followed by AS and a name.
func ParseNamedKeys(text string, d Dialect) ([]*Item, error) {
	return parseAll(text, d, func(p *parser) []*Item {
		items := list(p, func(p *parser) *Item {
			item := &Item{Pos: p.pos(), X: p.argument()}
			if p.accept("AS") {
				item.As = schema.Schema{{Name: p.name("a name")}}
			}
			return item
		})
		only := items[0]
		if d == Command && len(items) == 1 && only.As == nil {
			items = nil
			for _, key := range keysOf(only.X, only.Pos) {
				items = append(items, &Item{Pos: key.Position(), X: key})
			}
		}
		return items
	})
}

// keysOf returns the keys that x stands for: (a, b) is two keys, not one tuple.
func keysOf(x Expr, start Pos) []Expr {
	if tuple, ok := x.(*Construct); ok && tuple.Kind == schema.Tuple && tuple.Pos == start && len(tuple.Items) > 0 {
		return tuple.Items
	}
	return []Expr{x}
}

// argument reads an expression, a * or a range.
func (p *parser) argument() Expr {
	pos := p.pos()
	if p.accept("*") {
		return &Star{pos}
	}
	var from Expr
	if p.atField() && p.peek().is("..") {
		from = p.field()
	}
	if !p.accept("..") {
		return p.expr()
	}
	r := &Range{Pos: pos, From: from}
	if from == nil || p.atField() && !p.token.endsRange() {
		r.To = p.field()
	}
	return r
}

// endsRange reports whether t is a keyword that may follow an open range, as in `a.. DESC`.
func (t token) endsRange() bool {
	return t.is("AS", "ASC", "DESC", "DENSE", "PARALLEL", "USING", "PARTITION", "INNER", "OUTER", "LEFT", "RIGHT", "FULL")
}

func (p *parser) expr() Expr {
	p.nest()
	defer p.unnest()
	x := p.logical(Or, "||", (*parser).conjunction)
	pos := p.pos()
	if !p.accept("?") {
		return x
	}
	then := p.expr()
	p.expect(":")
	return &Conditional{pos, x, then, p.expr()}
}

func (p *parser) conjunction() Expr { return p.logical(And, "&&", (*parser).negation) }

func (p *parser) logical(op Op, awkOperator string, term func(*parser) Expr) Expr {
	first := term(p)
	pos := p.pos()
	var rest []Expr
	for p.accept(string(op)) || p.accept(awkOperator) {
		rest = append(rest, term(p))
	}
	if rest == nil {
		return first
	}
	return &Logical{pos, op, append([]Expr{first}, rest...)}
}

func (p *parser) negation() Expr {
	pos := p.pos()
	if !p.accept("NOT") && !p.accept("!") {
		return p.comparison()
	}
	p.nest()
	defer p.unnest()
	return &Not{pos, p.negation()}
}

func (p *parser) comparison() Expr {
	x := p.sum()
	pos := p.pos()
	op := comparisonOp(p.token)
	if op != "" {
		p.advance()
		return &Binary{pos, op, x, p.sum()}
	}
	switch {
	case p.accept("IS"):
		negated := p.accept("NOT")
		p.expect("NULL")
		if negated {
			return &Not{pos, &IsNull{pos, x}}
		}
		return &IsNull{pos, x}
	case p.accept("~"):
		return &Binary{pos, Search, x, p.sum()}
	case p.accept("!~"):
		return &Not{pos, &Binary{pos, Search, x, p.sum()}}
	case p.token.is("NOT") && p.peek().is("IN", "MATCHES"):
		p.advance()
		return &Not{pos, p.membership(x)}
	}
	return p.membership(x)
}

// membership reads the IN or MATCHES that may follow x.
func (p *parser) membership(x Expr) Expr {
	pos := p.pos()
	if p.accept("MATCHES") {
		return &Binary{pos, Matches, x, p.sum()}
	}
	if !p.accept("IN") {
		return x
	}
	if !p.token.is("(") && p.token.startsOperand() {
		return &Call{pos, MembershipFunc, []Expr{p.sum(), x}}
	}
	p.expect("(")
	in := &In{pos, x, list(p, (*parser).expr)}
	p.expect(")")
	return in
}

func comparisonOp(t token) Op {
	switch {
	case t.is("==", "eq"):
		return Equal
	case t.is("!=", "neq"):
		return NotEqual
	case t.is("<", "lt"):
		return Less
	case t.is("<=", "lte"):
		return LessEqual
	case t.is(">", "gt"):
		return Greater
	case t.is(">=", "gte"):
		return GreaterEqual
	}
	return ""
}

func (p *parser) sum() Expr { return p.chain((*parser).product, "+", "-") }

func (p *parser) product() Expr { return p.chain((*parser).unary, "*", "/", "%") }

func (p *parser) chain(operand func(*parser) Expr, ops ...string) Expr {
	x := operand(p)
	for links := 0; p.token.is(ops...); links++ {
		if links == maxChain {
			p.fail("more than %d operators in a row", maxChain)
		}
		pos := p.pos()
		x = &Binary{pos, Op(p.advance().text), x, operand(p)}
	}
	return x
}

func (p *parser) unary() Expr {
	pos := p.pos()
	if p.token.is("-") && p.peek().kind == number {
		p.advance()
		return p.number(pos, "-")
	}
	if p.accept("-") {
		return &Negate{pos, p.nestedUnary()}
	}
	if t, ok := p.castType(); ok {
		return &Cast{pos, t, p.nestedUnary()}
	}
	return p.postfix(p.operand())
}

func (p *parser) nestedUnary() Expr {
	p.nest()
	defer p.unnest()
	return p.unary()
}

// castType reads (type) if an operand follows it: (long) alone is a field of that name.
func (p *parser) castType() (schema.Type, bool) {
	if !p.token.is("(") {
		return schema.Type{}, false
	}
	first := p.peek()
	_, named := kindOf(first)
	if !named && !first.is("[") {
		closer := p.after(first)
		if first.kind == word && closer.is(")") && p.after(closer).kind == dollar {
			p.advance()
			p.unknownType()
		}
		return schema.Type{}, false
	}
	trial := *p
	trial.advance()
	t := (&typeParser{parser: &trial, untyped: p.untyped(), bareTypes: true}).typ()
	trial.expect(")")
	if trial.err != nil && !first.is("[") && p.after(first).is("(", "{", "[") {
		*p = trial
		return t, true
	}
	if trial.err != nil || !trial.token.startsOperand() {
		return schema.Type{}, false
	}
	*p = trial
	return t, true
}

func (p *parser) untyped() schema.Kind {
	if p.dialect == Command {
		return schema.Auto
	}
	return schema.Bytearray
}

func (t token) startsOperand() bool {
	switch t.kind {
	case symbol:
		return t.is("(", "{", "[", "-", "$")
	case word:
		return !t.is("AND", "OR", "AS", "IS", "MATCHES")
	}
	return t.kind != endOfText
}

// postfix reads the projections, lookups and subscripts after x.
func (p *parser) postfix(x Expr) Expr {
	defer func(depth int) { p.depth = depth }(p.depth)
	for p.token.is(".", "#") || p.token.is("[") && p.token.offset == p.lastEnd {
		p.nest()
		pos := p.pos()
		switch {
		case p.accept("["):
			x = &Call{pos, SubscriptFunc, []Expr{x, p.expr()}}
			p.expect("]")
		case p.accept("#"):
			x = &Lookup{pos, x, p.mapKey()}
		case p.accept(".") && p.accept("("):
			x = &Project{pos, x, list(p, (*parser).field)}
			p.expect(")")
		default:
			x = &Project{pos, x, []Expr{p.field()}}
		}
	}
	return x
}

func (p *parser) mapKey() Expr {
	if !p.atString() && !p.token.is("NULL") && (p.token.kind != dollar || p.atField()) {
		p.expected("a key in quotes")
	}
	return p.operand()
}
