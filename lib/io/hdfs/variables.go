package hdfs

import (
	"bytes"
	"maps"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// mostSubstitutions is Hadoop's limit for one value, which ends a loop of variables.
const mostSubstitutions = 20

var variablePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}$ ]+\}`) })

// neededPrefixes start the names of the properties that say where files are and how they are written.
var neededPrefixes = []string{
	"fs.defaultFS", "fs.viewfs.mounttable.", "fs.permissions.", "dfs.nameservices", "dfs.ha.namenodes.", "dfs.namenode.rpc-address",
	"dfs.namenode.kerberos.principal", "dfs.replication", "dfs.blocksize", "hadoop.security.authentication",
}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// expandVariables replaces each ${variable} that has a value, as Hadoop does, and leaves the others.
// Hadoop's start-up scripts and default files define more, so it is asked for a needed property that still has one.
func (s *settings) expandVariables() {
	script, _ := os.ReadFile(filepath.Join(s.folder, "hadoop-env.sh")) // most have nothing to add
	v := variables{properties: maps.Clone(s.properties), system: systemProperties(), script: script}
	for name, setting := range v.properties {
		setting = v.expand(setting)
		if strings.Contains(setting, "${") && hasAnyPrefix(name, neededPrefixes) {
			answer, err := ask("org.apache.hadoop.hdfs.tools.GetConf", "-confKey", name)
			if err == nil && answer != "" {
				setting = answer
			}
		}
		s.properties[name] = setting
	}
}

type variables struct {
	properties, system map[string]string
	script             []byte
}

func (v variables) expand(text string) string {
	for range mostSubstitutions {
		if !strings.Contains(text, "${") {
			break
		}
		reference := variablePattern().FindString(text)
		setting, found := v.lookUp(strings.TrimSuffix(strings.TrimPrefix(reference, "${"), "}"))
		if reference == "" || !found || strings.Contains(setting, reference) {
			break
		}
		text = strings.Replace(text, reference, setting, 1)
	}
	return text
}

// lookUp finds nothing for a variable that hadoop-env.sh may set.
func (v variables) lookUp(name string) (setting string, found bool) {
	if variable, isEnvironment := strings.CutPrefix(name, "env."); isEnvironment {
		variable, fallback, hasFallback := strings.Cut(variable, "-")
		variable, alsoIfEmpty := strings.CutSuffix(variable, ":")
		setting, found = os.LookupEnv(variable)
		if hasFallback && (!found || alsoIfEmpty && setting == "") {
			setting, found = fallback, true
		}
		return setting, found && !bytes.Contains(v.script, []byte(variable+"="))
	}
	setting, found = v.system[name]
	if !found {
		setting, found = v.properties[name]
	}
	return setting, found && !bytes.Contains(v.script, []byte("-D"+name+"="))
}

// systemProperties returns those of the hadoop command's JVM that are known without starting it.
func systemProperties() map[string]string {
	properties := map[string]string{}
	if current, err := user.Current(); err == nil {
		properties["user.name"], properties["user.home"] = current.Username, current.HomeDir
	}
	for word := range strings.FieldsSeq(os.Getenv("HADOOP_OPTS") + " " + os.Getenv("HADOOP_CLIENT_OPTS")) {
		if definition, isOne := strings.CutPrefix(word, "-D"); isOne {
			name, setting, _ := strings.Cut(definition, "=")
			properties[name] = setting
		}
	}
	return properties
}
