package spark

import (
	"os"
	"slices"
	"strings"
)

// settingPrefix starts the names of the variables that hold a script's spark.* properties, as KEY=VALUE.
// A command line would show them to every user.
const settingPrefix = "PIG_SPARK_SET_"

// launchKeys are the properties that spark-submit itself acts on. The driver sets all others, from a file.
var launchKeys = []string{
	"spark.master", "spark.driver.memory", "spark.driver.extraClassPath", "spark.driver.extraLibraryPath",
	"spark.jars.packages", "spark.kerberos.keytab", "spark.kerberos.principal",
}

// scriptSettings returns KEY=VALUE for each property, in order.
func scriptSettings() (settings []string) {
	for _, variable := range os.Environ() {
		name, setting, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, settingPrefix) && strings.Contains(setting, "=") {
			settings = append(settings, setting)
		}
	}
	slices.Sort(settings)
	return settings
}

// submitArguments returns those of spark-submit. The driver must run on this machine, to see the application's folder.
func submitArguments(settings []string, name, jar, folder string) []string {
	args := []string{"--deploy-mode", "client", "--name", name}
	for _, setting := range settings {
		if key, _, _ := strings.Cut(setting, "="); slices.Contains(launchKeys, key) {
			args = append(args, "--conf", setting)
		}
	}
	return append(args, "--class", "pigpipe.spark.Driver", jar, folder)
}

// fields is the form of the files that the driver reads: texts with a NUL after each.
func fields(texts ...string) (data []byte) {
	for _, text := range texts {
		data = append(append(data, text...), 0)
	}
	return data
}
