package test

import (
	"bytes"
	"compress/gzip"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"pigpipe/lib/io/format"
	"pigpipe/lib/io/format/load"
)

var rounds = flag.Int("format-rounds", 12, "scales the number of files that the property tests of formats make")

// fileKind says how to make files of one format.
type fileKind struct {
	name string
	// from is the format's name, and options are needed with or without it.
	from, options string
	// A clean file is head, some of rows, each of which gives one row, and tail.
	head, rows, tail []string
	// surprises are lines that a reader does not expect after the first ones.
	surprises []string
}

const (
	accessLine = `10.0.0.1 - - [04/Mar/2024:09:00:01 +0000] "GET / HTTP/1.1" 200 1`
	albLine    = `2024-03-04T09:00:01.186641Z app/lb/50dc 10.0.0.1:2817 10.0.0.2:80 0.000 0.001 0.000 200 200 34 366 "GET http://a:80/ HTTP/1.1" "curl/7" - -`
	s3Line     = `79a5 logs [04/Mar/2024:09:00:01 +0000] 10.0.0.1 - 3E57 REST.GET.OBJECT a.txt "GET /a.txt HTTP/1.1" 200 - 113 113 7 6 "-" "curl/7"`
)

var fileKinds = []fileKind{
	{
		name: "csv", from: "csv", head: []string{"id,city,n"}, rows: []string{"1,Lima,2", `2,"Portland, OR",`, "3,\"a\nb\",1.5", `4,"",7`},
		surprises: []string{"Total,,", "5,a,1,extra", "6", `7,"open,1`, `8,"a\"b",1`, "9;a;1", "# note", "sep=;", ",,"},
	},
	{
		name: "semicolons", from: "csv", head: []string{"id;n"}, rows: []string{"1;2", "2;3,50", "3;1.200"},
		surprises: []string{"4;1.5", "Gesamt;", "5,6", "6;7;"},
	},
	{
		name: "tsv", from: "tsv", head: []string{"id\tcity"}, rows: []string{"1\tLima", "2\t5\" nail", "3\t", "4\t\"a, b\""},
		surprises: []string{"5\t\"a", "b\"", "6\t\\N\textra", "Total\t", "7,a", "#pig1\ta"},
	},
	{
		name: "jsonl", from: "jsonl", rows: []string{`{"a":1,"b":"x"}`, `{"b":null,"a":"2"}`, `{"a":[1,{"c":2}]}`, `{"a":1.50,"é":"\n"}`},
		surprises: []string{`{"late":"12"}`, `{"a":1`, `{}`, `{"a":1}{"a":2}`, "[1,2]", "{", `{"a":1,"a":2}`, `{"":1}`, `{"A":3}`, `{"a":{"b": 1}}`},
	},
	{
		name: "array", from: "json", head: []string{"["}, rows: []string{`{"a":1,"b":"]"},`, "{\n  \"a\": 2\n},", `{"c":[1, 2]},`}, tail: []string{`{"a":0}`, "]"},
		surprises: []string{`{"late":true},`, "7,", "[1,2],", `{"a":},`, "]", `"open`, "{},"},
	},
	{
		name: "document", from: "json", options: "--rows data", head: []string{`{"meta": {"data": 1},`, `"data": [`}, rows: []string{`{"a":1},`, `{"b":"}"},`},
		tail: []string{`{"a":0}]}`}, surprises: []string{`{"late":true},`, "null,", "}", `{"a" 1},`},
	},
	{
		name: "logfmt", from: "logfmt", rows: []string{`level=info msg="a b" n=1`, `level=warn n=2.50`, `n=3 level="12"`},
		surprises: []string{`level=error err="x \"y\"" retry`, `level=info msg="open`, "a= b=", "a=1 a=2", `late=true other=null`},
	},
	{
		name: "combined", from: "combined", rows: []string{accessLine + ` "-" "a"`, "v:80 " + accessLine + ` "r" "a \"b\"" 0.3`, "::1, " + accessLine + ` "-" "-"`},
		surprises: []string{accessLine, accessLine + accessLine, "\x00\x00\x00" + accessLine},
	},
	{name: "common", from: "common", rows: []string{accessLine}, surprises: []string{accessLine + ` "-" "a"`}},
	{
		name: "syslog", from: "syslog", rows: []string{"Mar  4 09:00:01 h p[1]: m", "<14>1 2024-03-04T09:00:02Z h app - - - m", "2024-03-04T09:00:01+01:00 h p: a, b"},
		surprises: []string{"\tat a.b", "Feb 30 09:00:01 h p: m"},
	},
	{
		name: "w3c", from: "w3c", head: []string{"#Version: 1.0", "#Fields: date time status"}, rows: []string{"2024-03-04 09:00:01 200", "2024-03-04 09:00:02 -"},
		surprises: []string{"#Fields: status time date", "#Fields: date time ms", "#Date: 2024-03-04", "2024-03-04 09:00:01 200 7"},
	},
	{name: "alb", from: "alb", rows: []string{albLine, "http " + albLine + ` arn "Root=1" "-" "-"`}, surprises: []string{"h2 2024"}},
	{name: "s3", from: "s3", rows: []string{s3Line, s3Line + " - s9lz SigV4"}, surprises: []string{accessLine}},
	{
		name: "cri", from: "cri", rows: []string{"2024-03-04T09:00:01Z stdout F a", "2024-03-04T09:00:01Z stdout P b\n2024-03-04T09:00:01Z stdout F c"},
		surprises: []string{"2024-03-04T09:00:01Z stderr P d", "2024-03-04T09:00:01Z stderr F"},
	},
	{name: "regex", from: "regex", options: `--pattern '^(?P<k>\w+): (?P<v>.*)'`, rows: []string{"a: 1", "b: x, y"}, surprises: []string{"c:"}},
	{name: "lines", from: "lines", rows: []string{"2024-03-04 09:00:01,250 INFO a b", "it has begun at last"}, surprises: []string{`{"a":1}`, accessLine, "a=1 b=2", "a\tb"}},
	{name: "records", from: "lines", options: `--record-start '^\d'`, rows: []string{"1 a", "2 b\n\tat c\n\tat d"}, surprises: []string{"\tat e"}},
	{name: "log-format", options: `--log-format '$host [$time_iso8601] "$agent" $ms'`, rows: []string{`h [2024-03-04T09:00:01+00:00] "a\x22" 1`}, surprises: []string{`h [x] "a" 1`}},
}

