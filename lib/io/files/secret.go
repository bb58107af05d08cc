package files

import (
	"fmt"
	"hash/fnv"
	"os"
	"strings"
	"sync"

	"pigpipe/lib/base/secret"
)

// A URL may hold credentials: a user and a password, or a signed query. It is known by a public name that masks them, with a number
// if it would be another URL's too. Only the environment has the whole URL, so no message, command line or $FILENAME can show them.

var concealed struct {
	sync.Mutex
	urls map[string]string // by public name
}

// Conceal returns the public name of a path, which this process and its children can then open.
func Conceal(path string) string {
	public := secret.MaskURL(path)
	if public == path || !SchemeOf(path).IsWeb {
		return path
	}
	concealed.Lock()
	defer concealed.Unlock()
	if concealed.urls == nil {
		concealed.urls = map[string]string{}
	}
	name := public
	for n := 2; concealed.urls[name] != "" && concealed.urls[name] != path; n++ {
		name = strings.Replace(public, secret.Mask, fmt.Sprint(secret.Mask, n), 1)
	}
	concealed.urls[name] = path
	_ = os.Setenv(urlVariable(name), path) // one with a NUL could not be fetched either
	return name
}

// Reveal returns the whole URL that a public name stands for.
func Reveal(name string) (string, error) {
	_, rest, _ := strings.Cut(name, "://")
	if !strings.HasPrefix(rest, secret.Mask) && !strings.Contains(rest, "?"+secret.Mask) {
		return name, nil
	}
	whole := os.Getenv(urlVariable(name))
	if whole == "" {
		return "", fmt.Errorf("its credentials were left out of the script: set %s to the whole URL", urlVariable(name))
	}
	return whole, nil
}

// urlVariable returns the environment variable that has the whole URL of a public name.
func urlVariable(name string) string {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(name)) // a hash never fails
	return fmt.Sprintf("PIG_URL_%016X", sum.Sum64())
}
