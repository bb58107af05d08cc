package syntax

import (
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/lang/schema"
)

func (p *parser) operand() Expr {
	pos := p.pos()
	t := p.token
	switch {
	case t.kind == number:
		return p.number(pos, "")
	case p.atString():
		return &Literal{pos, schema.Chararray, p.text("a string")}
	case t.is("NULL"):
		p.advance()
		return &Literal{pos, schema.Null, "null"}
	case t.is("TRUE", "FALSE"):
		return &Literal{pos, schema.Boolean, strings.ToLower(p.advance().text)}
	case t.is("CASE") && p.startsCase():
		return p.caseExpr()
	case t.is("("):
		return p.parenthesized()
	case t.is("{"):
		p.advance()
		items := listUntil(p, "}", (*parser).bagItem)
		return &Construct{pos, schema.Bag, items, all(items, isConstantTuple)}
	case t.is("["):
		return p.mapExpr()
	case t.kind == word && p.atCall():
		name := p.funcName()
		p.expect("(")
		if p.atDistinctArgument() {
			return p.countDistinct(pos, name)
		}
		return &Call{pos, name, listUntil(p, ")", (*parser).argument)}
	case p.atField() && t.startsOperand():
		return p.field()
	case p.dialect == Command && (t.kind == dollar || t.is("$")):
		return p.variable()
	}
	p.expected("an expression")
	return &Star{pos}
}

// atDistinctArgument tells the keyword in COUNT(DISTINCT x) from a field or a function of that name.
func (p *parser) atDistinctArgument() bool {
	next := p.peek()
	return p.token.is("DISTINCT") && next.startsOperand() && !next.is("-", "[", "IN", "NOT") && (p.dialect == Command || !next.is("("))
}

func (p *parser) countDistinct(pos Pos, name string) Expr {
	if !strings.EqualFold(name, "COUNT") {
		p.fail("only COUNT takes DISTINCT; for %s, drop the repeats first, with pigdistinct or a nested DISTINCT", name)
	}
	p.advance()
	args := listUntil(p, ")", (*parser).argument)
	if len(args) > 1 {
		args = []Expr{&Construct{Pos: pos, Kind: schema.Tuple, Items: args}}
	}
	return &Call{pos, "COUNT_DISTINCT", args}
}

func (p *parser) atField() bool {
	return p.token.isName() || p.token.kind == dollar && ascii.DigitsSize(p.token.text[1:]) > 0
}

// field reads a name or a position.
func (p *parser) field() Expr {
	pos := p.pos()
	if p.token.kind != dollar || !p.atField() {
		return &Name{pos, p.name("a field")}
	}
	index, err := strconv.ParseInt(p.advance().text[1:], 10, 32)
	if err != nil {
		p.failAt(pos.Offset, "no row has that many fields")
	}
	return &Index{pos, int(index)}
}

func (p *parser) variable() Expr {
	pos := p.pos()
	name := p.advance().text[1:]
	switch name {
	case "":
		p.expect("(")
		x := p.expr()
		p.expect(")")
		return &Indirect{pos, x}
	case "NF":
		return &Indirect{pos, &Name{pos, name}}
	default:
		return &Variable{pos, name}
	}
}

func (p *parser) number(pos Pos, sign string) Expr {
	text := p.advance().text
	digits := strings.TrimRight(text, "LlFfBbDdIi")
	literal := &Literal{pos, schema.Int, sign + digits}
	suffix := strings.ToUpper(text[len(digits):])
	switch {
	case suffix == "L":
		literal.Kind = schema.Long
	case suffix == "F":
		literal.Kind = schema.Float
	case suffix == "BI":
		literal.Kind = schema.BigInteger
	case suffix == "BD":
		literal.Kind = schema.BigDecimal
	case ascii.DigitsSize(digits) < len(digits):
		literal.Kind = schema.Double
	}
	if _, err := strconv.ParseInt(literal.Text, 10, 64); err != nil && literal.Kind == schema.Long {
		p.failAt(pos.Offset, "%s is too large for a long: write %sBI", literal.Text, literal.Text)
	}
	if _, err := strconv.ParseInt(literal.Text, 10, 32); err != nil && literal.Kind == schema.Int && p.dialect == Script {
		p.failAt(pos.Offset, "%s is too large for an int: write %sL", literal.Text, literal.Text)
	}
	return literal
}

