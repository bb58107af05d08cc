package expr

import (
	"slices"
	"strings"

	"pigpipe/lib/base/ascii"
	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

// foreignNames has, on each line, what SQL, awk or Miller call something, and then how it is written here.
const foreignNames = `length len strlen char_length character_length array_length cardinality: SIZE(x)
substr mid: SUBSTRING(text, start, end), which counts from 0
left: SUBSTRING(text, 0, n)
right: SUBSTRING(text, SIZE(text) - n, SIZE(text))
toupper ucase: UPPER(text)
tolower lcase: LOWER(text)
strip btrim: TRIM(text)
index instr strpos position locate charindex: INDEXOF(text, part), which counts from 0
split split_part splitax string_split str_split string_to_array: STRSPLIT(text, pattern)[0]
sub gsub gensub regexp_replace: REPLACE(text, pattern, replacement)
match regexp regexp_like regexp_matches rlike like contains: text ~ "pattern"
regexp_extract regexp_substr regextract: REGEX_EXTRACT(text, pattern, group)
starts_with: STARTSWITH(text, start)
ends_with: ENDSWITH(text, end)
printf format fmtnum lpad rpad: SPRINTF(format, x, ...)
concat_ws: CONCAT(a, "-", b)
int trunc truncate: (long)x
cast convert to_number tonumber: (long)x, (double)x or NUMBER(text)
ceiling: CEIL(x)
ln: LOG(x)
power: POW(x, y)
mod: x % y
rand: RANDOM()
ifnull nvl isnull: COALESCE(x, otherwise)
nullif: IF(x == y, null, x)
iif iff ifelse: IF(condition, then, otherwise)
greatest: IF(a > b, a, b)
least: IF(a < b, a, b)
mean average: AVG(x)
std stdev stddev_samp: STDDEV(x)
var var_samp: VARIANCE(x)
quantile quantile_cont percentile_cont approx_percentile approx_quantile: PERCENTILE(x, 95)
approx_count_distinct approx_distinct uniq nunique n_unique distinct_count: COUNT(DISTINCT x)
count_if countif: SUM(condition)
any_value arbitrary: FIRST(x)
group_concat string_agg listagg: BagToString(rows.x, ",")
array_agg list collect_list: rows.x
unnest explode: FLATTEN(x)
array_contains list_contains: x IN list
lag shift: PREV(x)
lead: NEXT(x)
cumsum: RUNNING_SUM(x)
delta: x - PREV(x)
ffill fill_down forward_fill: FILL(x)
rolling_mean slwin: MOVING_AVG(x, n)
rolling_sum: MOVING_SUM(x, n)
cummax: RUNNING_MAX(x)
cummin: RUNNING_MIN(x)
rank dense_rank: ROW_NUMBER() after pigsort, or use pigrank, which gives ties one rank and has --within KEYS
correlation pearson: CORR(x, y)
arg_max argmax max_by: pigfilter --by key 'x == MAX(x)'
arg_min argmin min_by: pigfilter --by key 'x == MIN(x)'
mode: piggroup 'key, x' -g 'key, x, COUNT(*) AS n' | pigfilter --by key 'n == MAX(n)'
current_timestamp current_date getdate sysdate systime today: NOW()
strftime date_format to_char sec2gmt: ToString(time, "%Y-%m-%d")
strptime to_date to_timestamp str_to_date from_unixtime date timestamp: ToDate(text, pattern)
mktime epoch unix_timestamp gmt2sec: ToUnixTime(time)
date_trunc time_bucket date_bin: BUCKET(time, "1h")
date_add dateadd date_sub: time + "90m"
datediff date_diff timestampdiff age: later - earlier, which gives seconds
year: GetYear(time)
month: GetMonth(time)
day dayofmonth: GetDay(time)
dayofweek weekday isodow dow dayname getdayofweek getweekday: ToString(time, "e"), which is 1 on Monday, or ToString(time, "EEE")
hour: GetHour(time)
minute: GetMinute(time)
second: GetSecond(time)
json_value get_json_object json_extract_string: JSON_EXTRACT(json, path)
sha sha2 hash: SHA256(text)
to_base64 base64_encode: BASE64(text)
unbase64 base64_decode: FROM_BASE64(text)`

// functionHint says what an unknown function's name may have been meant for, or returns "".
func functionHint(name string, known []string) string {
	lower := strings.ToLower(name)
	for line := range strings.SplitSeq(foreignNames, "\n") {
		names, ours, _ := strings.Cut(line, ": ")
		if slices.Contains(strings.Fields(names), lower) {
			return "write " + ours
		}
	}
	nearest := schema.Nearest(name, known)
	plain := func(s string) string { return strings.ReplaceAll(strings.ToLower(s), "_", "") }
	// A slip of the fingers changes a letter or swaps two. More than that is another word.
	distance := ascii.EditDistance(plain(name), plain(nearest))
	isSwap := distance == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(plain(name)))), slices.Sorted(slices.Values([]rune(plain(nearest)))))
	if nearest != "" && (distance <= min(len(name)/3, 1+len(name)/7) || isSwap) {
		return "the nearest is " + nearest
	}
	return ""
}

// hyphenatedName returns the name of a field, such as user-id, of which x is a part in the source text. Else it returns "".
func (s *scope) hyphenatedName(x *syntax.Name) string {
	if s.rules.NoTypoChecks || x.Source == nil {
		return ""
	}
	for _, outer := range s.schema {
		for _, f := range append(schema.Schema{outer}, outer.Fields...) {
			name := schema.ShortName(f.Name)
			if !strings.Contains(name, "-") {
				continue
			}
			around := x.Source.Text[max(x.Offset-len(name)+1, 0):min(x.Offset+len(name), len(x.Source.Text))]
			if strings.Contains(strings.ToLower(around), strings.ToLower(name)) {
				return name
			}
		}
	}
	return ""
}

type hyphenError struct {
	*schema.UnknownNameError
	meant string
}

func (e hyphenError) Unwrap() error { return e.UnknownNameError }

func (e hyphenError) Error() string {
	return "no field is named " + e.Name + ": a hyphen subtracts, so put the name in backquotes, as in " + backquoted(e.meant)
}
