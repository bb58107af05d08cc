// Package built gives tests the commands as binaries.
package built

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
)

// Use builds every command, once for the whole run, and puts them first on the PATH.
func Use(t *testing.T) {
	t.Helper()
	if err := buildOnce(); err != nil {
		t.Fatal(err)
	}
}

var buildOnce = sync.OnceValue(func() error {
	module, err := exec.Command("go", "env", "GOMOD").Output()
	if err != nil {
		return err
	}
	root, bin, cgo, guide, tags := filepath.Dir(string(module)), "bin", "0", cmp.Or(os.Getenv("PGO"), "bench/cpu.pgo"), commandTags()
	switch {
	case Race():
		bin, cgo, guide = "bin/race", "1", "off"
	case strings.Contains(tags, "purego"):
		bin, guide = "bin/portable", "off"
	case tags != "":
		bin = "bin/tagged"
	}
	if err := watchSources(root); err != nil {
		return err
	}
	build := exec.Command("go", "build", fmt.Sprint("-race=", Race()), "-tags", tags, "-trimpath", "-pgo", guide, "-ldflags", "-s -w", "-o", bin+"/", "./cmd/...")
	build.Dir = root
	build.Env = append(os.Environ(), "CGO_ENABLED="+cgo)
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	// Under nohup or & these are ignored, which the commands would inherit. One that is caught is not.
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	// The user's own ~/.pigbootup and ~/.pig_history must play no part.
	if err := os.Setenv("HOME", filepath.Join(root, "test", "no-home")); err != nil {
		return err
	}
	return os.Setenv("PATH", filepath.Join(root, bin)+string(os.PathListSeparator)+os.Getenv("PATH"))
})

// Race reports whether the tests run under the race detector. Then so do the commands.
func Race() bool { return buildSetting("-race") == "true" }

// commandTags returns those of the test's build tags that change the commands.
func commandTags() string {
	tags := strings.Split(buildSetting("-tags"), ",")
	return strings.Join(slices.DeleteFunc(tags, func(tag string) bool { return tag != "purego" && tag != "poison" }), ",")
}

func buildSetting(flag string) string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == flag {
				return setting.Value
			}
		}
	}
	return ""
}

// watchSources looks at every source file, because go test reuses an earlier result unless a file that
// the test itself looked at has changed.
func watchSources(root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir
		}
		if extension := filepath.Ext(path); extension == ".go" || extension == ".s" {
			_, err = os.Stat(path)
		}
		return err
	})
}
