package syntax

// TokenKind says what a Token is.
type TokenKind uint8

const (
	// OtherToken is a number, a string, a $position or a symbol.
	OtherToken TokenKind = iota
	// WordToken is a keyword, or identifiers joined by "::".
	WordToken
)

// Token is a piece of a script, as it was written.
type Token struct {
	Kind   TokenKind
	Text   string
	Offset int
}

// Tokens cuts a script into tokens, leaving out white space and comments.
func Tokens(source *Source) ([]Token, error) {
	var tokens []Token
	p := newParser(source, 0, Script)
	for p.token.kind != endOfText {
		t, kind := p.advance(), OtherToken
		if t.kind == word {
			kind = WordToken
		}
		tokens = append(tokens, Token{kind, t.text, t.offset})
	}
	if p.err != nil {
		return nil, p.err
	}
	return tokens, nil
}

// Keywords lists the keywords of Pig Latin, less the names of types.
func Keywords() []string {
	return append(operatorKeywords(),
		"ALL", "AND", "AS", "ASC", "ASSERT", "BY", "CACHE", "CASE", "DEFINE", "DENSE", "DESC", "ELSE", "END", "FALSE",
		"FLATTEN", "FULL", "GENERATE", "IF", "IMPORT", "IN", "INNER", "INPUT", "INTO", "IS", "LEFT", "MATCHES", "NOT",
		"NULL", "ONSCHEMA", "OR", "OTHERWISE", "OUTER", "OUTPUT", "PARALLEL", "RETURNS", "RIGHT", "ROLLUP", "SHIP",
		"SPLIT", "STDERR", "STDIN", "STDOUT", "STORE", "THEN", "THROUGH", "TRUE", "USING", "VOID", "WHEN")
}

// GruntCommands lists the commands that end with their line.
func GruntCommands() []string {
	return []string{
		"aliases", "cat", "cd", "clear", "copyFromLocal", "copyToLocal", "cp", "describe", "dump", "exec", "explain", "fs",
		"help", "history", "illustrate", "kill", "ls", "mkdir", "mv", "pwd", "quit", "register", "rm", "rmf", "run", "set",
		"sh", "sql",
	}
}
