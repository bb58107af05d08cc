package dataset

import (
	"testing"

	"pigpipe/lib/lang/schema"
	"pigpipe/lib/lang/syntax"
)

func TestListsUnite(t *testing.T) {
	parse := func(fields string) schema.Schema {
		s, err := syntax.ParseSchema("x:{("+fields+")}", schema.Bytearray)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	for _, c := range [][3]string{
		{"item:int", "element:long", "item:long"},
		{"a:int", "b:int", "a:int, b:int"},
		{"element:bytearray", "a:int, b:int", "a:int, b:int"},
		{"a:int", "element:bytearray", "a:int"},
	} {
		got, err := unite(parse(c[0]), parse(c[1]))
		if err != nil || !isSame(got[0].Type, parse(c[2])[0].Type) {
			t.Errorf("%s and %s give %v, %v", c[0], c[1], got, err)
		}
	}
}
