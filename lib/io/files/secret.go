package files

import (
	"fmt"
	"hash/fnv"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A URL may hold credentials: a user and a password, or a signed query. It is known by a public name that lacks them,
// and only the environment has the whole URL. So no message, command line or $FILENAME can show them.

var concealed struct {
	sync.Mutex
	urls map[string]string // by public name
}

// Conceal returns the public name of a path, which this process and its children can then open.
func Conceal(path string) string {
	if !SchemeOf(path).IsWeb {
		return path
	}
	concealed.Lock()
	defer concealed.Unlock()
	if concealed.urls == nil {
		concealed.urls = map[string]string{}
	}
	public := publicURL(path)
	name := public
	for n := 2; concealed.urls[name] != "" && concealed.urls[name] != path; n++ {
		name = fmt.Sprint(public, "#", n)
	}
	concealed.urls[name] = path
	if public != path {
		_ = os.Setenv(URLVariable(name), path) // one with a NUL could not be fetched either
	}
	return name
}

// Reveal returns the whole URL that a public name stands for.
func Reveal(name string) string {
	whole := os.Getenv(URLVariable(name))
	if whole == "" {
		return name
	}
	return whole
}

// URLVariable returns the environment variable that has the whole URL of a public name.
func URLVariable(name string) string {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(name)) // a hash never fails
	return fmt.Sprintf("PIG_URL_%016X", sum.Sum64())
}

// publicURL drops the user and the password, and the whole query if any of it may be secret.
func publicURL(url string) string {
	name, rest, found := strings.Cut(url, "://")
	if !found {
		return url
	}
	rest = withoutUser(rest)
	end := strings.IndexAny(rest, "?#")
	if end >= 0 && SchemeOf(url).IsWeb && slices.ContainsFunc(strings.Split(rest[end+1:], "&"), mayBeSecret) {
		rest = rest[:end]
	}
	return name + "://" + rest
}

// withoutUser cuts USER:PASSWORD@ off what follows a scheme, also if the password holds a slash that was not escaped.
func withoutUser(rest string) string {
	end := strings.IndexAny(rest+"/", "/?#")
	at := strings.LastIndex(rest[:end], "@")
	_, port, _ := strings.Cut(rest[max(at, strings.LastIndex(rest[:end], "]"))+1:end], ":")
	if strings.Trim(port, "0123456789") != "" && strings.Contains(rest[end:], "@") {
		at = end + strings.Index(rest[end:], "@")
	}
	return rest[at+1:]
}

// plainParameters are the names in a query that are known to select data. Any other may be a credential.
const plainParameters = " format fmt output type export download dl raw page per_page limit offset start end from to " +
	"date day month year lang sheet gid v version ref $limit $offset accesstype "

func mayBeSecret(parameter string) bool {
	const longestPlainValue = 20
	name, text, _ := strings.Cut(parameter, "=")
	isNumber := name == "" || len(parameter) < 5 && strings.Trim(parameter, "0123456789") == ""
	return len(text) > longestPlainValue || !isNumber && !strings.Contains(plainParameters, " "+strings.ToLower(name)+" ")
}

var (
	urlPattern      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[a-z][a-z0-9]*://[^\s'"]*[^\s'":;,)]`) })
	propertyPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(fs\.[\w.-]+)('?[ \t=]+'?)[^\s']+`) })
)

// Redact takes the credentials out of the URLs and the properties that a text quotes.
func Redact(text string) string {
	if strings.Contains(text, "://") {
		text = urlPattern().ReplaceAllStringFunc(text, redactList)
	}
	if !strings.Contains(text, "fs.") {
		return text
	}
	return propertyPattern().ReplaceAllStringFunc(text, func(setting string) string {
		parts := propertyPattern().FindStringSubmatch(setting)
		if !IsSecretProperty(parts[1]) {
			return setting
		}
		return parts[1] + parts[2] + "***"
	})
}

// redactList takes URLs with commas between them.
func redactList(list string) string {
	for i := range len(list) {
		if list[i] == ',' && HasScheme(list[i+1:]) {
			return publicURL(list[:i]) + "," + redactList(list[i+1:])
		}
	}
	return publicURL(list)
}
