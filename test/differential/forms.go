package main

import (
	"slices"
	"strings"
)

// A form is the text of an expression with holes:
//
//	<int>   an expression of that type     <~int>  one that Pig widens or casts to it
//	<*int>  a bag of one such field        <cond>  a condition
//	<bag>, <map>, <text>, <any>  a field   <cmp> and the other keys of words: one of their choices
//
// In the forms that several types share, T stands for the type.
var (
	anyTypeForms = []string{
		"(<cond> ? <T> : <T>)", "(<cond> ? <T> : null)", "(CASE WHEN <cond> THEN <T> WHEN <cond> THEN <T> ELSE <T> END)",
		"(CASE <int> WHEN 1 THEN <T> WHEN <int> THEN <T> END)", "(CASE <chararray> WHEN 'a' THEN <T> ELSE <T> END)",
	}
	numberForms = []string{
		"(<T> <op> <~T>)", "(<~T> <op> <T>)", "(<T> <op> <T> <op> <T>)", "(<cond> ? <~T> : <T>)",
		"((T)<number>)", "MIN(<*T>)", "MAX(<*T>)",
	}
	// Pig can't negate a big number, and stops at one that it can't read.
	machineNumberForms = []string{"(- <T>)", "((T)<bytearray>)", "((T)<chararray>)"}
	forms              = map[string][]string{
		"int": {
			"(<int> / <~int>)", "(<int> % <int>)", "((int)<boolean>)", "((int)STRSPLIT(<text>, <separator>).$0)", "ROUND(<float>)", "ABS(<int>)",
			"INDEXOF(<chararray>, <needle>)", "INDEXOF(<chararray>, <needle>, <small>)", "LAST_INDEX_OF(<chararray>, <needle>)",
			"<getter>(<datetime>)", "<getter>(<datetime>)",
		},
		"long": {
			"(<long> / <~long>)", "(<long> % <long>)", "(<int> % <long>)", "ROUND(<double>)", "ROUND(<bytearray>)", "ABS(<long>)", "SIZE(<any>)", "SIZE(<chararray>)",
			"COUNT(<bag>)", "COUNT(<bag>)", "COUNT_STAR(<bag>)", "SUM(<*int>)", "SUM(<*long>)", "COUNT(TOKENIZE(<chararray>))",
			"<between>(<datetime>, <datetime>)", "ToUnixTime(<datetime>)", "ToMilliSeconds(<datetime>)",
		},
		"float": {"(<float> / <~float>)", "ROUND_TO(<float>, <small>)", "ABS(<float>)"},
		"double": {
			"(<double> / <~double>)", "(<~double> / <double>)", "(<bytearray> <op> <bytearray>)", "CEIL(<~double>)", "FLOOR(<~double>)",
			"SQRT(<~double>)", "ROUND_TO(<double>, <small>)", "ROUND_TO(<double>, <small>, <rounding>)", "ABS(<bytearray>)", "ABS(<double>)",
			"AVG(<*int>)", "AVG(<*long>)", "MIN(<*bytearray>)", "MAX(<*bytearray>)",
		},
		"biginteger": {"(<biginteger> / <~long>)", "(<biginteger> % <biginteger>)", "SUM(<*biginteger>)"},
		"bigdecimal": {"(<bigdecimal> / <divisor>)", "SUM(<*bigdecimal>)", "AVG(<*bigdecimal>)", "AVG(<*biginteger>)"},
		"chararray": {
			"((chararray)<number>)", "((chararray)<number>)", "((chararray)<bytearray>)", "((chararray)<boolean>)", "((chararray)REGEX_EXTRACT_ALL(<text>, <groups>).$1)",
			"CONCAT(<chararray>, <~chararray>)", "CONCAT(<chararray>, '-', <chararray>)", "<recase>(<~chararray>)", "<recase>(<chararray>)",
			"SUBSTRING(<~chararray>, <small>, <small>)", "SUBSTRING(<chararray>, 0, <int>)", "REPLACE(<~chararray>, <regex>, <replacement>)",
			"REGEX_EXTRACT(<~chararray>, <groups>, <small>)", "ToString(<datetime>)", "ToString(<datetime>, <datePattern>)",
			"SPRINTF(<wholeFormat>, <int>)", "SPRINTF(<wholeFormat>, <long>)", "SPRINTF(<realFormat>, <double>)", "SPRINTF(<realFormat>, <float>)",
			"SPRINTF('%s/%5s/%-4S/%b', <number>, <chararray>, <chararray>, <boolean>)", "MIN(<*chararray>)", "MAX(<*chararray>)",
			"BagToString(<listed>)", "BagToString(<listed>, '+')",
		},
		"bytearray": {"CONCAT(<bytearray>, <bytearray>)"},
		"boolean": {
			"((boolean)<bytearray>)", "((boolean)<chararray>)", "((boolean)<int>)", "(<cond> ? true : false)", "IsEmpty(<bag>)",
			"STARTSWITH(<chararray>, <needle>)", "ENDSWITH(<chararray>, <needle>)", "EqualsIgnoreCase(<chararray>, <chararray>)",
		},
		"datetime": {
			"AddDuration(<datetime>, <duration>)", "SubtractDuration(<datetime>, <duration>)", "ToDate((long)<int> * 40000000L)",
			"ToDate(ToString(<datetime>))", "ToDate(ToString(<datetime>, 'yyyy/MM/dd HH:mm'), 'yyyy/MM/dd HH:mm')",
			"ToDate(ToString(<datetime>, 'dd MMM yyyy'), 'dd MMM yyyy', <zone>)", "MIN(<*datetime>)", "MAX(<*datetime>)",
		},
		"cond": {
			"<number> <cmp> <number>", "<int> <cmp> <~int>", "<~double> <cmp> <double>", "<chararray> <cmp> <~chararray>",
			"<bytearray> <cmp> <bytearray>", "<bytearray> <cmp> <int>", "<bytearray> <cmp> <double>", "<datetime> <cmp> <datetime>", "<boolean> == <boolean>",
			"<any> IS NULL", "<any> IS NOT NULL", "<any> IS NOT NULL", "<number> IS NOT NULL", "<chararray> IS NULL",
			"(<cond> AND <cond>)", "(<cond> OR <cond>)", "(<cond> OR <cond> AND <cond>)", "NOT (<cond>)", "<text> MATCHES <regex>", "<recase>(<text>) MATCHES <regex>",
			"<~int> IN (1, 2, <int>)", "<~chararray> IN ('a', 'b', <chararray>)", "NOT IsEmpty(<bag>)", "SIZE(<any>) > 1", "<boolean>",
			"NOT false", "<tuple> == <tuple>", "<map> != <map>",
		},
	}
	inexactForms = []string{
		"SUM(<*double>)", "SUM(<*float>)", "SUM(<*bytearray>)", "AVG(<*double>)", "AVG(<*float>)", "AVG(<*bytearray>)", "<curve>(<~double>)",
	}
	words = map[string]string{
		"op":          "+ | - | *",
		"cmp":         "== | != | != | < | <= | > | >= | >= | eq | lt | gte",
		"small":       "0 | 1 | 1 | 2 | 3",
		"rounding":    "0 | 1 | 2 | 3 | 4 | 5 | 6",
		"divisor":     "2 | 8L | 0.5BD | 10BI",
		"needle":      "'a' | 'b' | ' ' | 'ab' | '' | 'é'",
		"recase":      "UPPER | LOWER | UCFIRST | LCFIRST | TRIM | LTRIM | RTRIM",
		"curve":       "EXP | LOG | LOG10 | CBRT | SIN | COS | TAN | ASIN | ACOS | ATAN | SINH | COSH | TANH",
		"getter":      "GetYear | GetMonth | GetDay | GetHour | GetMinute | GetSecond | GetMilliSecond | GetWeek | GetWeekYear",
		"between":     "YearsBetween | MonthsBetween | WeeksBetween | DaysBetween | HoursBetween | MinutesBetween | SecondsBetween | MilliSecondsBetween",
		"duration":    "'P1D' | 'P1M' | 'P1Y2M3DT4H5M6S' | 'PT36H' | 'P2W' | 'PT0.5S' | 'P-1M'",
		"zone":        "'+02:00' | 'America/New_York' | 'UTC' | 'Asia/Kolkata'",
		"datePattern": "'yyyy-MM-dd' | 'HH:mm:ss.SSS Z' | 'EEE, d MMM yy' | 'xxxx-ww-e' | 'h:mm a' | 'D' | 'MMMM EEEE ZZ'",
		"regex":       `'a' | '.*a.*' | '\\d+' | '[a-c]+' | '\\s+' | '(?i)ab?' | '.' | '^.' | 'b*' | '\\w+ .*' | '[^a]*'`,
		"groups":      `'(\\w)(\\w*)' | '(\\d+)\\.?(\\d*)' | '(a)|(b)' | '^(.*) (.*)$'`,
		"replacement": "'' | '_' | 'xy' | '$0$0'",
		"separator":   `' ' | ',' | '' | '\\s+' | 'a' | '[.=;]'`,
		"key":         "'a' | 'b' | 'k' | 'none'",
		"wholeFormat": "'%d' | '%05d' | '%,d' | '%x' | '%+d' | '%-6d.' | '%s'",
		"realFormat":  "'%f' | '%.2f' | '%8.1f' | '%e' | '%,.0f' | '%g' | '%s'",
	}
	constants = map[string]string{
		"int":        "0 | 1 | 2 | 3 | 7 | 10 | (-2) | 1000",
		"long":       "0L | 1L | 3L | 5000000000L | (-4L)",
		"float":      "0.5f | 2.0F | 0.1f | 1e3f",
		"double":     "0.0 | 1.0 | 2.5 | 0.1 | 1e-3 | (-1.5) | 1.0E10",
		"biginteger": "2BI | 100000000000000000000BI",
		"bigdecimal": "1.5BD | 0.10BD",
		"chararray":  `'a' | 'b' | 'ab' | '' | '7' | 'Pig Latin' | ' x ' | 'it\'s' | '\u00e9'`,
		"boolean":    "true | false",
		"datetime":   "ToDate('2020-02-01T06:00:00Z') | ToDate('2000-01-31') | ToDate(86400000L)",
	}
)

// formsOf lists the ways to compute a scalar type or a condition.
func formsOf(kind string) []string {
	out := slices.Clone(forms[kind])
	if kind == "cond" {
		return out
	}
	shared := anyTypeForms
	if slices.Contains(numbers, kind) {
		shared = slices.Concat(shared, numberForms)
	}
	if slices.Contains(numbers[:4], kind) {
		shared = slices.Concat(shared, machineNumberForms)
	}
	typed := strings.NewReplacer("T>", kind+">", "(T)", "("+kind+")")
	for _, form := range shared {
		out = append(out, typed.Replace(form))
	}
	return out
}
