package jvm

import (
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// MirrorVariable names a Maven repository to use in the place of Maven Central.
const MirrorVariable = "PIG_MAVEN_MIRROR"

const mavenCentral = "https://repo.maven.apache.org/maven2"

// pinnedJars has a line for each jar, as sha256sum writes it, with its path in a Maven repository.
//
//go:embed jars.sha256
var pinnedJars string

// Setup fetches Apache Pig's jars into the cache, and proves that a JVM starts with them. It tells log what it does.
func Setup(log io.Writer) error {
	mirror, err := url.Parse(cmp.Or(os.Getenv(MirrorVariable), mirrorOfSettings(), mavenCentral))
	if err != nil {
		return fmt.Errorf("the Maven mirror is no URL: %w", errors.Unwrap(err))
	}
	if err := fetchAll(log, mirror, pinnedJars, SetupDir()); err != nil {
		return err
	}
	guest := New(nil)
	_, err = guest.Open(functionService)
	if err := cmp.Or(err, guest.Stop()); err != nil {
		return err
	}
	_, err = fmt.Fprintln(log, "pig: Java is set up in", CacheDir())
	return err
}

// mirrorOfSettings returns the mirror of Maven Central that ~/.m2/settings.xml names, or "".
func mirrorOfSettings() string {
	text, _ := os.ReadFile(filepath.Join(os.Getenv("HOME"), ".m2", "settings.xml")) // most users have none
	var settings struct {
		Mirrors []struct {
			Of  string `xml:"mirrorOf"`
			URL string `xml:"url"`
		} `xml:"mirrors>mirror"`
	}
	_ = xml.Unmarshal(text, &settings) // likewise
	for _, mirror := range settings.Mirrors {
		of := strings.Split(strings.Join(strings.Fields(mirror.Of), ""), ",")
		covers := slices.Contains(of, "central") || slices.Contains(of, "*") || slices.Contains(of, "external:*")
		if covers && !slices.Contains(of, "!central") {
			return strings.TrimSpace(mirror.URL)
		}
	}
	return ""
}

// fetchAll makes a folder hold the pinned jars, and no others.
func fetchAll(log io.Writer, mirror *url.URL, pinned, folder string) error {
	sums := map[string]string{}
	var wanted, missing []string
	for line := range strings.Lines(pinned) {
		sum, artifact, _ := strings.Cut(strings.TrimSpace(line), "  ")
		jar := filepath.Join(folder, path.Base(artifact))
		sums[artifact], wanted = sum, append(wanted, jar)
		if content, err := os.ReadFile(jar); err != nil || sumOf(content) != sum {
			missing = append(missing, artifact)
			wanted = wanted[:len(wanted)-1]
		}
	}
	for _, jar := range matches(filepath.Join(folder, "*.jar")) {
		if !slices.Contains(wanted, jar) {
			_ = os.Remove(jar) // a damaged one that stays is found by the next set-up too
		}
	}
	if len(missing) > 0 {
		_, _ = fmt.Fprintf(log, "pig: fetching %d jars from %s\n", len(missing), mirror.Redacted())
	}
	// Pig's own jar marks the folder as complete, so it comes last.
	if i := slices.Index(missing, pigJar(missing)); i >= 0 {
		missing[i], missing[len(missing)-1] = missing[len(missing)-1], missing[i]
	}
	for _, artifact := range missing {
		source := mirror.JoinPath(artifact)
		err := buildOnce(filepath.Join(folder, path.Base(artifact)), func(scratch string) (string, error) {
			content, err := download(source)
			if err == nil && sumOf(content) != sums[artifact] {
				err = fmt.Errorf("its SHA-256 is %s, and should be %s", sumOf(content), sums[artifact])
			}
			if err != nil {
				return "", err
			}
			jar := filepath.Join(scratch, "jar")
			return jar, os.WriteFile(jar, content, 0o666)
		})
		if err != nil {
			return fmt.Errorf("cannot fetch %s: %w; %s can name another repository", source.Redacted(), err, MirrorVariable)
		}
	}
	return nil
}

func sumOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// download also reads a local repository, such as ~/.m2/repository.
func download(source *url.URL) ([]byte, error) {
	if source.Scheme == "" || source.Scheme == "file" {
		return os.ReadFile(source.Path)
	}
	const mostBytes = 256 << 20
	client := http.Client{Timeout: 15 * time.Minute}
	response, err := client.Get(source.String())
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = response.Body.Close() }() // it is only read
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, mostBytes))
}
