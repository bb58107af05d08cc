package grunt

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/io/format"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// completeWord returns the words that may stand for the one before the cursor, and the line on both sides of it.
func (s *shell) completeWord(line string, cursor int) (head string, words []string, tail string) {
	runes := []rune(line)
	before, tail := string(runes[:cursor]), string(runes[cursor:])
	if strings.TrimSpace(before) == "" {
		return before, []string{"  "}, tail // a pasted script may be indented with tabs
	}
	word, candidates := complete(s.session, s.pending.String()+before)
	head, onThisLine := strings.CutSuffix(before, word)
	if !onThisLine {
		return before, nil, tail
	}
	candidates = slices.DeleteFunc(candidates, func(candidate string) bool { return !strings.HasPrefix(candidate, word) })
	slices.Sort(candidates)
	return head, slices.Compact(candidates), tail
}

// openString returns what follows the quote of a string that text leaves open.
func openString(text string) (content string, found bool) {
	for {
		start := strings.IndexAny(text, `'"`)
		if start < 0 {
			return "", false
		}
		size := ascii.QuotedSize(text[start:])
		if size == 0 {
			return text[start+1:], true
		}
		text = text[start+size:]
	}
}

// complete returns the unfinished word that text ends in, and what may stand in its place.
func complete(session Session, text string) (word string, candidates []string) {
	if path, inString := openString(text); inString {
		return paths(session, path)
	}
	word = text[len(strings.TrimRightFunc(text, inName)):]
	text = strings.TrimSuffix(text, word)
	if !strings.Contains(text, "{") {
		text = text[strings.LastIndexByte(text, ';')+1:]
	}
	earlier := strings.FieldsFunc(text, func(r rune) bool { return !inName(r) })
	if len(earlier) == 0 {
		starters := append(syntax.GruntCommands(), "STORE", "SPLIT", "DEFINE", "IMPORT", "ASSERT")
		return word, append(inCaseOf(word, starters), session.Aliases()...)
	}
	command := strings.ToLower(earlier[0])
	if !strings.Contains(text, "=") {
		switch command {
		case "dump", "describe", "explain", "illustrate", "d", "de", "e", "i":
			return word, session.Aliases()
		}
		if slices.Contains(syntax.GruntCommands(), command) {
			return paths(session, text[strings.LastIndexAny(text, " \t")+1:]+word)
		}
	}

	if strings.EqualFold(earlier[len(earlier)-1], "USING") {
		return word, format.ClassNames(command == "store")
	}
	for _, name := range earlier {
		if slices.Contains(session.Aliases(), name) {
			candidates = appendFields(candidates, session.Schema(name))
		}
	}
	if strings.HasSuffix(text, ".") {
		for _, function := range session.Functions() {
			if name, registered := strings.CutPrefix(function, earlier[len(earlier)-1]+"."); registered {
				candidates = append(candidates, name)
			}
		}
		return word, candidates
	}
	candidates = append(candidates, session.Aliases()...)
	// The user's own names come first: a keyword is offered only where none of those fits.
	if slices.ContainsFunc(candidates, func(name string) bool { return strings.HasPrefix(name, word) }) {
		return word, candidates
	}
	return word, append(inCaseOf(word, syntax.Keywords()), session.Functions()...)
}

func inName(r rune) bool { return r == '_' || r == ':' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// inCaseOf formats keywords in the letter case that word is typed in.
func inCaseOf(word string, keywords []string) []string {
	convert := strings.ToUpper
	if word == strings.ToLower(word) {
		convert = strings.ToLower
	}
	converted := make([]string, len(keywords))
	for i, keyword := range keywords {
		converted[i] = convert(keyword)
	}
	return converted
}

func appendFields(names []string, fields schema.Schema) []string {
	for _, field := range fields {
		if field.Name != "" {
			names = append(names, field.Name, schema.ShortName(field.Name))
		}
		names = appendFields(names, field.Fields)
	}
	return names
}

func paths(session Session, typed string) (word string, candidates []string) {
	folder, word := filepath.Split(typed)
	entries, _ := os.ReadDir(session.Resolve(filepath.Clean(folder))) // what can't be listed offers nothing
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		if word != "" || name[0] != '.' {
			candidates = append(candidates, name)
		}
	}
	return word, candidates
}
