package syntax

import (
	"slices"
	"strings"

	"pigpipe/lib/base/secret"
	"pigpipe/lib/lang/schema"
)

// maxDepth bounds nesting, and with it the recursion of everything that walks the tree.
const maxDepth = 1000

// parser descends through the grammar with one token in hand. After its first
// error that token is the end of the text, so every rule returns without checking.
type parser struct {
	source  *Source
	dialect Dialect
	token   token
	// lastEnd is where the previous token ended.
	lastEnd int
	depth   int
	// tried lists the keywords that would have fitted in place of the token.
	tried []string
	// afterBlock says that the statement so far ends in a block, and so needs no semicolon.
	afterBlock bool
	// parallel is the latest PARALLEL of the statement.
	parallel int
	err      *Error
}

func newParser(source *Source, offset int, dialect Dialect) *parser {
	p := &parser{source: source, dialect: dialect, token: token{end: offset}}
	p.advance()
	return p
}

// parseAll reads the whole of text by one rule.
func parseAll[T any](text string, dialect Dialect, rule func(*parser) T) (T, error) {
	p := newParser(&Source{Text: text}, 0, dialect)
	result := rule(p)
	if p.token.kind != endOfText {
		p.expected("an operator or the end")
	}
	if p.err != nil {
		var none T
		return none, p.err
	}
	return result, nil
}

// advance returns the token in hand and takes the next.
func (p *parser) advance() token {
	t := p.token
	if p.err != nil {
		return t
	}
	p.lastEnd, p.token, p.tried = t.end, p.after(t), p.tried[:0]
	if p.token.kind == unclosed {
		what := "quotation"
		if p.token.text[0] == '/' {
			what = "comment"
		}
		p.fail("this %s is never closed", what)
		p.err.Incomplete = true
	}
	return t
}

func (p *parser) after(t token) token { return scan(p.source.Text, t.end) }

func (p *parser) peek() token { return p.after(p.token) }

func (p *parser) pos() Pos { return Pos{p.source, p.token.offset} }

// is reports whether the token is one of the given symbols or keywords.
func (t token) is(texts ...string) bool {
	if t.kind != symbol && t.kind != word {
		return false
	}
	return slices.ContainsFunc(texts, func(text string) bool {
		return len(text) == len(t.text) && strings.EqualFold(text, t.text)
	})
}

func (t token) isName() bool { return t.kind == word || t.kind == backquoted }

// accept takes the token if it is the given symbol or keyword.
func (p *parser) accept(text string) bool {
	if p.token.is(text) {
		p.advance()
		return true
	}
	if p.token.kind == word && text[0] >= 'A' && text[0] <= 'Z' {
		p.tried = append(p.tried, text)
	}
	return false
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(text)
	}
}

// list reads one or more items with commas between them.
func list[T any](p *parser, item func(*parser) T) []T {
	items := []T{item(p)}
	for p.accept(",") {
		items = append(items, item(p))
	}
	return items
}

// listUntil reads a list that may be empty, and the symbol that closes it.
func listUntil[T any](p *parser, closer string, item func(*parser) T) []T {
	if p.accept(closer) {
		return nil
	}
	items := list(p, item)
	if !p.accept(closer) {
		p.expected("a comma or " + closer)
	}
	return items
}

// nest goes one level down, until unnest.
func (p *parser) nest() {
	p.depth++
	if p.depth > maxDepth+1 {
		p.fail("nesting deeper than %d levels", maxDepth)
	}
}

func (p *parser) unnest() { p.depth-- }

func (p *parser) fail(format string, args ...any) { p.failAt(p.token.offset, format, args...) }

func (p *parser) failAt(offset int, format string, args ...any) {
	if p.err == nil {
		p.err = Errorf(Pos{p.source, offset}, format, args...)
		p.token = token{offset: len(p.source.Text), end: len(p.source.Text)}
	}
}

// expected fails because the token in hand is not what the grammar allows.
func (p *parser) expected(what string) {
	switch {
	case p.err != nil:
	case p.token.kind == endOfText:
		p.failAt(p.lastEnd, "expected %s, found the end", what)
		p.err.Incomplete = true
	default:
		found, _, _ := strings.Cut(p.token.text, "\n")
		p.fail("expected %s, found %.60s%s", what, secret.Redact(found), p.hint())
	}
}

func (p *parser) hint() string {
	t := p.token
	switch {
	case t.is("="):
		return "; equality is =="
	case t.is("<>"):
		return "; inequality is !="
	}
	nearest := schema.Nearest(t.text, p.tried)
	if nearest != "" && hasPrefixFold(t.text, nearest[:1]) && len(t.text) <= len(nearest)+2 {
		return "; the nearest keyword is " + nearest
	}
	return ""
}

// name reads an identifier or a backquoted name. Any keyword will do.
func (p *parser) name(what string) string {
	switch p.token.kind {
	case word:
		return p.advance().text
	case backquoted:
		return p.unquote(p.advance())
	}
	p.expected(what)
	return ""
}

func (p *parser) atString() bool { return p.token.kind == quoted }

// text reads a string, which in a script must end on the line where it starts.
func (p *parser) text(what string) string {
	if p.dialect == Script && p.atString() && strings.ContainsAny(p.token.text, "\r\n") {
		p.fail("this quotation is not closed on its line")
	}
	return p.multilineText(what)
}

func (p *parser) multilineText(what string) string {
	if !p.atString() {
		p.expected(what + " in quotes")
		return ""
	}
	return p.unquote(p.advance())
}
