package jvm

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestFetchAllChecksSums(t *testing.T) {
	served := map[string]string{"/repo/a/pig-1.jar": "pig", "/repo/b/lib-1.jar": "tampered"}
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = append(asked, r.URL.Path)
		_, _ = io.WriteString(w, served[r.URL.Path])
	}))
	defer server.Close()
	mirror, _ := url.Parse(server.URL + "/repo")
	pinned := sumOf([]byte("pig")) + "  a/pig-1.jar\n" + sumOf([]byte("lib")) + "  b/lib-1.jar\n"
	folder := t.TempDir()
	jars := func() []string { return matches(filepath.Join(folder, "*")) }

	err := fetchAll(io.Discard, mirror, pinned, folder)
	if err == nil || !strings.Contains(err.Error(), "SHA-256") || len(jars()) > 0 {
		t.Fatalf("a tampered jar gave %v, and left %v", err, jars())
	}

	served["/repo/b/lib-1.jar"] = "lib"
	if err := fetchAll(io.Discard, mirror, pinned, folder); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"lib-1.jar", "lib-0.jar"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte("damaged or old"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	asked = nil
	err = fetchAll(io.Discard, mirror, pinned, folder)
	if err != nil || len(jars()) != 2 || !slices.Equal(asked, []string{"/repo/b/lib-1.jar"}) {
		t.Fatalf("a repair gave %v, asked for %v, and left %v", err, asked, jars())
	}
}

func TestMirrorOfSettings(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	settings := `<settings><mirrors>
		<mirror><mirrorOf>*, !central</mirrorOf><url>https://other.example</url></mirror>
		<mirror><mirrorOf>central</mirrorOf><url> https://mirror.example/maven </url></mirror>
	</mirrors></settings>`
	if err := os.Mkdir(filepath.Join(home, ".m2"), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(home, ".m2", "settings.xml"), []byte(settings), 0o666); err != nil {
		t.Fatal(err)
	}
	if got := mirrorOfSettings(); got != "https://mirror.example/maven" {
		t.Fatalf("got %q", got)
	}
}
