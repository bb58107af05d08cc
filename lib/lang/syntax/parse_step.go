package syntax

import "strings"

// ParseGenerate reads the items of a GENERATE, or a nested block in braces.
func ParseGenerate(text string, d Dialect) (*Generate, error) {
	return parseAll(text, d, func(p *parser) *Generate {
		first := p.peek()
		if p.token.is("{") && (first.is("GENERATE") || p.after(first).is("=")) {
			block := p.block()
			p.accept(";")
			return block
		}
		return p.items(p.pos())
	})
}

// ParseSteps reads a chain such as `FILTER cond; GENERATE items; { block }`, which may be empty.
func ParseSteps(text string, d Dialect) ([]Step, error) {
	return parseAll(text, d, func(p *parser) (steps []Step) {
		for p.token.kind != endOfText {
			pos := p.pos()
			if p.accept("FILTER") {
				steps = append(steps, &Filter{pos, p.expr()})
			} else {
				steps = append(steps, p.generate())
			}
			if !p.accept(";") && p.token.kind != endOfText && text[p.lastEnd-1] != '}' {
				p.expected(";")
			}
		}
		return steps
	})
}

// Assignment is NAME = EXPR. The name may be a position, which keeps its $.
type Assignment struct {
	Name string
	// Path is what follows the name, such as .mail or [0].
	Path string
	X    Expr
}

// ParseSet reads assignments with commas or semicolons between them.
func ParseSet(text string, d Dialect) ([]Assignment, error) {
	return parseAll(text, d, func(p *parser) (all []Assignment) {
		for more := true; more; more = p.accept(",") || p.accept(";") && p.token.kind != endOfText {
			all = append(all, p.fieldAssignment())
		}
		return all
	})
}

func (p *parser) fieldAssignment() (a Assignment) {
	if p.token.kind == dollar && p.atField() {
		a.Name = p.advance().text
	} else {
		a.Name = p.name("a field's name")
	}
	for p.err == nil && p.token.is(".", "[") {
		if p.accept(".") {
			a.Path += pathStep(p.name("a key"))
			continue
		}
		p.advance()
		index, ok := p.unary().(*Literal)
		if !ok {
			p.fail("--set takes only a constant in brackets")
			return a
		}
		a.Path += `["` + index.Text + `"]`
		p.expect("]")
	}
	p.expect("=")
	a.X = p.expr()
	return a
}

func pathStep(key string) string {
	if strings.ContainsAny(key, ".[") {
		return `["` + key + `"]`
	}
	return "." + key
}

// ParseSortKeys reads KEY [ASC | DESC], ...
func ParseSortKeys(text string, d Dialect) ([]SortKey, error) {
	return parseAll(text, d, (*parser).sortKeys)
}

// ParseCube reads CUBE(a, b), ROLLUP(c), ...
func ParseCube(text string, d Dialect) ([]Dimensions, error) {
	return parseAll(text, d, func(p *parser) []Dimensions { return list(p, (*parser).dimensions) })
}

// ParseFuncSpec reads a function's name and the arguments of its constructor.
func ParseFuncSpec(text string, d Dialect) (FuncSpec, error) {
	return parseAll(text, d, func(p *parser) FuncSpec { return *p.funcSpec() })
}

func (p *parser) funcSpec() *FuncSpec {
	spec := &FuncSpec{Pos: p.pos(), Name: p.funcName()}
	if p.accept("(") {
		spec.Args = listUntil(p, ")", func(p *parser) string { return p.multilineText("an argument") })
	}
	return spec
}

func (p *parser) dimensions() Dimensions {
	d := Dimensions{Pos: p.pos(), Rollup: p.accept("ROLLUP")}
	if !d.Rollup && !p.accept("CUBE") {
		p.expected("CUBE or ROLLUP")
	}
	p.expect("(")
	d.Keys = list(p, (*parser).argument)
	p.expect(")")
	return d
}

func (p *parser) sortKeys() []SortKey { return list(p, (*parser).sortKey) }

func (p *parser) sortKey() SortKey {
	// Pig also allows (key DESC).
	parenthesized := p.token.is("(") && p.after(p.peek()).is("ASC", "DESC") && p.after(p.after(p.peek())).is(")")
	if parenthesized {
		p.advance()
	}
	key := SortKey{X: p.argument()}
	key.Desc = !p.accept("ASC") && p.accept("DESC")
	if parenthesized {
		p.expect(")")
	}
	return key
}

// orderKeys reads what follows the input of an ORDER.
func (p *parser) orderKeys() []SortKey {
	p.expect("BY")
	keys := p.sortKeys()
	if p.token.is("USING") {
		p.fail("ORDER cannot use the Java comparator %s: order by a computed field instead", p.peek().text)
	}
	return keys
}

// generate reads GENERATE and its items, or a block.
func (p *parser) generate() *Generate {
	if p.token.is("{") {
		return p.block()
	}
	pos := p.pos()
	p.expect("GENERATE")
	return p.items(pos)
}

func (p *parser) items(pos Pos) *Generate { return &Generate{Pos: pos, Items: list(p, (*parser).item)} }

func (p *parser) item() *Item {
	item := &Item{Pos: p.pos(), Flatten: p.token.is("FLATTEN") && p.peek().is("(")}
	if item.Flatten {
		p.advance()
		p.advance()
		item.X = p.expr()
		p.expect(")")
	} else {
		item.X = p.argument()
	}
	item.As = p.asClause()
	return item
}

func (p *parser) block() *Generate {
	p.nest()
	defer p.unnest()
	pos := p.pos()
	p.advance()
	var block []*Nested
	for p.token.isName() && p.peek().is("=") {
		nested := &Nested{Pos: p.pos(), Alias: p.name("an alias")}
		p.advance()
		nested.Op = p.nestedOp()
		block = append(block, nested)
		p.expect(";")
		for p.token.is(";") {
			p.advance()
		}
	}
	p.expect("GENERATE")
	g := p.items(pos)
	g.Block = block
	p.accept(";")
	p.expect("}")
	return g
}

func (p *parser) nestedOp() NestedOp {
	pos := p.pos()
	next := p.peek()
	if !next.startsOperand() || next.is("-") {
		return p.expr()
	}
	switch {
	case p.accept("FILTER"):
		input := p.nestedInput()
		p.expect("BY")
		return &NestedFilter{pos, input, p.expr()}
	case p.accept("ORDER"):
		return &NestedOrder{pos, p.nestedInput(), p.orderKeys()}
	case p.accept("DISTINCT"):
		return &NestedDistinct{pos, p.nestedInput()}
	case p.accept("LIMIT"):
		// In LIMIT bag (n + 1), the parenthesis starts no call.
		return &NestedLimit{pos, p.postfix(p.field()), p.expr()}
	case p.accept("CROSS"):
		return &NestedCross{pos, list(p, (*parser).nestedInput)}
	case p.accept("FOREACH"):
		return &NestedForeach{pos, p.nestedInput(), p.generate()}
	}
	if p.token.kind == word && next.kind == word && !next.is("IN", "NOT") && comparisonOp(next) == "" && !p.token.is("NOT", "CASE") {
		p.expected("FILTER, ORDER, DISTINCT, LIMIT, CROSS, FOREACH or an expression")
	}
	return p.expr()
}

func (p *parser) nestedInput() Expr { return p.postfix(p.operand()) }
