package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

var (
	//go:embed shop.toml
	shopWorkloads string
	//go:embed analysis.toml
	analysisWorkloads string
	//go:embed tpch.toml
	tpchWorkloads string
	//go:embed peer.py
	peerProgram []byte
)

// A workload is one job, written for each tool. The top of shop.toml explains the fields.
type workload struct {
	Name        string
	Ordered     bool
	Small       bool
	Approximate bool
	OneLiner    string `toml:"one-liner"`
	LongForm    string `toml:"long-form"`
	Script      string
	SQL         string
	DuckDB      string
	DataFusion  string
	ClickHouse  string
	Polars      string
	Without     []string
	Shell       map[string]string

	suite  string
	tables []dataFile
}

// A contender is one tool's way to do a workload.
type contender struct {
	tool    string
	command string // for bash, in the data folder; it writes to standard output, or to files named part-* under outputDir
	bin     string // for our own forms, the folder of the build
	inside  bool   // it times itself, and writes the result to timingFile
}

const (
	shopSuite = "shop"
	tpchSuite = "tpch"

	oneLiner  = "one-liner"
	script    = "script"
	apachePig = "Apache Pig"
	oldBuild  = "old " // comes before the name of a form that the build of -against runs

	outputDir  = "output"
	timingFile = outputDir + "/timing"
	peerFile   = "peer.py"
)

var forms = []string{oneLiner, script}

// isPeer tells the tools that ratios are taken against.
func isPeer(tool string) bool {
	return !slices.Contains(forms, strings.TrimPrefix(tool, oldBuild)) && tool != apachePig
}

// chooseWorkloads gives the workloads with these names, or all those of the chosen suites.
func (o options) chooseWorkloads(names []string) ([]workload, error) {
	shop, err := readSuite(shopSuite, shopWorkloads+analysisWorkloads, dataFiles(0))
	if err != nil {
		return nil, err
	}
	// The specification makes query 11's threshold depend on the scale.
	queries := strings.ReplaceAll(tpchWorkloads, "$FRACTION", fmt.Sprintf("%.12f", 0.0001/o.scale))
	tpch, err := readSuite(tpchSuite, queries, tpchTables(o.scale))
	if err != nil {
		return nil, err
	}
	all := slices.DeleteFunc(slices.Concat(shop, tpch), func(w workload) bool { return o.suite != "" && w.suite != o.suite })
	if len(all) == 0 {
		return nil, fmt.Errorf("-suite must be %s or %s", shopSuite, tpchSuite)
	}
	if len(names) == 0 {
		return all, nil
	}
	var chosen []workload
	for _, name := range names {
		i := slices.IndexFunc(all, func(w workload) bool { return w.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("no workload is named %q", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func readSuite(suite, text string, tables []dataFile) ([]workload, error) {
	var list struct{ Workload []workload }
	parsed, err := toml.Decode(text, &list)
	if err != nil {
		return nil, fmt.Errorf("%s.toml: %w", suite, err)
	}
	if unknown := parsed.Undecoded(); len(unknown) > 0 {
		return nil, fmt.Errorf("%s.toml has the unknown key %s", suite, unknown[0])
	}
	for i := range list.Workload {
		list.Workload[i].suite, list.Workload[i].tables = suite, tables
	}
	return list.Workload, nil
}

// contenders lists the peers and then our own forms, less those that -skip names.
func (o options) contenders(w workload) []contender {
	var all []contender
	for _, engine := range []struct{ name, query string }{
		{"DuckDB", w.DuckDB}, {"Polars", w.Polars}, {"DataFusion", w.DataFusion}, {"ClickHouse", w.ClickHouse},
	} {
		query := cmp.Or(engine.query, w.SQL)
		if query == "" || slices.Contains(w.Without, engine.name) {
			continue
		}
		job := w.peerJob(query, engine.name == "Polars" && w.Polars != "")
		all = append(all, contender{tool: engine.name, command: strings.Join([]string{quote(o.python), peerFile, engine.name, quote(job)}, " "), inside: true})
	}
	for _, tool := range slices.Sorted(maps.Keys(w.Shell)) {
		all = append(all, contender{tool: tool, command: w.Shell[tool]})
	}
	addForm := func(form, command, oldCommand string) {
		all = append(all, contender{tool: form, command: command, bin: o.bin})
		if o.against != "" {
			all = append(all, contender{tool: oldBuild + form, command: cmp.Or(oldCommand, command), bin: o.against})
		}
	}
	if w.OneLiner != "" {
		addForm(oneLiner, w.OneLiner, w.LongForm)
	}
	if w.Script != "" {
		addForm(script, "pig -e "+quote(w.pigLatin()), "")
		if o.apachePig != "" {
			all = append(all, contender{tool: apachePig, command: o.apachePig + " -e " + quote(w.pigLatin())})
		}
	}
	skipped := strings.Split(strings.ToLower(o.skip), ",")
	return slices.DeleteFunc(all, func(c contender) bool {
		tool := strings.ToLower(strings.TrimPrefix(c.tool, oldBuild))
		return slices.Contains(skipped, tool) || isPeer(c.tool) && slices.Contains(skipped, "peers")
	})
}

func (w workload) pigLatin() string {
	var text strings.Builder
	for _, t := range w.tablesIn(w.Script) {
		put(&text, "%s = LOAD '%s' AS (%s);\n", t.stem(), t.name, t.schema)
	}
	return text.String() + w.Script + "\nSTORE result INTO '" + outputDir + "/stored';"
}

// peerJob describes a query to peer.py.
func (w workload) peerJob(query string, isExpression bool) string {
	tables := []map[string]any{}
	for _, t := range w.tablesIn(query) {
		tables = append(tables, map[string]any{"name": t.stem(), "file": t.name, "columns": t.columns(query)})
	}
	var job strings.Builder
	encoder := json.NewEncoder(&job)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(map[string]any{ // strings and booleans always encode
		"tables": tables, "query": query, "is_expression": isExpression, "ordered": w.Ordered,
		"output": outputDir + "/part-0.tsv", "timing": timingFile,
	})
	return strings.TrimSpace(job.String())
}

// tablesIn finds the tables that a query names.
func (w workload) tablesIn(query string) []dataFile {
	return slices.DeleteFunc(slices.Clone(w.tables), func(d dataFile) bool { return d.schema == "" || !mentions(query, d.stem()) })
}

func (d dataFile) stem() string {
	stem, _, _ := strings.Cut(filepath.Base(d.name), ".")
	return stem
}

// columns gives a table's names and types for a peer. A column that the query does not name stays text,
// so that the peer never pays to convert a number that it only passes on.
func (d dataFile) columns(query string) [][2]string {
	var columns [][2]string
	for field := range strings.SplitSeq(d.schema, ", ") {
		name, kind, _ := strings.Cut(field, ":")
		if !slices.Contains([]string{"int", "long", "double"}, kind) || !mentions(query, name) {
			kind = "chararray"
		}
		columns = append(columns, [2]string{name, kind})
	}
	return columns
}

func mentions(query, name string) bool {
	return regexp.MustCompile(`\b` + name + `\b`).MatchString(query)
}

func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'" }
