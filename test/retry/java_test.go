//go:build java

package retry

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"pigpipe/test/built"
)

func TestJarsTravel(t *testing.T) {
	built.Use(t)
	cache := os.Getenv("JAVA_CACHE")
	testscript.Run(t, testscript.Params{Dir: "java", Setup: func(env *testscript.Env) error {
		env.Setenv("JAVA_CACHE", cache)
		env.Setenv("XDG_CACHE_HOME", filepath.Dir(filepath.Dir(cache)))
		return nil
	}})
}
