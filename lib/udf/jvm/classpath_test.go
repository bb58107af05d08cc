package jvm

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCacheWithoutHomeIsPrivate(t *testing.T) {
	temp := t.TempDir()
	t.Setenv("HOME", "")
	t.Setenv("XDG_CACHE_HOME", "")
	t.Setenv("TMPDIR", temp)
	cache := CacheDir()
	if !strings.HasPrefix(cache, temp) {
		t.Fatalf("the cache is %s", cache)
	}
	if err := os.Chmod(filepath.Dir(cache), 0o777); err != nil {
		t.Fatal(err)
	}
	if strings.HasPrefix(CacheDir(), temp) {
		t.Fatal("the cache is in a folder that others can write")
	}
}
