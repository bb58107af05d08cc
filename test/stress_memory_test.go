//go:build stress

package test

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// rowBytes is about the length of a row that wideRow makes.
const rowBytes = 100

// wideRow has a number that counts up, a key of its own, a key that nine rows in ten share, a number and a text.
func wideRow(dst []byte, i int) []byte {
	mixed := uint64(i+1) * 0x9e3779b97f4a7c15
	dst = append(strconv.AppendInt(dst, int64(i), 10), "\tk"...)
	dst = append(strconv.AppendUint(dst, mixed, 16), "\thot"...)
	if i%10 == 0 {
		dst = strconv.AppendInt(dst, int64(i/10%1000), 10)
	}
	dst = strconv.AppendUint(append(dst, '\t'), mixed>>40, 10)
	return append(dst, "\tthe quick brown fox jumps over the lazy dog and runs far away\n"...)
}

// narrowRow has the same first fields in as few bytes as can be, so that the cost of each row shows.
func narrowRow(dst []byte, i int) []byte {
	dst = append(dst, "1\t"...)
	dst = append(strconv.AppendUint(dst, uint64(uint32(i)*0x9e3779b1), 36), "\th\t"...)
	return append(strconv.AppendInt(dst, int64(i%97), 10), '\n')
}

// longRow is one of which few fit in a block.
func longRow(dst []byte, i int) []byte {
	dst = wideRow(dst, i)
	return append(append(dst[:len(dst)-1], strings.Repeat("x", 100_000)...), '\n')
}

const loadAll = "a = LOAD '$in' AS (id:long, k:chararray, hot:chararray, n:long); "

