package load

import (
	"fmt"
	"time"

	"pigpipe/lib/base/option"
	"pigpipe/lib/io/format/jsonl"
	"pigpipe/lib/io/stream"
	"pigpipe/lib/lang/schema"
)

const escapeBackslash = "backslash"

// Options are what a user says about how to read one input.
type Options struct {
	Picks   string
	Skip    *int
	Pattern string
	// SkipLast is nil if a last row of totals is to be refused.
	SkipLast               *int
	Comment, Escape        string
	Rows, Sheet            string
	LogFormat, RecordStart string
	// RecordWait is nil for the usual wait.
	RecordWait *time.Duration
	// DecimalComma is nil if each file is to tell.
	DecimalComma *bool
}

// Declare binds the options.
func (o *Options) Declare(set *option.Set) {
	set.String(&o.Picks, "as", "pick and type fields by name, or by JSON path: `SCHEMA` is like 'req.path, ms:int'")
	set.String(&o.Rows, "rows", "the rows of a JSON document are the array at `PATH`, as in data.items")
	set.String(&o.Sheet, "sheet", "read the sheet of a workbook that has the `NAME` or the number, from 1")
	option.Optional(set.Int, &o.Skip, "skip", "drop the first `N` lines of each file")
	option.Optional(set.Int, &o.SkipLast, "skip-last", "drop the last `N` lines of each file; 0 reads a row of totals as data")
	set.String(&o.Comment, "comment", "drop the lines that start with `TEXT`, such as #")
	set.String(&o.Escape, "escape", "csv or tsv has escapes of `KIND` backslash, as from MySQL or PostgreSQL, or none")
	set.String(&o.Pattern, "pattern", "the fields are the named groups of `REGEX`, as in '(?P<user>\\w+)'")
	set.String(&o.LogFormat, "log-format", "the lines are as nginx's log_format or Apache's LogFormat `STRING` writes them")
	set.String(&o.RecordStart, "record-start", "a record runs from a line that matches `REGEX` to the next such line")
	option.Optional(set.Duration, &o.RecordWait, "record-wait", "a live input's last record ends after a silence of `TIME` (1s); 0 waits for the next")
	option.Optional(set.Bool, &o.DecimalComma, "decimal-comma", "read 1.234,5 as 1234.5; =false never does")
}

// Request is all that Open needs to know besides the files.
type Request struct {
	Options
	// Reader is the format that was asked for. With none, each file has that of ReaderByName, or else of its content.
	Reader       *Reader
	ReaderByName func(path string) *Reader
	// Candidates are the formats that content may show, the likeliest first.
	Candidates []*Reader

	// Schema renames and types the fields in order.
	Schema schema.Schema
	// Delimiter is 0 if each file is to tell.
	Delimiter byte
	// DelimiterLead is all but the last byte of a long delimiter.
	DelimiterLead string
	NoHeader      bool
	// SeeksNames says that the input is read in a format only because an expression has used a name.
	SeeksNames bool
	// KeepsRest lets JSON and logfmt have a rest field. Without one, a key that shows too late for a field is an error.
	KeepsRest bool
	// NamesAllKeys asks for a field for every key even so, which takes a first reading of the files.
	NamesAllKeys bool
	// Now is in milliseconds since 1970. It gives a year to the stamps that have none.
	Now int64
	// Memory returns the budget. It and TmpDir are for reading a workbook.
	Memory func() int
	TmpDir string
	// LookAhead returns the pool for a first reading of so many bytes.
	LookAhead func(size int64) *stream.Pool

	picks  schema.Schema
	commas decimalHistory
	rows   jsonl.Path
}

func (r *Request) check() (err error) {
	if (r.Reader == Regex) != (r.Pattern != "") {
		return usagef("the format regex and --pattern go together")
	}
	if r.LogFormat != "" && r.Reader != CustomLog {
		return usagef("--log-format says the format, and cannot go with another")
	}
	if r.RecordStart != "" && !r.Reader.HasFixedFields() {
		return usagef("--record-start goes alone, with --pattern or --log-format, or with a format such as syslog or combined")
	}
	if r.RecordWait != nil && r.RecordStart == "" {
		return usagef("--record-wait goes with --record-start")
	}
	if option.OrZero(r.Skip) < 0 {
		return usagef("--skip takes a number of lines, not %d", *r.Skip)
	}
	if option.OrZero(r.SkipLast) < 0 {
		return usagef("--skip-last takes a number of lines, not %d", *r.SkipLast)
	}
	if r.Escape != "" && r.Escape != escapeBackslash && r.Escape != "none" {
		return usagef("--escape takes backslash or none, not %s", r.Escape)
	}
	if r.Rows != "" && r.Reader != nil && r.Reader != JSON && r.Reader != JSONLines {
		return usagef("--rows is for JSON, and cannot go with another format")
	}
	if r.Sheet != "" && r.Reader != nil && r.Reader != XLSX {
		return usagef("--sheet is for xlsx, and cannot go with another format")
	}
	r.rows, err = parseRows(r.Rows)
	if err == nil && r.Picks != "" {
		r.picks, err = parsePicks(r.Picks)
	}
	return err
}

// declared returns the fields that the user has asked for, if any.
func (r *Request) declared() schema.Schema {
	if r.picks.Known() {
		return r.picks
	}
	return r.Schema
}

func usagef(format string, args ...any) error { return option.Error(fmt.Sprintf(format, args...)) }
