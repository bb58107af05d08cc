package files

import (
	"strings"
	"unicode"
)

// PropertyVariable returns the environment variable through which a script's fs.s3a.* or fs.s3n.* property
// reaches its stages, or "" for any other property. A command line would show it to every user.
func PropertyVariable(key string) string {
	for _, prefix := range []string{"fs.s3a.", "fs.s3n.", "fs.s3."} {
		if name, found := strings.CutPrefix(key, prefix); found {
			return "PIG_S3A_" + strings.Map(variableCharacter, name)
		}
	}
	return ""
}

func variableCharacter(c rune) rune {
	if c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) {
		return '_'
	}
	return unicode.ToUpper(c)
}

// IsSecretProperty reports whether a file system's property holds a key, a token or a password.
func IsSecretProperty(key string) bool {
	last := strings.ToLower(key[strings.LastIndex(key, ".")+1:])
	isSecret := strings.Contains(last, "key") || strings.Contains(last, "secret") || last == "token" || last == "password"
	return isSecret && (PropertyVariable(key) != "" || strings.HasPrefix(key, "fs.gs."))
}
