package main

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// export writes each workload as NAME.pig and as Spark's NAME.sql, for timing on a cluster.
// Both read their tables by paths that are relative to the data's folder, and write to output/stored.
func export(workloads []workload, folder string) error {
	var failures []error
	for _, w := range workloads {
		for name, text := range map[string]string{w.Name + ".pig": w.pigLatin(), w.Name + ".sql": w.sparkSQL()} {
			failures = append(failures, os.WriteFile(filepath.Join(folder, name), []byte(text+"\n"), 0o644))
		}
	}
	return errors.Join(failures...)
}

func (w workload) sparkSQL() string {
	var text strings.Builder
	for _, t := range w.tablesIn(w.SQL) {
		var columns []string
		for _, column := range t.columns(w.SQL) {
			columns = append(columns, column[0]+" "+strings.Replace(column[1], "chararray", "string", 1))
		}
		put(&text, "CREATE TEMPORARY VIEW %s (%s) USING csv OPTIONS (path '%s', sep '\\t');\n", t.stem(), strings.Join(columns, ", "), t.name)
	}
	put(&text, "INSERT OVERWRITE DIRECTORY '%s/stored' USING csv OPTIONS (sep '\\t') %s;", outputDir, w.SQL)
	return text.String()
}
