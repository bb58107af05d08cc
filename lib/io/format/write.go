package format

import (
	"fmt"
	"strconv"
	"strings"

	"pigpipe/lib/base/option"
	"pigpipe/lib/io/codec"
)

// WriteOptions say how to write a command's output.
type WriteOptions struct {
	To        string
	Separator string
	Verbatim  bool
}

// Declare binds the options.
func (o *WriteOptions) Declare(set *option.Set) {
	set.String(&o.To, "to", "write `FORMAT`: "+WritableNames())
	set.String(&o.Separator, "separator", "put the character `C` between the fields of csv")
	set.Bool(&o.Verbatim, "verbatim", "in csv, put no ' before a text that a spreadsheet would run")
}

// WritableNames lists the formats that --to takes.
func WritableNames() string { return strings.Join(names((*Format).isWritable), ", ") }

// Format returns the format in which to write a file, or nil if neither the options nor the path, which may be empty, name one.
// It refuses to let a file hold another format or codec than its name says.
func (o *WriteOptions) Format(path string) (*Format, error) {
	if err := codec.CheckWritable(path); err != nil {
		return nil, option.Error(err.Error())
	}
	named := OfPath(path)
	if named != nil && !named.isWritable() {
		return nil, option.Error(fmt.Sprintf("cannot write %s: %s is not among the formats that are written: %s", path, named.Name, WritableNames()))
	}
	if o.To == "" {
		return named, nil
	}
	asked, err := namedFor("write", o.To, (*Format).isWritable)
	if err != nil {
		return nil, err
	}
	if asked.Name == "plot" && named != nil && named.Name == "svg" {
		return named, nil
	}
	separator, _ := ParseDelimiter(o.Separator) // a wrong one is reported when it is used
	isQuotedTSV := asked.Name == "csv" && separator == '\t' && named == Named("tsv")
	if named != nil && named != asked && !isQuotedTSV {
		return nil, option.Error(fmt.Sprintf("the name %s says %s, but the format asked for is %s; change one of them", path, named.Name, asked.Name))
	}
	return asked, nil
}

// ParseDelimiter reads the value of --delimiter or --separator.
func ParseDelimiter(text string) (byte, error) {
	if strings.EqualFold(text, "tab") {
		return '\t', nil
	}
	if len(text) == 1 && text != "\n" && text != "\r" {
		return text[0], nil
	}
	delimiter, err := Delimiter(text)
	if err != nil || delimiter == '\n' || delimiter == '\r' || text[0] != '\\' {
		return 0, option.Error(fmt.Sprintf(`the delimiter %q is not one ASCII character, \t or \xHH`, text))
	}
	return delimiter, nil
}

// ParseLongDelimiter is ParseDelimiter for an input, whose delimiter may have any length. It returns the last byte, and those before it.
func ParseLongDelimiter(text string) (lead string, last byte, err error) {
	last, err = ParseDelimiter(text)
	if err == nil {
		return "", last, nil
	}
	delimiter := text
	if strings.Contains(text, `\`) {
		delimiter, _ = strconv.Unquote(`"` + text + `"`) // which leaves nothing of a pattern such as \s+
	}
	if delimiter == "" || strings.ContainsAny(delimiter, "\r\n") {
		return "", 0, option.Error(fmt.Sprintf(`the delimiter %q is not plain text, with \t, \\ or \xHH as its only escapes; for a pattern use -w or STRSPLIT($LINE, pattern)`, text))
	}
	return delimiter[:len(delimiter)-1], delimiter[len(delimiter)-1], nil
}
