package command

import (
	"pigpipe/lib/base/option"
	"pigpipe/lib/io/format"
)

// The sections of help and of the manual. A command's own options are in the section "".
const (
	CommonSection = "common"
	FormatSection = "format"
	// ScriptSection has the options with which pig runs a script's statements.
	ScriptSection = "script"
)

// Options are those that every operator takes.
type Options struct {
	Input          option.PerInput[InputOptions]
	Header, Blanks bool

	Generate, Having, After string
	Typed, NoHeader         bool
	Write                   format.WriteOptions
	Output, Rejects         string
	Store, Into, Part       string
	StoreDir                string

	Params, Properties, Defines, Scalars, Registers []string
	Pig, Strict, Lenient                            bool
	Dates                                           string
	Now                                             int64

	Memory, Threads, TmpDir string
	Share                   int
	Profile, Line           string
	Help, Version           bool
}

// Declare binds the options, behind any that the command has declared itself.
func (o *Options) Declare(set *option.Set) {
	set.Section = CommonSection
	set.Bool(&o.Pig, "pig", "follow Apache Pig's rules for types, names and order, and write a typed stream").In(ScriptSection)
	o.Input.Declare(set, (*InputOptions).Declare)
	set.Bool(&o.Header, "header H", "each file's first line names the fields; write such a line too").After("schema")
	set.Bool(&o.Blanks, "blanks w", "split the input at runs of spaces and tabs, as awk does").After("delimiter")
	set.String(&o.Generate, "generate g", "turn each result row into `EXPRS`, or run a { block }")
	set.String(&o.Having, "having", "last keep only the result rows for which `COND` holds")
	set.Strings(&o.Params, "param p", "with `NAME=VALUE`, $NAME in an expression is VALUE, as data")
	set.Strings(&o.Registers, "register", "expressions may call the functions in `FILE`, which is Python, JavaScript, Groovy or a jar; with NS=FILE, those of a script as NS.name")
	set.Bool(&o.Typed, "typed", "write a typed stream, which carries names and types")
	set.String(&o.Dates, "dates", "in a date such as 3/4/2024, `ORDER` dmy has the day first, and mdy the month")
	set.String(&o.Rejects, "rejects", "keep each line that is left out or has a bad value in `FILE`, with its place and the reason")
	set.Bool(&o.Strict, "strict", "stop at whatever would be a warning")
	set.Bool(&o.Lenient, "lenient", "make null of a number in disguise, such as $5 or 1,200, and go on")
	set.String(&o.Memory, "memory", "spill to disk past `SIZE`, such as 512M (PIG_MEMORY; default 25%)").Env("PIG_MEMORY")
	set.String(&o.Threads, "threads", "work on `N` threads (PIG_THREADS; default: every core)").Env("PIG_THREADS")
	set.String(&o.TmpDir, "tmpdir", "spill into `DIR` (default TMPDIR)")
	set.Bool(&o.Help, "help h", "show this help")
	set.Bool(&o.Version, "version", "show the version")

	set.Section = FormatSection
	set.Bool(&o.NoHeader, "no-header", "tsv or csv has no line of names, in the input or the output")
	o.Write.Declare(set)
	set.String(&o.Output, "output o", "write to `PATH`, in the format that its name says, and replace it once all is written").After("to")

	set.Section = ScriptSection
	set.String(&o.Store, "store", "write the rows as `STORER` does, such as \"JsonStorage()\", or as dump").After("load")
	set.String(&o.Into, "into", "with --store, write a part file and any side files into `DIR`").After("store")
	o.Part = "part-m-00000"
	set.String(&o.Part, "part", "with --into, the part file's `NAME`").After("into")
	set.String(&o.StoreDir, "store-dir", "a Java storer takes a relative location against `DIR`").After("part")
	set.String(&o.After, "after", "run `STEPS` on the result, after --having")
	set.Strings(&o.Scalars, "scalar", "with `NAME=FILE`, NAME.field is a field of the one row of the typed stream in FILE")
	set.Strings(&o.Defines, "define", "with `NAME=FUNCTION`, NAME calls FUNCTION with its constructor's arguments")
	set.Strings(&o.Properties, "property", "set a property, as SET does: `KEY=VALUE`")
	set.Int64(&o.Now, "now", "CurrentTime() is this many `MILLISECONDS` after 1970")
	set.Int(&o.Share, "share", "`N` stages share the memory budget")
	set.String(&o.Profile, "profile", "at the end, write the counts of rows, the time and the memory to `FILE`")
	set.String(&o.Line, "line", "put `PLACE`, the statement's, into messages")
}

// InputOptions describe one input.
type InputOptions struct {
	Schema              *string
	Delimiter, Load     string
	RecordDelimiter     string
	LoadDir, LoadFields string
	Where, Map, Before  string
	Null                string
	Read                format.ReadOptions
}

// Declare binds the options.
func (o *InputOptions) Declare(set *option.Set) {
	option.Optional(set.String, &o.Schema, "schema s", "name and type the input's fields: `SCHEMA` is like 'a, b:int'")
	set.String(&o.Delimiter, "delimiter d F", "split the input at `TEXT`, not at tabs")
	set.String(&o.Where, "where", "first keep only the input rows for which `COND` holds")
	set.String(&o.Map, "map", "then turn each input row into `EXPRS`")

	set.Section = FormatSection
	o.Read.Declare(set)
	set.String(&o.Null, "null", "read a field as null if it is one of `TEXTS`, such as NA or '-,-999'")

	set.Section = ScriptSection
	set.String(&o.Load, "load", "the input is a Pig location (files, folders, globs) to read with `LOADER`, such as \"PigStorage(',')\"")
	set.String(&o.RecordDelimiter, "record-delimiter", "with --load, `TEXT` ends each record of PigStorage or TextLoader")
	set.String(&o.LoadDir, "load-dir", "a Java loader takes a relative location against `DIR`")
	set.String(&o.LoadFields, "load-fields", "a Java loader need give only the fields at `POSITIONS`, such as '0 2'")
	set.String(&o.Before, "before", "run `STEPS` on the input, after --map: 'FILTER cond; GENERATE items; { block }'")
}