// anySurprises may turn up in a file of any format.
var anySurprises = []string{"", " ", "A banner of some words", "# a comment", "caf\xe9", "\ufeff"}

// generate returns a file and, if that is clean, the number of its rows.
func (k fileKind) generate(random *rand.Rand, isClean bool) (text string, rows int) {
	pick := func(lines []string) string { return lines[random.IntN(len(lines))] }
	rows = 2 + random.IntN([]int{3, 20, 300}[random.IntN(3)]) // some files go on past any sample
	lines := slices.Clone(k.head)
	for range rows {
		lines = append(lines, pick(k.rows))
	}
	lines = append(lines, k.tail...)
	for damages := 1 + random.IntN(3); damages > 0 && !isClean; damages-- {
		at := []int{0, len(lines) - 1, random.IntN(len(lines))}[random.IntN(3)]
		switch random.IntN(5) {
		case 0:
			lines[at] = lines[at][:random.IntN(1+len(lines[at]))]
		case 1:
			lines = slices.Insert(lines, at, pick(anySurprises))
		default:
			lines = slices.Insert(lines, at+random.IntN(2), pick(k.surprises))
		}
	}
	end := pick([]string{"\n", "\n", "\r\n", "\r"})
	text = strings.ReplaceAll(strings.Join(lines, "\n")+pick([]string{"\n", ""}), "\n", end)
	return pick([]string{"", "", "\ufeff"}) + text, rows + min(len(k.tail), 1)
}