// spillingJobs read the file $in. Those that are marked run on the largest input too.
var spillingJobs = []struct {
	name, line       string
	large, unordered bool
}{
	{name: "sort", line: `pigsort '$1' $in`, large: true},
	{name: "sort-hot", line: `pigsort '$2 DESC' $in`},
	{name: "sort-limit", line: `pigsort --limit 1000000 '$1' $in`},
	{name: "rank", line: `pigrank '$2, $3' $in`, large: true},
	{name: "group", line: `piggroup '$1' -g 'group, COUNT(*), SUM($3), MAX($2)' $in`, large: true},
	{name: "group-bags", line: `piggroup '$1' $in`},
	{name: "flatten", line: `piggroup '$2' -g 'group, COUNT(rows), FLATTEN(rows)' $in`, large: true},
	{name: "nested-distinct", line: `piggroup '$2' -g '{ d = DISTINCT rows.$1; GENERATE group, COUNT(d); }' $in`, large: true},
	{name: "nested-distinct-flatten", line: `piggroup '$2' -g '{ d = DISTINCT rows; GENERATE FLATTEN(d); }' $in`},
	{name: "nested-order", line: `piggroup '$2' -g '{ o = ORDER rows BY $1; GENERATE FLATTEN(o); }' $in`, large: true},
	{name: "nested-top", line: `piggroup '$1' -g '{ o = ORDER rows BY $3; l = LIMIT o 2; GENERATE FLATTEN(l); }' $in`},
	{name: "nested-filter-by-key", line: `piggroup '$2' -g '{ f = FILTER rows BY $1 != group; GENERATE group, COUNT(f); }' $in`},
	{name: "nested-filter-by-aggregate", line: `piggroup '$2' -g '{ f = FILTER rows BY $3 > AVG(rows.$3); GENERATE COUNT(f), FLATTEN(f); }' $in`, large: true},
	{name: "nested-limit-by-aggregate", line: `piggroup '$2' -g '{ n = COUNT(rows) - 1; l = LIMIT rows n; GENERATE COUNT_DISTINCT(l.$1), MEDIAN(l.$3); }' $in`},
	{name: "nested-order-by-aggregate", line: `piggroup '$2' -g '{ o = ORDER rows BY ABS($3 - MAX(rows.$3)); d = DISTINCT o; GENERATE FLATTEN(d); }' $in`},
	{name: "nested-state", line: `piggroup '$2' -g '{ d = FOREACH rows GENERATE $0 - PREV($0), group; GENERATE MAX(d.$0), FLATTEN(d); }' $in`},
	{name: "top", line: `piggroup '$2' -g 'group, FLATTEN(TOP(3, 3, rows)), SIZE($1), Distinct(rows.$2)' $in`, large: true},
	{name: "percentile", line: `piggroup '$2' -g 'group, PERCENTILE($3, 0.9), MEDIAN($0)' $in`, large: true},
	{name: "cogroup", line: `pigcogroup --by '$1' -g 'group, COUNT($1), FLATTEN($2)' $in $in`},
	{name: "cogroup-hot", line: `pigcogroup --by '$2' -g 'FLATTEN($1), FLATTEN($2)' $in few`, large: true},
	{name: "cogroup-outer", line: `pigcogroup --by '$2' -g 'FLATTEN(IsEmpty(left) ? null : left), FLATTEN(IsEmpty(right) ? null : right)' $in few`},
	{name: "cube", line: `pigcube 'ROLLUP($2, $1)' -g 'FLATTEN(group), COUNT_STAR(cube)' $in`, large: true},
	{name: "distinct", line: `pigdistinct $in`, large: true},
	{name: "distinct-pipe", line: `cat $in | pigdistinct --by '$1'`},
	{name: "join", line: `pigjoin --by '$1' --full $in $in`, large: true, unordered: true},
	{name: "join-hot", line: `cat $in | pigjoin --by '$2' few -`, large: true, unordered: true},
	{name: "join-sorted", line: `pigjoin --sorted --by '(int)$0 * 0' few $in`},
	{name: "cross", line: `pigcross few $in`, large: true, unordered: true},
	{name: "script", large: true, line: "pig -p in=$in" + strings.TrimPrefix(script(loadAll+
		"g = GROUP a BY k; c = FOREACH g GENERATE group AS k, SUM(a.n) AS s; j = JOIN c BY k, a BY k;"+
		"p = FOREACH j GENERATE id, s, a::k; o = ORDER p BY s, id; STORE o INTO '-';"), "pig")},
	{name: "script-bag", line: "pig -p in=$in" + strings.TrimPrefix(script(loadAll+
		"g = GROUP a BY hot; f = FILTER g BY NOT IsEmpty(a) AND SIZE(a) > 0; x = FOREACH f GENERATE group, MAX(a.n);"+
		"y = FOREACH f GENERATE FLATTEN(a); STORE x INTO '-'; STORE y INTO '-';"), "pig")},
	{name: "script-nested", line: "pig -p in=$in" + strings.TrimPrefix(script(loadAll+
		"g = GROUP a BY hot; x = FOREACH g { f = FILTER a BY n > AVG(a.n) AND k != group; o = ORDER f BY k; GENERATE COUNT(f), FLATTEN(o); };"+
		"STORE x INTO '-';"), "pig")},
	{name: "script-chain", line: "pig -p in=$in" + strings.TrimPrefix(script(loadAll+
		"b = DISTINCT a; c = RANK b BY k; d = DISTINCT c; e = RANK d BY n; s = STREAM e THROUGH `cat`; f = DISTINCT s;"+
		"g = GROUP f BY $4; h = FOREACH g GENERATE FLATTEN(f); o = ORDER h BY $3; STORE o INTO '-';"), "pig")},
}

