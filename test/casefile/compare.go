package casefile

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

var (
	panicTrace = regexp.MustCompile(`(?m)^goroutine \d+ \[`)
	described  = regexp.MustCompile(`^[\w:]+: \{`)
	// A word is matched whole, so that the seconds of a datetime are not taken for a real number.
	word       = regexp.MustCompile(`[\w.:-]+`)
	realNumber = regexp.MustCompile(`^-?\d+\.\d+(E-?\d+)?$`)
)

// Check says how a run differs from the recorded answer, or returns nil.
func (c *Case) Check(got Results, stderr string) error {
	if panicTrace.MatchString(stderr) {
		return errors.New("panic:\n" + stderr)
	}
	if c.Want.Failed() && got.Failed() {
		if word := c.Options["mentions"]; !strings.Contains(strings.ToLower(stderr), strings.ToLower(word)) {
			return fmt.Errorf("the error does not mention %q:\n%s", word, stderr)
		}
		return nil
	}
	if difference := diff.Diff("want", c.canonical(c.Want), "got", c.canonical(got)); difference != nil {
		return fmt.Errorf("%s%s", difference, stderr)
	}
	return nil
}

// canonical spells results with every order that the case leaves open made the same.
func (c *Case) canonical(results Results) []byte {
	order := c.Options["order"]
	unordered := "[{"
	if strings.Contains(order, "bags") {
		unordered = "["
	}
	var out []byte
	for _, name := range slices.Sorted(maps.Keys(results)) {
		text := string([]rune(results[name])) // invalid UTF-8 was recorded as U+FFFD
		if c.Options["tolerance"] == "real" {
			text = word.ReplaceAllStringFunc(text, roundReal)
		}
		rows := strings.Split(text, "\n")
		for i, row := range rows {
			if !described.MatchString(row) {
				rows[i] = sortNested(row, unordered)
			}
		}
		if !strings.Contains(order, "rows") {
			slices.Sort(rows)
		}
		out = fmt.Appendf(out, "-- %s --\n%s\n", name, strings.Join(rows, "\n"))
	}
	return out
}

func roundReal(text string) string {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || !realNumber.MatchString(text) {
		return text
	}
	return strconv.FormatFloat(number, 'e', 8, 64)
}

// sortNested sorts the items inside the given opening brackets. A field that is not balanced stays as it is.
func sortNested(row, unordered string) string {
	type level struct {
		opener, closer rune
		items          []string
	}
	stack := []level{{closer: -1, items: []string{""}}}
	extendItem := func(text string) {
		items := stack[len(stack)-1].items
		items[len(items)-1] += text
	}
	for _, char := range row {
		top := &stack[len(stack)-1]
		switch kind := strings.IndexRune("({[", char); {
		case kind >= 0:
			stack = append(stack, level{char, rune(")}]"[kind]), []string{""}})
		case char == top.closer:
			if strings.ContainsRune(unordered, top.opener) {
				slices.Sort(top.items)
			}
			stack = stack[:len(stack)-1]
			extendItem(string(top.opener) + strings.Join(top.items, ",") + string(char))
		case char == ',':
			top.items = append(top.items, "")
		default:
			extendItem(string(char))
		}
	}
	if first, rest, cut := strings.Cut(row, "\t"); len(stack) > 1 && cut {
		return sortNested(first, unordered) + "\t" + sortNested(rest, unordered)
	}
	if len(stack) > 1 {
		return row
	}
	return strings.Join(stack[0].items, ",")
}
