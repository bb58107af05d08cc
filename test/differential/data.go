package main

import (
	"fmt"
	"strings"
)

// Most values come from a short list, so that keys meet. The others are awkward or can't be read.
var (
	plainData = map[string]string{
		"int":        "0 | 1 | 2 | 3 | 7 | -1 | 10",
		"long":       "0 | 1 | 2 | 3 | 7 | -5 | 5000000000",
		"float":      "1 | 2.0 | 0.5 | -1.25 | 3 | 0.1",
		"double":     "1 | 2.0 | 2.5 | -0.75 | 7 | 0.1 | 1234.567",
		"biginteger": "0 | 1 | 2 | -7 | 123456789012345678901234567890",
		"bigdecimal": "1 | 2 | 0.25 | -7.5 | 12345678901234567890.125",
		"chararray":  "a | b | ab | Ab | 1 | 7 | a b c | pig latin",
		"bytearray":  "1 | 2 | 3 | 7 | 2.5 | a | b | 10",
		"boolean":    "true | false",
		"datetime":   "2020-01-31T10:20:30.400Z | 2020-02-29T00:00:00.000Z | 1999-12-31T23:59:59.999Z | 2021-01-03T12:00:00.000Z",
	}
	oddData = map[string]string{
		"int":        "2147483647 | -2147483648 | 2147483648 | 007 | +4 | 3.9 | -3.9 | 1e2 |  5 | 5  | 5L | x | 0x10 | - | 100000",
		"long":       "9223372036854775807 | -9223372036854775808 | 9223372036854775808 | 12L | 2.5 | 1e10 |  8 | x | 1_000",
		"float":      "1e10 | 1.5f | 16777217 | 1e-5 | NaN | Infinity | .5 | 5. | x | 3.4e39 | 123456.789",
		"double":     "1e7 | 1e-4 | 0.001 | 2.5d | 2.5F | NaN | -Infinity | 1e308 | 9999999.5 | x |  4.5  | 1,5 | -2.5",
		"biginteger": "+3 | 007 | -99999999999999999999",
		"bigdecimal": "1E+3 | 1e-9 | 0.500 | 100.10 | .75",
		"chararray":  "é | Straße | 日本語 | 😀x |  pad  | a,b | x=1;y=2 | 2.5 | -3 | true | \"q\" | it's | a\\b | a*b | 2020-03-01 | null | A | a  b | 1e3 | a#b",
		"bytearray":  "007 | 1.0 | -4 | 1e2 |  6 | é | true | 2020-03-01 | 5000000000 | a b | 3L | 0",
		"boolean":    "TRUE | False | 1 | 0 | yes |  true",
		"datetime":   "2020-03-08 | 2020-06-15T01:02:03+05:30 | 1969-07-20T20:17:40-08:00 | 2020 | 2020-12-31T23:59 | x | 2020-13-01 | 2020-01-01 10:00:00",
	}
)

// load writes an input file and the LOAD that reads it.
func (g *generator) load() relation {
	fields := g.columns(g.between(3, 7), 2)
	rows := g.between(4, 11)
	delimiter, using := "\t", g.sometimes(20, " USING PigStorage()")
	if g.chance(20) {
		delimiter, using = "|", " USING PigStorage('|')"
	}
	var text strings.Builder
	for range rows {
		row := fields
		if g.chance(6) {
			row = fields[:g.IntN(len(fields))]
		}
		text.WriteString(join(row, delimiter, func(f field) string { return g.datum(f.shape, true) }))
		text.WriteString(g.sometimes(5, delimiter+"extra") + "\n")
	}
	r := relation{alias: g.fresh("L"), fields: fields, rows: rows}
	g.files[r.alias+".tsv"] = text.String()
	as := " AS (" + declare(fields) + ")"
	if g.chance(12) {
		as, r.fields, r.unknown = "", untyped(len(fields)), true
	}
	g.say("%s = LOAD '%s.tsv'%s%s", r.alias, r.alias, using, as)
	return r
}

// columns invents a schema. Names repeat between schemas, so that joins and unions have some to settle.
func (g *generator) columns(width, depth int) []field {
	fields := make([]field, width)
	for i := range fields {
		s := g.someShape(depth)
		letter := s.kind[:2]
		if strings.Contains("int long float double", s.kind) {
			letter = "n"
		} else if strings.HasPrefix(s.kind, "big") {
			letter = s.kind[:4]
		}
		fields[i] = field{fmt.Sprint(letter, "_", i), s}
	}
	return fields
}

func (g *generator) someShape(depth int) shape {
	if depth == 0 || !g.chance(11*depth) {
		return scalar(pick(g, commonScalars))
	}
	s := shape{kind: g.word("tuple | bag | bag | map")}
	switch {
	case s.kind != "map":
		s.fields = g.columns(g.between(1, 3), depth-1)
	case g.chance(60):
		s.fields = []field{{shape: scalar(g.word("int | chararray | double | long"))}}
	}
	return s
}

func (g *generator) datum(s shape, outermost bool) string {
	if g.chance(11) {
		return ""
	}
	tuple := func() string {
		return "(" + join(s.fields, ",", func(f field) string { return g.datum(f.shape, false) }) + ")"
	}
	switch {
	case s.isScalar() && g.chance(18):
		if odd := g.word(oddData[s.kind]); outermost || !strings.ContainsAny(odd, ",#") {
			return odd
		}
		fallthrough
	case s.isScalar():
		return g.word(plainData[s.kind])
	case outermost && g.chance(4):
		return g.word("x | 12 | () | {} | []")
	case s.kind == "tuple":
		return tuple()
	case s.kind == "bag":
		return "{" + join(make([]struct{}, g.IntN(4)), ",", func(struct{}) string { return tuple() }) + "}"
	}
	item := scalar("bytearray")
	if s.fields != nil {
		item = s.fields[0].shape
	}
	return "[" + join(some(g, []string{"a", "b", "k"}, 3), ",", func(key string) string { return key + "#" + g.datum(item, false) }) + "]"
}
