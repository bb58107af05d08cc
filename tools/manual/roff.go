package main

import (
	"fmt"
	"strings"

	"pigpipe/lib/command"
)

// lineWidth keeps the lines of a page as short as mandoc's style asks.
const lineWidth = 76

// roff builds a man page. Its methods take text that is escaped already.
type roff struct {
	strings.Builder
	// inSection says that the section has text, so that a paragraph needs a break before it.
	inSection bool
}

func newPage(name, section, summary string) *roff {
	page := &roff{}
	fmt.Fprintf(&page.Builder, ".\\\" Written by make generate.\n.TH %s %s %s \"pigpipe %s\"\n.nh\n.ad l\n", strings.ToUpper(name), section, command.ReleaseDate, command.Version)
	page.heading("NAME")
	page.paragraph(name + ` \- ` + escape(summary))
	return page
}

func (r *roff) heading(title string) {
	r.WriteString(".SH " + escape(strings.ToUpper(title)) + "\n")
	r.inSection = false
}

func (r *roff) startParagraph() {
	if r.inSection {
		r.WriteString(".PP\n")
	}
	r.inSection = true
}

func (r *roff) paragraph(text string) {
	r.startParagraph()
	r.fill(text)
}

// item writes an indented paragraph under a tag.
func (r *roff) item(tag string, lines ...string) {
	r.WriteString(".TP\n")
	// A tag must stay on one line, and mandoc lets a line be long if it starts with an escape.
	if len(tag) > lineWidth && tag[0] != '\\' {
		tag = `\&` + tag
	}
	r.line(tag)
	for i, text := range lines {
		if i > 0 {
			r.WriteString(".br\n")
		}
		r.fill(text)
	}
	r.inSection = true
}

func (r *roff) bullet(text string) {
	r.WriteString(".IP \\(bu 2\n")
	r.fill(text)
	r.inSection = true
}

// example takes text that is not escaped, and sets it as it stands.
func (r *roff) example(text string) {
	r.startParagraph()
	r.WriteString(".RS 4\n.nf\n")
	for line := range strings.Lines(text) {
		r.line(escape(strings.TrimRight(line, " \t\n")))
	}
	r.WriteString(".fi\n.RE\n")
}

// fill writes running text in lines of up to lineWidth.
func (r *roff) fill(text string) {
	line := ""
	for _, word := range strings.Fields(text) {
		if line != "" && len(line)+len(word) >= lineWidth {
			r.line(line)
			line = ""
		}
		line = strings.TrimPrefix(line+" "+word, " ")
	}
	r.line(line)
}

func (r *roff) line(text string) {
	if text == "" || text[0] == '.' {
		r.WriteString(`\&`)
	}
	r.WriteString(text + "\n")
}

// escape formats text so that it is shown as it is, and can be pasted into a shell.
func escape(text string) string {
	var out strings.Builder
	for _, c := range text {
		switch i := strings.IndexRune("\\-'`^~", c); {
		case i >= 0:
			out.WriteString([]string{`\e`, `\-`, `\(aq`, `\(ga`, `\(ha`, `\(ti`}[i])
		case c > '~':
			fmt.Fprintf(&out, `\[u%04X]`, c)
		default:
			out.WriteRune(c)
		}
	}
	return out.String()
}

// bold lets a line break inside a word that is too long for one, such as a URL.
func bold(text string) string {
	const longestWord = 50
	words := strings.Split(escape(text), " ")
	for i, word := range words {
		if len(word) > longestWord {
			words[i] = strings.NewReplacer("/", `/\:`, "?", `?\:`).Replace(word)
		}
	}
	return `\fB` + strings.Join(words, " ") + `\fR`
}
