package python

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestLocalImports(t *testing.T) {
	t.Chdir(t.TempDir())
	for path, text := range map[string]string{
		"udf/tools.py":     "import os, near as n\nfrom shop.tax import (\n  rate,\n)\ndef f():\n    from loose import late\n# import unused\n",
		"udf/near.py":      "try: import far\nexcept ImportError: pass\n",
		"near.py":          "import unused\n",
		"far.py":           "import near\n",
		"shop/__init__.py": "from . import unused\n",
		"shop/tax.py":      "from rates import *\n",
		"rates.py":         "",
		"loose/late.py":    "",
		"loose/unused.py":  "",
		"unused.py":        "",
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	got := LocalImports("udf/tools.py", "udf", ".")
	want := []string{"udf/near.py", "shop", "loose/late.py", "far.py", "rates.py"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
