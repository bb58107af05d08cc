package jvm

import (
	"os"
	"os/exec"
)

// ProgramCommand returns the command that runs a program which embeds Pig Latin. It lacks the folder that pigpipe.Program takes.
func ProgramCommand() (*exec.Cmd, error) {
	cmd, err := new(Guest).command("pigpipe.Program")
	if err != nil {
		return nil, err
	}
	settings := os.Getenv("HADOOP_CONF_DIR")
	if settings != "" {
		cmd.Args[len(cmd.Args)-2] += ":" + settings // to read results from a cluster
	}
	return cmd, nil
}
