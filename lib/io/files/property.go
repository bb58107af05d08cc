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
			return Variable("PIG_S3A_", name)
		}
	}
	return ""
}

// Variable spells the name of a property as that of an environment variable.
func Variable(prefix, name string) string { return prefix + strings.Map(variableCharacter, name) }

func variableCharacter(c rune) rune {
	if c > unicode.MaxASCII || !unicode.IsLetter(c) && !unicode.IsDigit(c) {
		return '_'
	}
	return unicode.ToUpper(c)
}
