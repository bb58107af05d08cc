package main

import (
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

//go:embed workloads.toml
var workloadList string

// A workload is one job, written for each tool. The top of workloads.toml explains the fields.
type workload struct {
	Name     string
	Ordered  bool
	Small    bool
	OneLiner string `toml:"one-liner"`
	Script   string
	DuckDB   string
	Polars   string
	Shell    map[string]string
}

// A contender is one tool's way to do a workload.
type contender struct {
	tool    string
	command string // for bash, in the data folder; it writes to standard output, or to files named part-* under outputDir
}

const (
	oneLiner  = "one-liner"
	script    = "script"
	apachePig = "Apache Pig"
	outputDir = "output"
)

// isPeer tells the tools that ratios are taken against.
func isPeer(tool string) bool { return tool != oneLiner && tool != script && tool != apachePig }

// chooseWorkloads gives the workloads with these names, or all of them.
func chooseWorkloads(names []string) ([]workload, error) {
	var list struct{ Workload []workload }
	parsed, err := toml.Decode(workloadList, &list)
	if err != nil {
		return nil, err
	}
	if unknown := parsed.Undecoded(); len(unknown) > 0 {
		return nil, fmt.Errorf("workloads.toml has the unknown key %s", unknown[0])
	}
	if len(names) == 0 {
		return list.Workload, nil
	}
	var chosen []workload
	for _, name := range names {
		i := slices.IndexFunc(list.Workload, func(w workload) bool { return w.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("workloads.toml has no workload named %q", name)
		}
		chosen = append(chosen, list.Workload[i])
	}
	return chosen, nil
}

// contenders lists the peers and then our own forms. pigCommand starts Apache Pig, or is empty.
func (w workload) contenders(python, pigCommand string) []contender {
	var all []contender
	if w.DuckDB != "" {
		all = append(all, contender{"DuckDB", "duckdb -c " + quote(w.sql())})
	}
	if w.Polars != "" {
		all = append(all, contender{"Polars", python + " -c " + quote(w.python())})
	}
	for _, tool := range slices.Sorted(maps.Keys(w.Shell)) {
		all = append(all, contender{tool, w.Shell[tool]})
	}
	if w.OneLiner != "" {
		all = append(all, contender{oneLiner, w.OneLiner})
	}
	if w.Script != "" {
		all = append(all, contender{script, "pig -e " + quote(w.pigLatin())})
		if pigCommand != "" {
			all = append(all, contender{apachePig, pigCommand + " -e " + quote(w.pigLatin())})
		}
	}
	return all
}

func (w workload) pigLatin() string {
	var text strings.Builder
	for _, t := range tablesIn(w.Script) {
		put(&text, "%s = LOAD '%s' AS (%s);\n", t.stem(), t.name, t.schema)
	}
	return text.String() + w.Script + "\nSTORE result INTO '" + outputDir + "/stored';"
}

func (w workload) sql() string {
	var text strings.Builder
	put(&text, "SET preserve_insertion_order = %t;\n", w.Ordered)
	for _, t := range tablesIn(w.DuckDB) {
		put(&text, "CREATE VIEW %s AS FROM read_csv('%s', delim = '\t', quote = '', header = false, auto_detect = false, columns = {%s});\n",
			t.stem(), t.name, t.columns(w.DuckDB, "'VARCHAR'", map[string]string{"int": "'INTEGER'", "long": "'BIGINT'", "double": "'DOUBLE'"}))
	}
	settings := strings.LastIndex(w.DuckDB, ";") + 1
	put(&text, "%s COPY (%s) TO '%s/part-0' (FORMAT csv, DELIMITER '\t', HEADER false, QUOTE '');", w.DuckDB[:settings], w.DuckDB[settings:], outputDir)
	return text.String()
}

func (w workload) python() string {
	var text strings.Builder
	put(&text, "import polars as pl\ncol = pl.col\n")
	for _, t := range tablesIn(w.Polars) {
		put(&text, "%s = pl.scan_csv('%s', separator='\\t', quote_char=None, has_header=False, schema={%s})\n",
			t.stem(), t.name, t.columns(w.Polars, "pl.String", map[string]string{"int": "pl.Int32", "long": "pl.Int64", "double": "pl.Float64"}))
	}
	put(&text, "(%s).sink_csv('%s/part-0', separator='\\t', quote_style='never', include_header=False, maintain_order=%s)",
		w.Polars, outputDir, map[bool]string{true: "True", false: "False"}[w.Ordered])
	return text.String()
}

// tablesIn finds the tables that a query names.
func tablesIn(query string) []dataFile {
	return slices.DeleteFunc(dataFiles(0), func(d dataFile) bool { return d.schema == "" || !mentions(query, d.stem()) })
}

func (d dataFile) stem() string {
	stem, _, _ := strings.Cut(d.name, ".")
	return stem
}

// columns spells a table's schema for a peer. A column that the query does not name stays text,
// so that the peer never pays to convert a number that it only passes on.
func (d dataFile) columns(query, text string, numbers map[string]string) string {
	var columns []string
	for field := range strings.SplitSeq(d.schema, ", ") {
		name, pigType, _ := strings.Cut(field, ":")
		peerType, isNumber := numbers[pigType]
		if !isNumber || !mentions(query, name) {
			peerType = text
		}
		columns = append(columns, "'"+name+"': "+peerType)
	}
	return strings.Join(columns, ", ")
}

func mentions(query, name string) bool {
	return regexp.MustCompile(`\b` + name + `\b`).MatchString(query)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'" }
