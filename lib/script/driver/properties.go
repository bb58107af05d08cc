package driver

import (
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"pigpipe/lib/base/secret"
	"pigpipe/lib/command"
	"pigpipe/lib/io/files"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/script/shell"
)

// readProperties gathers those of -P and then those of -D.
func (o *options) readProperties() (map[string]string, error) {
	properties := map[string]string{}
	for _, path := range o.propertyFiles {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, command.Usagef("%w", err)
		}
		parseProperties(string(text), properties)
	}
	for _, property := range o.properties {
		key, setting, _ := strings.Cut(property, "=")
		properties[key] = setting
	}
	if o.noMultiquery {
		properties["opt.multiquery"] = "false"
	}
	return properties, nil
}

// parseProperties reads Java's format: a key, then =, : or a blank, then the value. Comments start
// with # or !, and a backslash continues a line.
func parseProperties(text string, properties map[string]string) {
	var entry string
	for line := range strings.Lines(text + "\n\n") {
		line = strings.TrimSpace(line)
		if entry == "" && (line == "" || line[0] == '#' || line[0] == '!') {
			continue
		}
		entry += line
		backslashes := len(line) - len(strings.TrimRight(line, `\`))
		if backslashes%2 == 1 {
			entry = entry[:len(entry)-1]
			continue
		}
		key, setting := entry, ""
		end := strings.IndexAny(entry, "=: \t")
		if end >= 0 {
			key, setting = entry[:end], strings.TrimSpace(entry[end:])
			if strings.IndexAny(setting, "=:") == 0 {
				setting = strings.TrimSpace(setting[1:])
			}
		}
		properties[key], entry = unescape(setting), ""
	}
}

// unescape decodes Java's escapes, and drops any other backslash.
func unescape(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, `\`)
		out.WriteString(before)
		if !found {
			return out.String()
		}
		char, _, rest, err := strconv.UnquoteChar(text[len(before):], 0)
		text = after
		if err == nil && strings.ContainsAny(after[:1], `tnrfbu\`) {
			out.WriteRune(char)
			text = rest
		}
	}
}

// set gives a property a value, or prints one or all of them.
func (s *session) set(c *syntax.Grunt) error {
	switch len(c.Args) {
	case 0:
		var lines []string
		for _, key := range slices.Sorted(maps.Keys(s.properties)) {
			lines = append(lines, key+"="+s.properties[key])
		}
		s.print(c, lines...)
	case 1:
		if setting, defined := s.properties[c.Args[0]]; defined {
			s.print(c, c.Args[0]+"="+setting)
		} else {
			s.print(c, c.Args[0]+" is not defined")
		}
	case 2:
		key, setting := c.Args[0], c.Args[1]
		if _, err := strconv.Atoi(setting); key == "default_parallel" && err != nil {
			return syntax.Errorf(c.Pos, "default_parallel must be a whole number")
		}
		if key == "debug" && setting != "on" && setting != "off" {
			return syntax.Errorf(c.Pos, "debug must be on or off")
		}
		if err := s.checkProperty(key, setting); err != nil {
			return syntax.Errorf(c.Pos, "%v", err)
		}
		return s.setProperty(key, setting)
	default:
		return syntax.Errorf(c.Pos, "expected SET KEY VALUE; a value with blanks goes in single quotes")
	}
	return nil
}

// setProperty also passes a file system's property to the stages, through the environment. A secret goes only there.
func (j *job) setProperty(key, setting string) error {
	isSecret := secret.IsProperty(key)
	j.properties[key] = setting
	if isSecret {
		delete(j.properties, key)
	}
	if j.onSpark && strings.HasPrefix(key, "spark.") {
		return j.setSparkProperty(key, setting)
	}
	variable := files.PropertyVariable(key)
	if variable == "" {
		return nil
	}
	if os.Getenv(variable) != setting {
		if err := j.catchUp(); err != nil { // the earlier batches keep the earlier setting
			return err
		}
	}
	switch {
	case j.runs:
	case isSecret:
		j.script.AddCommand(key+", a secret, is left out. Set "+variable+", or give AWS credentials.", ":")
	default:
		j.script.AddCommand(key, "export "+variable+"="+shell.Quote(setting))
	}
	return os.Setenv(variable, setting)
}
