package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"aid/launch"
	"aid/launch/cli"
)

// execDL replaces this process with dl. It returns only if that fails.
func execDL(req launch.Request) error {
	path, err := cli.FindProgram("dl")
	if err != nil {
		return err
	}
	argv := slices.Concat([]string{"dl", req.Workspace}, req.Flags.Args(), req.Agent.Flags(), []string{"--"}, req.Argv)
	// Drop an inherited HERDR_AGENT, since a session manager reads the first one it
	// finds.
	environ := append(cli.WithoutHint(os.Environ()), cli.HintVariable+req.Agent.ID)
	err = syscall.Exec(path, argv, environ)
	if errors.Is(err, syscall.E2BIG) {
		return cli.BadUsage("the command line is too long").WithHint("one argument may hold 120 KiB, and a launch 1 MiB in all")
	}
	return &launch.Error{Code: 126, Msg: fmt.Sprintf("cannot run %s: %v", path, err), Hint: cli.OneFolderHint}
}

// dryRun is the dl line as one would type it. It leaves out the hidden flags,
// and the value of each variable and of --notify. stdin is the text that aid
// would give to it, if any.
func dryRun(req launch.Request, stdin string) string {
	flags := req.Flags
	flags.DryRun, flags.Env = false, nil
	for _, entry := range req.Flags.Env {
		if name, _, hasValue := strings.Cut(entry, "="); hasValue {
			entry = name + "=..."
		}
		flags.Env = append(flags.Env, entry)
	}
	if flags.Notify != nil && *flags.Notify != "" {
		flags.Notify = new("...")
	}
	workspace := launch.AsFirstWord(cli.Caller(cli.Silent{}), flags.SSHConfig, req.Workspace)
	words := slices.Concat([]string{cli.HintVariable + req.Agent.ID, "dl", workspace}, flags.Args(), []string{"--"}, req.Agent.Env, req.Argv)
	line := cli.ShellLine(words) + "\n"
	if stdin != "" {
		return cli.ShellLine([]string{"printf", "%s", stdin}) + " | " + line
	}
	return line
}

// setupComments lists what --setup would send, as comments that can follow a shell line.
func setupComments(req launch.Request) (string, error) {
	lines, err := launch.DescribeSetup(context.Background(), cli.Caller(cli.Silent{}), req)
	var out strings.Builder
	for _, line := range lines {
		out.WriteString("# " + line + "\n")
	}
	return out.String(), err
}
