package format

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

func parse(t *testing.T, text string) schema.Schema {
	t.Helper()
	s, err := syntax.ParseSchema(text, schema.Bytearray)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		name string
		args []string
		want string
	}{
		{"JsonStorage", nil, "JsonStorage can't load"},
		{"PigStorage", []string{"<->"}, "single character, not '<->'"},
		{"PigStorage", []string{",", "-header"}, "unknown option -header"},
		{"TextLoader", []string{"x"}, "at most 0 arguments"},
		{"CSVExcelStorage", []string{",", "MAYBE"}, "NO_MULTILINE, YES_MULTILINE"},
	} {
		if _, err := Loader(c.name, c.args); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("Loader(%s, %q) = %v, want %q", c.name, c.args, err, c.want)
		}
	}
}

func TestOtherPackagesAreJava(t *testing.T) {
	for name, isJava := range map[string]bool{"com.example.PigStorage": true, "OrcStorage": true, "org.apache.pig.builtin.PigStorage": false} {
		if s, err := Loader(name, nil); err != nil || (s.Java != nil) != isJava {
			t.Errorf("Loader(%s) = %+v, %v", name, s, err)
		}
	}
}

func TestDelimiter(t *testing.T) {
	for text, want := range map[string]byte{",": ',', `\t`: '\t', `\x7c`: '|', `\u0001`: 1, `\u0044`: ',', "';'": ';'} {
		if got, err := Delimiter(text); got != want || err != nil {
			t.Errorf("Delimiter(%q) = %q, %v, want %q", text, got, err, want)
		}
	}
}

func TestSideSchemaComesBack(t *testing.T) {
	folder := t.TempDir()
	rows := parse(t, "a:int, t:(x:datetime, y), b:{u:(n:bigdecimal)}, bare:{}, m:map[], typed:map[(k:long)]")
	storer, _ := Storer("org.apache.pig.builtin.PigStorage", []string{",", "-schema -overwrite true"})
	if err := storer.WriteSideFiles(folder, rows); err != nil || !storer.Overwrite {
		t.Fatal(err, storer.Overwrite)
	}
	if header, _ := os.ReadFile(filepath.Join(folder, ".pig_header")); string(header) != "a,t,b,bare,m,typed\n" {
		t.Errorf("header = %q", header)
	}
	for options, want := range map[string]string{
		"":          rows.String(),
		"-noschema": "{}",
		"-tagFile":  "{INPUT_FILE_NAME: chararray," + rows.String()[1:],
	} {
		loader, _ := Loader("", []string{",", options})
		if got, err := loader.Schema(folder); err != nil || got.String() != want {
			t.Errorf("with %q: %s, %v, want %s", options, got, err, want)
		}
	}
	loader, _ := Loader("JsonLoader", nil)
	if _, err := loader.Schema(t.TempDir()); err == nil {
		t.Error("JsonLoader needs a schema")
	}
}

func TestPartSuffix(t *testing.T) {
	storer, _ := Storer("", nil)
	if !storer.WritesOnlyLines("out") || storer.PartSuffix("out.bz/") != ".bz2" {
		t.Error("the location does not choose the compression")
	}
	err := storer.Configure(map[string]string{
		"output.compression.enabled": "true", "output.compression.codec": "org.apache.hadoop.io.compress.GzipCodec",
	})
	if err != nil || storer.WritesOnlyLines("out") || storer.PartSuffix("out.bz") != ".gz" {
		t.Error("the properties do not choose the compression:", err)
	}
}

func TestDeclared(t *testing.T) {
	own := parse(t, "a:int, b:int, t:(x:long)")
	if got, err := Declared(parse(t, "p, q:double, r:(y)"), own); err != nil || got.String() != "{p: int,q: double,r: (y: long)}" {
		t.Error(got, err)
	}
	for _, as := range []string{"p, q", "p:map[], q, r"} {
		if _, err := Declared(parse(t, as), own); err == nil {
			t.Errorf("%s fits %s", as, own)
		}
	}
}
