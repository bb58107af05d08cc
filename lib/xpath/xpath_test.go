package xpath_test

import (
	"strings"
	"testing"

	"pigpipe/lib/xpath"
)

func TestPathsBeyondTheSubsetAreRefused(t *testing.T) {
	for _, text := range []string{"", "a[", "a[b='c]", "a | b", "a[b > 1]", "a[b=1]", "child::a", "sum(a)", "count(a", "a///b", "a/@", strings.Repeat("a[", 2000)} {
		if _, err := xpath.Compile(text); err == nil {
			t.Errorf("%.20q is taken", text)
		}
	}
}

func TestMalformedDocumentsAreRefused(t *testing.T) {
	deep := strings.Repeat("<a>", 2000) + strings.Repeat("</a>", 2000)
	for _, text := range []string{"", "text", "<a>", "</a>", "<a></b>", "<a/><b/>", "<a/>x", "<a>&nbsp;</a>", deep} {
		if _, err := xpath.Parse(text); err == nil {
			t.Errorf("%.20q is taken", text)
		}
	}
}
