package jsonl

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pigpipe/lib/value"
)

// FuzzMembers compares with encoding/json on whatever that accepts.
func FuzzMembers(f *testing.F) {
	for _, seed := range []string{
		`{}`, ` { "a" : [1, {"b":"}"}] , "c\u00e9":-1.5e+3,"a":null } `, `{"long string with \"escapes\" in it":"\ud83d\ude00 \ud83d\n\/"}`, `{"a":"b`, `{"a":`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var arena value.Arena
		members, ok := Members(nil, &arena, text)
		var want map[string]json.RawMessage
		if json.Unmarshal([]byte(text), &want) != nil || want == nil || !utf8.ValidString(text) || len(text) > value.MaxDepth {
			return
		}
		got := map[string]string{}
		for _, m := range members {
			got[m.Key] = m.Value
		}
		if !ok || len(got) != len(want) {
			t.Fatalf("%s: %q, %v", text, members, ok)
		}
		for key, spelled := range want {
			contents := string(spelled)
			if spelled[0] == '"' && json.Unmarshal(spelled, &contents) != nil || Text(&arena, got[key]) != contents {
				t.Fatalf("%s: %s is %s", text, key, got[key])
			}
		}
	})
}

func TestMalformed(t *testing.T) {
	for _, text := range []string{
		``, `1`, `{`, `{"a"}`, `{"a":}`, `{"a":1,}`, `{a:1}`, `{"a":1}{"a":2}`, `{"a":tru}`, `{"a":1.}`, `{"a":[1}}`, `{"a":"x\"}`,
		strings.Repeat("[", 2000) + strings.Repeat("]", 2000),
	} {
		if _, ok := Members(nil, new(value.Arena), text); ok {
			t.Errorf("%.20s is accepted", text)
		}
	}
}

func FuzzAppendString(f *testing.F) {
	for _, seed := range []string{"a\"\\\x01\n\x7fé\uFFFD", "\xe9", "007", "-0.5e3", "-", "1.", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		spelled, valid := AppendString(nil, text)
		var back string
		if err := json.Unmarshal(spelled, &back); err != nil || valid != utf8.ValidString(text) || back != string([]rune(text)) {
			t.Fatalf("%q is written %s: %v", text, spelled, err)
		}
		if want := json.Valid([]byte(text)) && strings.Trim(text, "0123456789+-.eE") == ""; IsNumber(text) != want {
			t.Fatalf("IsNumber(%q) is not %v", text, want)
		}
	})
}
