package shell

import (
	"fmt"
	"slices"
	"strings"

	"pigpipe/lib/lang/syntax"
)

// runningJobFile names the running job.
const runningJobFile = `--running "$tmp/.job"`

// submitArguments returns those of the submit action of lib/cluster/job. The prefixes choose the engine's own properties.
func submitArguments(s submission, prefixes ...string) (args []string) {
	args = []string{"submit", `--work "$work"`, runningJobFile, `--output "` + s.output + `"`}
	args = append(args, propertyOptions(s.properties, prefixes)...)
	for _, m := range s.job.Maps {
		if m.Load != nil {
			args = append(args, "--load "+Quote(syntax.String(m.Load.Using))+" --from "+Quote(m.Load.Location))
		} else {
			args = append(args, `--load '' --from "`+s.spools[m.Spool]+`"`)
		}
	}
	addCount := func(option string, count int) {
		if count > 0 {
			args = append(args, fmt.Sprintf("--%s %d", option, count))
		}
	}
	addCount("inputs", s.job.Inputs)
	addCount("reducers", s.job.Reducers)
	addCount("sample", s.job.Sampled)
	if s.job.Ranks != "" {
		args = append(args, "--ranks "+string(s.job.Ranks))
	}
	for _, folder := range s.broadcast {
		args = append(args, `--relation "`+folder+`"`)
	}
	for _, attachment := range s.job.Attachments() {
		args = append(args, "--attach "+Quote(attachment.Name)+" --source "+Quote(attachment.Path))
	}
	args = append(args, "--commands "+strings.Join(s.commands, ","))
	if s.needsClock {
		args = append(args, `--now "$now"`)
	}
	return args
}

// propertyOptions returns the options for the engine's properties, and for those of a job's name, splits and reducers.
func propertyOptions(properties map[string]string, prefixes []string) (args []string) {
	prefixes = append(prefixes, "job.", "pig.exec.reducers.", "pig.maxCombinedSplitSize")
	for key, setting := range properties {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) }) {
			args = append(args, "--property "+Quote(key+"="+setting))
		}
	}
	slices.Sort(args)
	return args
}
