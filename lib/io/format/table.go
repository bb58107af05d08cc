// Package format is the one table of file formats, for commands and for scripts.
// The packages below it read and write the data.
package format

import (
	"slices"
	"strings"

	"pigpipe/lib/base/heavy"
	"pigpipe/lib/io/codec"
	"pigpipe/lib/io/files"
	"pigpipe/lib/io/format/dataset"
	"pigpipe/lib/io/format/load"
	"pigpipe/lib/io/format/store"
)

// Format is a row of the table. One with a name and neither Reader nor Writer is known only so that it is refused.
type Format struct {
	// Name is what --from and --to call the format. It is empty for one that only scripts have.
	Name       string
	Aliases    []string
	Extensions []string
	// Magic has the ways in which a file of the format starts, if there are such.
	Magic []string
	// A format that is read has Reader if it is text, and else Binary.
	Reader *load.Reader
	Binary *heavy.Part[dataset.Opener]
	Writer store.Format
	// Delimiters are those that a plain stream may have and be a file of this format, the usual one first.
	Delimiters string
	// TakesAnyKeys says that the writer knows rest fields. Any other gets rows of fixed fields.
	TakesAnyKeys bool
	// Refusal, if set, says why a file that has the Magic is not read.
	Refusal func(path string) string
	// Class is Pig's load or store function for the format.
	Class *Class
}

// formats are in the order in which help lists them, and in which a file's content is tried against them.
var formats = []Format{
	{Name: "tsv", Extensions: []string{".tsv", ".tab"}, Reader: load.TSV, Writer: store.TSV, Delimiters: "\t"},
	{Name: "csv", Extensions: []string{".csv"}, Reader: load.CSV, Writer: store.CSV, Delimiters: ",;|"},
	{Name: "jsonl", Aliases: []string{"ndjson"}, Extensions: []string{".jsonl", ".ndjson"}, Reader: load.JSONLines, Writer: store.JSONLines, TakesAnyKeys: true},
	{Name: "json", Extensions: []string{".json"}, Reader: load.JSON, Writer: store.JSON, TakesAnyKeys: true},
	{Name: "combined", Reader: load.Combined},
	{Name: "common", Reader: load.Common},
	{Name: "alb", Aliases: []string{"elb"}, Reader: load.ALB},
	{Name: "s3", Reader: load.S3},
	{Name: "w3c", Aliases: []string{"iis", "cloudfront"}, Reader: load.W3C},
	{Name: "cri", Reader: load.CRI},
	{Name: "syslog", Reader: load.Syslog},
	{Name: "logfmt", Extensions: []string{".logfmt"}, Reader: load.Logfmt},
	{Name: "regex", Reader: load.Regex},
	{Name: "lines", Reader: load.Lines},
	{Name: "parquet", Extensions: []string{".parquet", ".parq"}, Magic: []string{"PAR1\x15"}, Binary: ParquetReader, Writer: writeParquet, TakesAnyKeys: true},
	{Name: "avro", Extensions: []string{".avro"}, Magic: []string{"Obj\x01"}, Binary: AvroReader, Writer: store.Heavy(AvroWriter), TakesAnyKeys: true},
	{
		Name: "arrow", Aliases: []string{"feather"}, Extensions: []string{".arrow", ".feather"}, Magic: []string{"ARROW1\x00"},
		Binary: ArrowReader, Writer: store.Heavy(ArrowWriter), TakesAnyKeys: true,
	},
	{
		Name: "arrows", Extensions: []string{".arrows"}, Magic: []string{"\xff\xff\xff\xff"},
		Binary: ArrowReader, Writer: store.Heavy(ArrowStreamWriter), TakesAnyKeys: true,
	},
	{Name: "xlsx", Extensions: []string{".xlsx"}, Magic: []string{codec.ZipMagic}, Reader: load.XLSX, Writer: store.Heavy(XLSXWriter), TakesAnyKeys: true},
	{Name: "xlsm", Extensions: []string{".xlsm"}, Reader: load.XLSX},
	{Name: "markdown", Aliases: []string{"md"}, Extensions: []string{".md", ".markdown"}, Writer: store.Markdown},
	{Name: "dump", Writer: store.Dump},
	{Name: "table", Writer: store.Table},
	{Name: "vertical", Writer: store.Vertical},
	{Name: "bars", Writer: store.Bars},
	{Name: "plot", Writer: store.Heavy(TextPlot)},
	{Name: "svg", Extensions: []string{".svg"}, Writer: store.Heavy(SVGPlot)},
	{Name: "typed", Writer: store.Typed, TakesAnyKeys: true},

	{Name: "orc", Extensions: []string{".orc"}},
	{Name: "xls", Extensions: []string{".xls"}, Magic: []string{compoundMagic}, Refusal: compoundRefusal},
	{Name: "ods", Extensions: []string{".ods"}},
	{Name: "sqlite", Extensions: []string{".sqlite", ".sqlite3"}, Magic: []string{"SQLite format 3\x00"}},
	{Name: "html", Extensions: []string{".html", ".htm"}},
	{Name: "xml", Extensions: []string{".xml"}},
	{Name: "yaml", Extensions: []string{".yaml", ".yml"}},

	{Class: &pigStorage},
	{Class: &textLoader},
	{Class: &jsonLoader},
	{Class: &jsonStorage},
	{Class: &binStorage},
	{Class: &pigStorageSchema},
	{Class: &csvExcelStorage},
	{Class: &csvLoader},
	{Class: &multiStorage},
	{Class: &myRegExLoader},
	{Class: &xmlLoader},
	{Class: &commonLogLoader},
	{Class: &combinedLogLoader},
	{Class: &avroStorage},
	{Class: &piggybankAvroStorage},
	{Class: &parquetLoader},
	{Class: &parquetStorer},
	{Class: &pigload},
	{Class: &pigstore},
}

func find(matches func(*Format) bool) *Format {
	for i := range formats {
		if matches(&formats[i]) {
			return &formats[i]
		}
	}
	return nil
}

// Named returns the format of a name, in any letter case, or nil.
func Named(name string) *Format {
	name = strings.ToLower(name)
	return find(func(f *Format) bool { return name != "" && f.Name == name || slices.Contains(f.Aliases, name) })
}

// OfPath returns the format that a file's name says, also under compression, or nil.
func OfPath(path string) *Format {
	extension := strings.ToLower(files.Ext(codec.TrimExtension(path)))
	return find(func(f *Format) bool { return slices.Contains(f.Extensions, extension) })
}

func (f *Format) isReadable() bool { return f.Reader != nil || f.Binary != nil }
func (f *Format) isWritable() bool { return f.Writer != nil }

// names lists the formats that pass a test.
func names(test func(*Format) bool) (found []string) {
	for i := range formats {
		if test(&formats[i]) {
			found = append(found, formats[i].Name)
		}
	}
	return found
}
