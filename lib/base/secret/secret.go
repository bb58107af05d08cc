// Package secret finds the credentials in URLs and in Hadoop's properties, and masks them.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Mask stands for credentials. A number may follow it.
const Mask = "***"

// MaskURL masks the user and the password, and the whole query if any of it may be secret.
func MaskURL(url string) string {
	name, rest, found := strings.Cut(url, "://")
	if !found {
		return url
	}
	public := name + "://"
	user := strings.TrimSuffix(rest, withoutUser(rest))
	rest = rest[len(user):]
	if user != "" && !isMask(strings.TrimSuffix(user, "@")) {
		user = Mask + "@"
	}
	end := strings.IndexAny(rest, "?#")
	if end >= 0 && strings.HasPrefix(name, "http") && !isMask(rest[end+1:]) && slices.ContainsFunc(strings.Split(rest[end+1:], "&"), mayBeSecret) {
		rest = rest[:end] + "?" + Mask
	}
	return public + user + rest
}

func isMask(text string) bool { return strings.TrimRight(text, "0123456789") == Mask }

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
	return len(text) > longestPlainValue || parameter != "" && !strings.Contains(plainParameters, " "+strings.ToLower(name)+" ")
}

var (
	urlPattern      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[a-z][a-z0-9]*://[^\s'"\\]*[^\s'"\\:;,)]`) })
	propertyPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`((?:fs|spark)\.[\w.-]+)('?[ \t=]+'?)[^\s']+`) })
)

// Redact takes the credentials out of the URLs and the properties that a text quotes.
func Redact(text string) string {
	if strings.Contains(text, "://") {
		text = urlPattern().ReplaceAllStringFunc(text, redactList)
	}
	if !strings.Contains(text, "fs.") && !strings.Contains(text, "spark.") {
		return text
	}
	return propertyPattern().ReplaceAllStringFunc(text, func(setting string) string {
		parts := propertyPattern().FindStringSubmatch(setting)
		if !IsProperty(parts[1]) {
			return setting
		}
		return parts[1] + parts[2] + Mask
	})
}

// redactList takes URLs with commas between them.
func redactList(list string) string {
	for i := range len(list) {
		if list[i] == ',' && startsWithScheme(list[i+1:]) {
			return MaskURL(list[:i]) + "," + redactList(list[i+1:])
		}
	}
	return MaskURL(list)
}

func startsWithScheme(text string) bool {
	name, _, found := strings.Cut(text, "://")
	return found && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz3") == ""
}

// HasUser reports whether a URL has USER:PASSWORD@ before its host.
func HasUser(url string) bool {
	_, rest, _ := strings.Cut(url, "://")
	return withoutUser(rest) != rest
}

// IsProperty reports whether a property is a key, a token or a password of an object store or of Spark.
func IsProperty(key string) bool {
	if name, isSparks := strings.CutPrefix(key, "spark."); isSparks {
		// Spark hides much the same in its own pages.
		holds := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
		return slices.ContainsFunc([]string{"secret", "password", "token", "accesskey", "access.key", "access_key", "account.key"}, holds)
	}
	last := strings.ToLower(key[strings.LastIndex(key, ".")+1:])
	isSecret := strings.Contains(last, "key") || strings.Contains(last, "secret") || last == "token" || last == "password"
	return isSecret && (strings.HasPrefix(key, "fs.s3") || strings.HasPrefix(key, "fs.gs."))
}