func TestStressSpilling(t *testing.T) {
	m := newMeter(t)
	m.generate("few", 2, wideRow)
	m.generate("160M", 160*mebibyte/rowBytes, wideRow)
	generateLarge := sync.OnceFunc(func() { m.generate("1600M", 1600*mebibyte/rowBytes, wideRow) })
	m.generate("narrow", 4_000_000, narrowRow)
	m.generate("long", 1600, longRow)
	driver := m.driverPeak()
	for _, job := range spillingJobs {
		run := func(t *testing.T, input string, budget int64, threads int) answer {
			got := answer{unordered: job.unordered}
			peak := m.measure(t, fmt.Sprintf("export PIG_MEMORY=%dM PIG_THREADS=%d; in=%s; %s", budget, threads, input, job.line), &got)
			if strings.HasPrefix(job.line, "pig ") {
				peak += driver
			}
			within(t, fmt.Sprintf("%s under %dM on %d threads", input, budget, threads), peak, (budget*5/4+48)*mebibyte)
			return got
		}
		same := func(t *testing.T, a, b answer) {
			if a != b || a.rows == 0 {
				t.Errorf("the answers differ: %+v and %+v", a, b)
			}
		}
		t.Run("small/"+job.name, func(t *testing.T) {
			inMemory := run(t, "160M", 4096, 1)
			spilled := run(t, "160M", 16, 16)
			same(t, inMemory, spilled)
			run(t, "narrow", 16, 16)
		})
		t.Run("long-rows/"+job.name, func(t *testing.T) { run(t, "long", 16, 16) })
		if job.large && !testing.Short() {
			t.Run("large/"+job.name, func(t *testing.T) {
				generateLarge()
				hundredfold := run(t, "1600M", 16, 16)
				tenfold := run(t, "1600M", 160, 16)
				same(t, hundredfold, tenfold)
			})
		}
	}
}

// K stands for the long key in the wanted rows.
func TestStressFiftyMegabyteKey(t *testing.T) {
	const keyBytes = 50_000_000
	m := newMeter(t)
	long := strings.Repeat("k123456789", keyBytes/10)
	m.write("long", "a\tx\nb\t"+long+"\nc\ty\n")
	for _, job := range []struct {
		line, want string
		copies     int64
	}{
		{`pigsort '$1' long`, "b\tK\na\tx\nc\ty\n", 7},
		{`cat long | pigsort '$1 DESC, $0'`, "c\ty\na\tx\nb\tK\n", 6},
		{`pigsort --limit 2 '$1' long`, "b\tK\na\tx\n", 7},
		{`pigrank '$1' long`, "1\tb\tK\n2\ta\tx\n3\tc\ty\n", 8},
		{`piggroup '$1' -g 'group, COUNT(*)' long`, "K\t1\nx\t1\ny\t1\n", 6},
		{`piggroup '$1' -g 'FLATTEN(rows)' long`, "b\tK\na\tx\nc\ty\n", 7},
		{`pigdistinct --by '$1' long`, "a\tx\nb\tK\nc\ty\n", 4},
		{`pigjoin --by '$1' long long`, "a\tx\ta\tx\nb\tK\tb\tK\nc\ty\tc\ty\n", 10}, // of two long rows
	} {
		for _, budget := range []string{"16M", "2G"} {
			unordered := strings.HasPrefix(job.line, "pigjoin")
			got, want := answer{unordered: unordered}, answer{unordered: unordered}
			_, _ = io.WriteString(&want, strings.ReplaceAll(job.want, "K", long)) // cannot fail
			peak := m.measure(t, "export PIG_THREADS=4 PIG_MEMORY="+budget+"; "+job.line, &got)
			within(t, job.line+" under "+budget, peak, job.copies*keyBytes+48*mebibyte)
			if got != want {
				t.Errorf("%s under %s gave %+v, not %+v", job.line, budget, got, want)
			}
		}
	}
}

func TestStressNestedCross(t *testing.T) {
	m := newMeter(t)
	m.output("seq 5000 >numbers; seq -f %.0f 30000 >more")
	const cross = "-g '{ c = CROSS left, right; "
	for ending, rows := range map[string]int{
		"GENERATE FLATTEN(c); }'": 25_000_000, "f = FILTER c BY $0 < $1; GENERATE COUNT(f), SUM(f.$0); }'": 1,
		"f = FILTER c BY $0 == $1; o = ORDER f BY $0; GENERATE FLATTEN(o); }'": 5000,
	} {
		var got answer
		peak := m.measure(t, "pigcogroup --memory 16M -s n --by 1 numbers numbers "+cross+ending, &got)
		if within(t, ending, peak, 68*mebibyte); got.rows != rows {
			t.Errorf("%s gave %d rows", ending, got.rows)
		}
	}
	// Each group's bag fits, and all of them together would not.
	m.expect(capMemory+"pigcogroup --threads 2 -s n --by 'n % 100' more more "+cross+"o = ORDER c BY $1; l = LIMIT o 1; GENERATE l; }' | wc -l", "100")
	for _, ending := range []string{"GENERATE c; }'", "d = DISTINCT c; GENERATE COUNT(d); }'"} {
		m.expectFault(capMemory+"pigcogroup --threads 2 -s n --by 1 more more "+cross+ending, "256 MiB")
	}
}

