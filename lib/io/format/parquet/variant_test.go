package parquet

import (
	"strings"
	"testing"

	"pigpipe/lib/engine/value"
)

func variantJSON(data string) (_ string, err error) {
	defer recoverDamage(&err)
	w := variantWriter{arena: new(value.Arena), metadata: "\x01\x02\x00\x01\x02ab"}
	err = w.binary(data, 0)
	return string(w.json), err
}

func TestBinaryVariants(t *testing.T) {
	// An object of a: [-2, "hi"] and b: -0.01, whose values are stored in the other order.
	const object = "\x02\x02\x00\x01\x06\x00\x10" + "\x20\x02\xff\xff\xff\xff" + "\x03\x02\x00\x02\x05\x0c\xfe\x09hi"
	got, err := variantJSON(object)
	if want := `{"a":[-2,"hi"],"b":-0.01}`; got != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	for n := range len(object) {
		if got, err := variantJSON(object[:n]); err == nil {
			t.Errorf("the first %d bytes give %s", n, got)
		}
	}
	for name, data := range map[string]string{
		"deep":   strings.Repeat("\x03\x01\x00\x00", 1000) + "\x00",
		"shared": strings.Repeat("\x03\x02\x00\x00\x00", 60) + "\x40\x00\x00\x01\x00" + strings.Repeat("x", 1<<16),
	} {
		if _, err := variantJSON(data); err == nil || !strings.Contains(err.Error(), "more than") {
			t.Errorf("%s: %v", name, err)
		}
	}
}