// slowReader gives its text in pieces, with a pause before each. The first are short, as the guesses are made there.
type slowReader struct {
	text   string
	random *rand.Rand
	given  int
}

func (r *slowReader) Read(p []byte) (int, error) {
	if r.text == "" {
		return 0, io.EOF
	}
	time.Sleep(time.Millisecond)
	if r.given == 0 || r.random.IntN(15) == 0 {
		time.Sleep(30 * time.Millisecond) // which outlasts the command's start, and its wait for more keys
	}
	n := copy(p, r.text[:1+r.random.IntN(min(len(r.text), 8+r.given))])
	r.text, r.given = r.text[n:], r.given+n
	return n, nil
}

// outcome is what must not depend on how the bytes came. The rows before a refusal are no part of it.
type outcome struct {
	status         int
	rows, messages string
}

func (o outcome) String() string {
	return fmt.Sprintf("status %d, rows %.400q, messages %q", o.status, o.rows, o.messages)
}

// liveWarning is the notice of a warning's first case, which only a live input gets.
var liveWarning = regexp.MustCompile(`.*; the count follows at the end\n`)

func (s *sandbox) outcomeOf(line string, stdin io.Reader) outcome {
	var stdout, stderr strings.Builder
	cmd := s.command(line)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.Fatal(err)
	}
	messages := strings.NewReplacer("bytes.gz", "bytes", "standard input", "bytes").Replace(liveWarning.ReplaceAllString(stderr.String(), ""))
	if status := cmd.ProcessState.ExitCode(); status != 0 {
		lines := strings.Split(strings.TrimSpace(messages), "\n")
		return outcome{status: status, messages: lines[len(lines)-1]}
	}
	// Warnings come in the order in which they were met, and that goes block by block.
	return outcome{rows: stdout.String(), messages: strings.Join(slices.Sorted(strings.Lines(messages)), "")}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text) // a buffer cannot fail
	_ = w.Close()
	return packed.String()
}

// isBinary counts workbooks too, which are read as text once they are unpacked.
func isBinary(f *format.Format) bool { return f.IsBinary() || f.Reader == load.XLSX }

func TestSameBytesGiveSameRows(t *testing.T) {
	t.Parallel()
	for name := range strings.SplitSeq(format.ReadableNames(), ", ") {
		if !slices.ContainsFunc(fileKinds, func(k fileKind) bool { return k.from == name }) && !isBinary(format.Named(name)) {
			t.Errorf("no files are made of the text format %s", name)
		}
	}
	for seed, kind := range fileKinds {
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			s, random := newSandbox(t), rand.New(rand.NewPCG(14, uint64(seed)))
			for round := range *rounds {
				isNamed, isClean := round%2 == 0, round%6 < 2
				text, rows := kind.generate(random, isClean)
				line := "exec pigload --to jsonl " + kind.options
				if isNamed && kind.from != "" {
					line += " --from " + kind.from
				}
				s.write("bytes", text)
				s.write("bytes.gz", gzipped(text))
				want := s.outcomeOf(line+" bytes", nil)
				if got := strings.Count(want.rows, "\n"); isClean && got != rows {
					t.Errorf("%s: %d rows of %d from %.400q\n%s", line, got, rows, text, want.messages)
				}
				pipe := &slowReader{text: text, random: rand.New(rand.NewPCG(random.Uint64(), 0))}
				for way, got := range map[string]outcome{"gzip": s.outcomeOf(line+" bytes.gz", nil), "pipe": s.outcomeOf(line, pipe)} {
					if got != want {
						t.Errorf("%s, round %d, of %.400q\nfile: %s\n%s: %s", line, round, text, want, way, got)
					}
				}
			}
		})
	}
}