// trickleReader lets a command run as far ahead as it will, twice.
type trickleReader struct{ writes int }

func (r *trickleReader) Write(data []byte) (int, error) {
	if r.writes++; r.writes == 1 || r.writes == 200 {
		time.Sleep(300 * time.Millisecond)
	}
	return len(data), nil
}

func TestStressRowAtATime(t *testing.T) {
	m := newMeter(t)
	shapes := map[string]struct {
		rows int
		row  func([]byte, int) []byte
	}{
		"usual":  {200_000, wideRow},
		"narrow": {1_000_000, func(dst []byte, i int) []byte { return append(dst, '0'+byte(i%10), '\n') }},
		"wide":   {40, func(dst []byte, _ int) []byte { return append(append(dst, strings.Repeat("1\t", 20000)...), "1\n"...) }},
		"words":  {2000, func(dst []byte, _ int) []byte { return append(append(dst, strings.Repeat("a ", 2000)...), '\n') }},
	}
	for name, shape := range shapes {
		m.generate(name, shape.rows, shape.row)
		m.generate(name+"10", 10*shape.rows, shape.row)
	}
	m.output(`for in in usual usual10; do for form in csv jsonl; do pigstore -s a,b,c,d,e --format $form $in >$in.$form; done
		pigstore -o $in.gz $in; pigstore -o $in.zst $in; done`)
	const all = "usual narrow wide"
	for line, inputs := range map[string]string{
		`pigfilter '$0 > 0' $in`:                                  all,
		`cat $in | pigfilter '$0 ~ "1"'`:                          all,
		`pigforeach '$0 + 1, CONCAT($0, "x"), TOTUPLE(*), *' $in`: "usual narrow",
		`pigforeach 'FLATTEN(TOKENIZE($0))' $in`:                  "words",
		`pigforeach --map 'TOKENIZE($0)' '{ d = DISTINCT $0; o = ORDER $0 BY $0; GENERATE FLATTEN(d), COUNT(o); }' $in`: "words",
		`pigforeach 'FLATTEN(TOKENIZE($4)), *' $in`:  "usual",
		`piglimit 100000000 $in`:                     "usual",
		`pigsample 0.5 $in`:                          "usual",
		`pigrank $in`:                                all,
		`pigunion --typed $in $in`:                   all,
		`pigstream cat $in`:                          all,
		`pigsplit /dev/stdout true out '$0 > 1' $in`: all,
		`pigsplit --by '$2' 'keys/{}.gz' $in`:        "usual",
		`pigload --format tsv --no-header $in`:       all,
		`pigload $in.csv`:                            "usual",
		`pigload $in.jsonl`:                          "usual",
		`pigfilter true $in.gz $in.zst`:              "usual",
		`pigstore --format jsonl $in`:                all,
		`pigstore --format table $in`:                "usual",
		`pigstore -o out.gz $in; pigstore -o out.zst $in; pigstore -o out.bz2 narrow`: "usual",
	} {
		for input := range strings.FieldsSeq(inputs) {
			t.Run(strings.TrimPrefix(strings.Fields(line)[0], "pig")+"/"+input, func(t *testing.T) {
				var peaks [2]int64
				for i, reader := range []io.Writer{new(trickleReader), io.Discard} {
					peaks[i] = m.measure(t, "export PIG_THREADS=16; in="+input+[]string{"10", ""}[i]+"; "+line, reader)
				}
				within(t, fmt.Sprintf("%s (%d MiB on a tenth)", line, peaks[1]/mebibyte), max(peaks[0], peaks[1]), 64*mebibyte)
			})
		}
	}
}
