//go:build java

package jvm

import (
	"strings"
	"testing"
)

func TestGuestOutlivesAnException(t *testing.T) {
	guest := New(map[string]string{"a": "b"})
	defer guest.Stop()
	if _, err := guest.Open("pigpipe.Missing"); err == nil || !strings.Contains(err.Error(), "ClassNotFoundException") {
		t.Fatalf("got %v", err)
	}
	if _, err := guest.Ask("pigpipe.Host", "configure", Map(nil), Strings(nil)); err != nil {
		t.Fatal(err)
	}
}