// atCall reports whether a function's name and a parenthesis come next.
func (p *parser) atCall() bool {
	return p.token.startsOperand() && p.after(p.funcNameEnd()).is("(")
}

// funcNameEnd returns the last token of a name such as org.example.Outer$Inner.
func (p *parser) funcNameEnd() token {
	last := p.token
	for {
		next := p.after(last)
		switch {
		case next.is(".") && p.after(next).kind == word:
			last = p.after(next)
		case next.kind == dollar && next.offset == last.end:
			last = next
		default:
			return last
		}
	}
}

func (p *parser) funcName() string {
	if p.token.kind != word {
		p.expected("a function's name")
	}
	var name strings.Builder
	for end := p.funcNameEnd().end; p.err == nil && p.token.offset < end; {
		name.WriteString(p.advance().text)
	}
	return name.String()
}

// startsCase tells the keyword from a field that is named case.
func (p *parser) startsCase() bool {
	next := p.peek()
	return next.startsOperand() && (p.dialect == Script || !next.is("ASC", "DESC", "IN", "NOT", "-"))
}

func (p *parser) caseExpr() Expr {
	c := &Case{Pos: p.pos()}
	p.advance()
	// In CASE when WHEN ..., the first is a field.
	if !p.token.is("WHEN") || p.peek().is("WHEN") && p.after(p.peek()).startsOperand() {
		c.Subject = p.expr()
	}
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		when := p.expr()
		p.expect("THEN")
		c.Whens = append(c.Whens, When{when, p.expr()})
	}
	if p.accept("ELSE") {
		c.Else = p.expr()
	}
	p.expect("END")
	return c
}

// parenthesized reads (x), which is x, or a tuple. To Pig, one constant in parentheses is a tuple too.
func (p *parser) parenthesized() Expr {
	pos := p.pos()
	p.advance()
	items := listUntil(p, ")", (*parser).argument)
	constant := all(items, isConstant)
	if len(items) == 1 && !IsWildcard(items[0]) && (!constant || p.dialect == Command) {
		return items[0]
	}
	return &Construct{pos, schema.Tuple, items, constant}
}

// bagItem reads an item of {...}, where (1) is a tuple in both dialects.
func (p *parser) bagItem() Expr {
	pos, parenthesized := p.pos(), p.token.is("(")
	x := p.argument()
	if _, literal := x.(*Literal); parenthesized && literal && isConstant(x) {
		return &Construct{pos, schema.Tuple, []Expr{x}, true}
	}
	return x
}

func (p *parser) mapExpr() Expr {
	m := &Construct{Pos: p.pos(), Kind: schema.Map}
	p.advance()
	if !p.atString() || !p.peek().is("#") {
		m.Items = listUntil(p, "]", (*parser).argument)
		m.Constant = len(m.Items) == 0
		return m
	}
	for more := true; more; more = p.accept(",") {
		key := &Literal{p.pos(), schema.Chararray, p.text("a key")}
		p.expect("#")
		m.Items = append(m.Items, key, p.expr())
	}
	p.expect("]")
	m.Constant = all(m.Items, func(x Expr) bool {
		_, literal := x.(*Literal)
		return literal || isConstant(x)
	})
	return m
}

// IsWildcard reports whether x is a * or a range, which stand for any number of fields.
func IsWildcard(x Expr) bool {
	switch x.(type) {
	case *Star, *Range:
		return true
	}
	return false
}

// isConstant follows Pig's grammar, to which negative and big numbers are expressions.
func isConstant(x Expr) bool {
	switch x := x.(type) {
	case *Literal:
		return !x.Kind.IsNumber() || x.Kind < schema.BigInteger && x.Text[0] != '-'
	case *Construct:
		return x.Constant
	}
	return false
}

func isConstantTuple(x Expr) bool {
	tuple, ok := x.(*Construct)
	return ok && tuple.Kind == schema.Tuple && tuple.Constant
}

func all(items []Expr, holds func(Expr) bool) bool {
	return !slices.ContainsFunc(items, func(x Expr) bool { return !holds(x) })
}
