package command

import (
	"slices"
	"strings"
	"testing"
)

func TestOptionsFirst(t *testing.T) {
	for given, want := range map[string]string{
		"x -H f --where=a=b":     "--header|--where=a=b|--|x|f",
		"-F: -Hw -d , x":         "--delimiter=:|--header|--blanks|--delimiter=,|--|x",
		"-d= -$1 -5 - -g -x":     "--delimiter==|--generate=-x|--|-$1|-5|-",
		"x -- --where -H":        "--|x|--where|-H",
		"--wher x":               "there is no option --wher; the nearest is --where",
		"-q":                     "there is no option -q; --help lists the options",
		"x --where":              "--where needs a value",
		"-g a --generate b":      "--generate is given twice",
		"-p a=1,2 --param b=3,4": "--param=a=1,2|--param=b=3,4|--",
	} {
		args, err := optionsFirst(strings.Fields(given), named(CommonFlags()))
		if err != nil {
			args = []string{err.Error()}
		}
		if !slices.Equal(args, strings.Split(want, "|")) {
			t.Errorf("%s became %q, want %s", given, args, want)
		}
	}
}

func TestParseMemory(t *testing.T) {
	for text, want := range map[string]int{"16M": 16 << 20, "1.5g": 3 << 29, "2048KiB": 2 << 20, "64MB": 64 << 20, "2097152": 2 << 20, "512": 0, "lots": 0, "-1G": 0, "M": 0} {
		if got, err := ParseMemory(text); got != want || (err != nil) != (want == 0) {
			t.Errorf("%s is %d, %v; want %d", text, got, err, want)
		}
	}
}

func FuzzOptions(f *testing.F) {
	f.Add(`-F\x2c -Hw x --memory=1.5GiB -- -g`)
	f.Fuzz(func(t *testing.T, line string) {
		words := strings.Split(line, " ")
		for _, word := range words {
			if n, err := ParseMemory(word); err == nil && n < leastMemory {
				t.Errorf("%q is a budget of %d", word, n)
			}
			if c, err := ParseDelimiter(word); err == nil && c == '\n' {
				t.Errorf("%q splits at line ends", word)
			}
		}
		once, err := optionsFirst(words, named(CommonFlags()))
		if err != nil {
			return
		}
		if twice, err := optionsFirst(once, named(CommonFlags())); err != nil || !slices.Equal(once, twice) {
			t.Errorf("%q becomes %q, and then %q, %v", words, once, twice, err)
		}
	})
}
