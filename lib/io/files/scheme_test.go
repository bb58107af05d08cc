package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// folderSystem keeps its files in a local folder. It has none of the optional methods.
type folderSystem struct{ root string }

func (s folderSystem) at(path string) string {
	_, rest := Split(path)
	return filepath.Join(s.root, rest)
}

func (s folderSystem) Stat(path string) (fs.FileInfo, error)   { return os.Stat(s.at(path)) }
func (s folderSystem) List(path string) ([]fs.DirEntry, error) { return os.ReadDir(s.at(path)) }
func (s folderSystem) Rename(from, to string) error            { return os.Rename(s.at(from), s.at(to)) }
func (s folderSystem) RemoveAll(path string) error             { return os.RemoveAll(s.at(path)) }

func (s folderSystem) MkdirAll(path string, mode fs.FileMode) error {
	return os.MkdirAll(s.at(path), mode)
}

func (s folderSystem) Open(path string, offset int64) (io.ReadCloser, error) {
	return local{}.Open(s.at(path), offset)
}

func (s folderSystem) Append(path string, mode fs.FileMode) (io.WriteCloser, error) {
	return local{}.Append(s.at(path), mode)
}

func TestMinimalSystem(t *testing.T) {
	before := schemes
	t.Cleanup(func() { schemes = before })
	schemes = append(slices.Clone(schemes), withHeavyClient(Scheme{Name: "demo"}))
	Register("demo", func() (System, error) { return folderSystem{t.TempDir()}, nil })
	expect := func(what string, got, want error) {
		t.Helper()
		if !errors.Is(got, want) {
			t.Fatalf("%s: got %v, want %v", what, got, want)
		}
	}

	expect("mkdir", Mkdir("demo://host/a", 0o777), nil)
	expect("mkdir again", Mkdir("demo://host/a", 0o777), fs.ErrExist)
	expect("mkdir -p", MkdirAll("demo://host/a/b/c", 0o777), nil)
	expect("rmdir of a full folder", Rmdir("demo://host/a/b"), syscall.ENOTEMPTY)
	expect("rename", Rename("demo://host/a/b/c", "demo://host/a/d"), nil)
	expect("rename to another scheme", Rename("demo://host/a/d", "elsewhere"), syscall.EXDEV)
	expect("rmdir", Rmdir("demo://host/a/b"), nil)
	entries, err := ReadDir("demo://host/a")
	if err != nil || len(entries) != 1 || entries[0].Name() != "d" || !entries[0].IsDir() {
		t.Fatalf("the folder holds %v, %v", entries, err)
	}
	if err := Touch("demo://host/a"); !errors.Is(err, errors.ErrUnsupported) {
		t.Errorf("touch: %v", err)
	}
	expect("discard", Discard("demo://host/a"), nil)
	_, err = Stat("demo://host/a")
	expect("stat", err, fs.ErrNotExist)
}

func TestMissingClientNamesTheFullBinary(t *testing.T) {
	if _, err := Stat("hdfs:///a"); err == nil || !strings.Contains(err.Error(), "hdfs:// needs the command pigpipe") {
		t.Errorf("got %v", err)
	}
}
