package main

import (
	"path"
	"strings"

	"github.com/russross/blackfriday/v2"

	"pigpipe/lib/command"
)

func commandPage(c program) string {
	page := newPage(c.Name, "1", c.Summary)
	page.heading("SYNOPSIS")
	page.paragraph(bold(c.Name) + " [OPTION...] " + escape(c.Usage))
	page.heading("DESCRIPTION")
	for text := range strings.SplitSeq(c.Description+"\n\n"+command.FieldNote, "\n\n") {
		page.paragraph(escape(text))
	}
	page.heading("EXAMPLES")
	for _, example := range c.Examples {
		page.example("# " + example.Comment + "\n" + example.Command)
	}
	page.options("OPTIONS", entriesOf(c.options, ""))
	page.options("COMMON OPTIONS", entriesOf(c.options, command.CommonSection))
	page.options("FORMATS", entriesOf(c.options, command.FormatSection))
	page.options("OPTIONS FOR THE SCRIPTS THAT PIG WRITES", entriesOf(c.options, command.ScriptSection))
	page.heading("EXIT STATUS")
	page.item("0", "Success, also with no rows, or when the reader closes the pipe early.")
	page.item("1", "A failure while running.")
	page.item("2", "A wrong call or expression.")
	page.seeAlso(c.Name)
	return page.String()
}

func (r *roff) options(title string, entries []entry) {
	for i, o := range entries {
		if i == 0 {
			r.heading(title)
		}
		r.item(bold(o.synopsis), escape(o.meaning))
	}
}

func (r *roff) seeAlso(self string) {
	var pages []string
	if self != "pig" {
		pages = append(pages, bold("pig")+"(1)")
	}
	for _, t := range topics {
		if t.name != self {
			pages = append(pages, bold(t.name)+"(7)")
		}
	}
	r.heading("SEE ALSO")
	r.paragraph(strings.Join(pages, ", "))
}

// topic is a man page that is made from a page of docs/.
type topic struct{ name, summary, source string }

var topics = []topic{
	{"pigpipe", "Pig Latin's operators as Unix filters", "docs/commands.md"},
	{"pigpipe-expressions", "fields, types and operators in the commands", "docs/expressions.md"},
	{"pigpipe-formats", "the files that pigload reads and pigstore writes", "docs/formats.md"},
	{"pigpipe-functions", "the functions of commands and scripts", "docs/functions.md"},
	{"pigpipe-logs", "access logs, syslog, and records of several lines", "docs/logs.md"},
	{"pigpipe-remote", "files in S3 and on the web", "docs/remote.md"},
	{"pigpipe-stream", "how rows pass from command to command", "docs/stream-format.md"},
	{"pigpipe-times", "dates, times, patterns and zones in the commands", "docs/times.md"},
}

func (t topic) page(markdown string) string {
	page := newPage(t.name, "7", t.summary)
	page.heading("DESCRIPTION")
	parser := blackfriday.New(blackfriday.WithExtensions(blackfriday.Tables | blackfriday.FencedCode | blackfriday.NoIntraEmphasis))
	for _, block := range children(parser.Parse([]byte(markdown))) {
		switch block.Type {
		case blackfriday.Heading:
			if block.Level > 1 {
				page.heading(string(block.FirstChild.Literal))
			}
		case blackfriday.Paragraph:
			page.paragraph(inline(block))
		case blackfriday.CodeBlock:
			page.example(string(block.Literal))
		case blackfriday.List:
			for _, item := range children(block) {
				page.bullet(inline(item))
			}
		case blackfriday.Table:
			page.tableRows(block)
		}
	}
	page.seeAlso(t.name)
	return page.String()
}

// tableRows sets a table as a list, which fits any terminal. The cells after the second keep their headings.
func (r *roff) tableRows(table *blackfriday.Node) {
	headings := children(table.FirstChild.FirstChild)
	for _, row := range children(table.LastChild) {
		var lines []string
		for i, cell := range children(row)[1:] {
			if text := inline(cell); text != "" && (i > 0 || len(headings) > 3) {
				lines = append(lines, inline(headings[i+1])+": "+text)
			} else if text != "" {
				lines = append(lines, text)
			}
		}
		r.item(inline(row.FirstChild), lines...)
	}
}

func children(parent *blackfriday.Node) (nodes []*blackfriday.Node) {
	for node := parent.FirstChild; node != nil; node = node.Next {
		nodes = append(nodes, node)
	}
	return nodes
}

// inline returns the running text of a node as roff.
func inline(node *blackfriday.Node) string {
	if node.Type == blackfriday.Code {
		// In a table, Markdown needs a backslash before a bar even in code.
		return bold(strings.ReplaceAll(string(node.Literal), `\|`, "|"))
	}
	text := escape(strings.ReplaceAll(string(node.Literal), `\$`, "$"))
	for _, child := range children(node) {
		text += inline(child)
	}
	if node.Type == blackfriday.Emph || node.Type == blackfriday.Strong {
		return `\fI` + text + `\fR`
	}
	target, _, _ := strings.Cut(string(node.Destination), "#")
	for _, t := range topics {
		if target == path.Base(t.source) {
			return text + " (see " + bold(t.name) + "(7))"
		}
	}
	return text
}
