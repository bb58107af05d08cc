package driver

import (
	"slices"

	"pigpipe/lib/base/option"
	"pigpipe/lib/command"
	"pigpipe/lib/lang/syntax"
	"pigpipe/lib/udf/jvm"
)

type options struct {
	command.Streams

	file      string
	execute   bool
	execTypes []string

	embedded, pipeline string

	params, paramFiles        []string
	properties, propertyFiles []string
	rulesOff                  []string
	memory                    string

	emit, check, dryRun, profile bool
	stopOnFailure, noMultiquery  bool

	help, version, functions, fileCommand, setupJava bool
	line, remoteDir, snapshot, replace, upload       string
}

const description = `Compiles Pig Latin to a bash script of pigpipe's commands, and runs it. The options are Apache Pig's,
and long ones take one dash or two. With no script, pig is the Grunt shell, on a terminal or a pipe.`

// Definition describes the pig command, for its help and its man page.
func Definition() *command.Definition {
	return &command.Definition{
		Name:        "pig",
		Summary:     "run Pig Latin scripts, or the Grunt shell",
		Usage:       "[SCRIPT | -e STATEMENTS | PROGRAM [ARGUMENT]...]",
		Description: description,
		Examples: []command.Example{
			{Comment: "run a script", Command: "pig report.pig"},
			{Comment: "run statements, with a parameter", Command: `pig -p in=hosts.tsv -e "a = LOAD '\$in'; b = ORDER a BY \$1; DUMP b;"`},
			{Comment: "keep a script's pipeline, to read or to put in cron", Command: "pig --emit report.pig > report.sh"},
			{Comment: "look up a function", Command: "pig --functions SUBSTRING"},
		},
	}
}

// Options returns pig's options, for its help and its man page.
func Options() *option.Set { return new(options).declare() }

func (o *options) declare() *option.Set {
	set := new(option.Set)
	set.String(&o.file, "file f", "run the script in `FILE`")
	set.Bool(&o.execute, "execute e", "run the statements that follow")
	set.String(&o.embedded, "embedded g", "the script is a program in `LANGUAGE` that embeds Pig Latin: jython, javascript or groovy")
	set.String(&o.pipeline, "pipeline", "").Hide() // for such a program's calls of pig
	set.Strings(&o.params, "param p", "set a parameter, as `NAME=VALUE`")
	set.Strings(&o.paramFiles, "param_file m", "read parameters from `FILE`")
	set.Bool(&o.emit, "emit", "print the bash script, and run no statement")
	set.Bool(&o.profile, "profile", "end with each stage's rows, time, peak memory and spilled bytes")
	set.Bool(&o.check, "check c", "check the script, and run no statement")
	set.Bool(&o.dryRun, "dryrun r", "write SCRIPT.substituted, and SCRIPT.expanded if there are macros")
	set.Strings(&o.properties, "D", "set a property, as `KEY=VALUE`")
	set.Strings(&o.propertyFiles, "propertyFile P", "read properties from `FILE`")
	set.String(&o.memory, "memory", "the whole script's memory budget, as a `SIZE` such as 512M")
	set.Strings(&o.rulesOff, "optimizer_off t", "turn off an optimiser `RULE`, or All")
	set.Bool(&o.noMultiquery, "no_multiquery M", "run each STORE by itself")
	set.Bool(&o.stopOnFailure, "stop_on_failure F", "stop at the first error in statements that are piped in; a script always does")
	set.Strings(&o.execTypes, "exectype x", "the execution `MODE`: local, which is the default, mapreduce, tez or spark")
	set.Bool(&o.functions, "functions", "list the built-in functions, or describe those that are named")
	set.Bool(&o.setupJava, "setup-java", "fetch the jars of Apache Pig that users' jars need, from Maven Central or $"+jvm.MirrorVariable)
	set.Bool(&o.fileCommand, "fs", "run the one file command that follows, as emitted scripts do")
	set.String(&o.remoteDir, "in", "with --fs, take paths against `FOLDER`, which has a scheme such as hdfs://")
	set.String(&o.snapshot, "snapshot", "record in `FOLDER` the files of the LOAD path that follows, as emitted scripts do")
	set.String(&o.replace, "replace", "put the folder that follows in the place of `PATH`, as emitted scripts do")
	set.String(&o.upload, "upload", "upload the folder that follows to `PATH`, which must not exist, as emitted scripts do")
	set.String(&o.line, "line", "with --fs, --snapshot, --replace or --upload, the `PLACE` in a script that messages name")
	set.Bool(&o.version, "version i", "print the version")
	set.Bool(&o.help, "help h", "print this help")

	// These only tuned Hadoop or logging.
	for _, names := range []string{"log4jconf 4", "debug d", "logfile l", "conf", "libjars"} {
		set.String(new(string), names, "").Hide()
	}
	for _, names := range []string{"brief b", "verbose v", "warning w", "no_fetch N", "useHCatalog"} {
		set.Bool(new(bool), names, "").Hide()
	}
	return set
}

// markOperands puts a -- before a command that is given as separate words, as in `pig -e fs -ls`,
// so that its options are not taken for pig's.
func markOperands(args []string) []string {
	for i, arg := range args {
		executes := slices.Contains([]string{"-e", "-execute", "--execute"}, arg) && i+1 < len(args)
		if arg == "--fs" || executes && slices.Contains(syntax.GruntCommands(), args[i+1]) {
			return slices.Concat(args[:i+1], []string{"--"}, args[i+1:])
		}
	}
	return args
}
