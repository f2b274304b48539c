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

// launchLine is a line with no verb: a shell, or the command after "--".
type launchLine struct {
	WS string `arg:"" optional:""`

	launch.Flags

	Aid     []string `hidden:""`
	Ls      bool     `help:"the same as dl ls"`
	Version bool     `group:"show" help:"print the version"`

	args, argv []string // the whole line, and what follows "--"
}

func (l *launchLine) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	switch {
	case l.Version:
		return 0, out.print(cli.Version("dl"))
	case l.argv != nil && len(l.argv) == 0:
		return 0, cli.BadUsage("nothing follows --").WithHint("name a command, or leave out -- for a shell")
	case l.WS == "":
		return 0, l.pick(c)
	}
	agent := launch.ParseAgent(l.Aid)
	status, err := launch.Run(ctx, c, launch.Request{Workspace: l.WS, Argv: l.argv, Flags: l.Flags, Agent: agent})
	// A session manager reads the agent from a process's first environment, so only aid can correct it.
	if other, ok := errors.AsType[*launch.OtherAgentError](err); ok {
		out.Pause()
		return 0, fmt.Errorf("cannot start aid again: %w", syscall.Exec(agent.Again[0], append(agent.Again, "--agent="+other.Agent), c.Environ))
	}
	// A mistyped verb ("dl lss"), or a verb given to aid ("aid ls"), is taken for a
	// host. If that host cannot be reached, suggest the verb.
	if failure, ok := errors.AsType[*launch.Error](err); ok && failure.Code == 255 && (l.argv == nil || l.Aid != nil) {
		if name := cli.Nearest(l.WS, verbNames()); name != "" && !isListed(l.WS, l.SSHConfig) {
			if v := findVerb(name); v.onlyFirst {
				_, grammar := v.build()
				name = strings.TrimPrefix(grammar.Synopsis(), "dl ")
			}
			failure.Hint = "did you mean dl " + name + "? If not, " + failure.Hint
		}
	}
	return status, err
}

func isListed(name, sshConfig string) bool {
	return slices.ContainsFunc(launch.List(cli.Caller(cli.Silent{}), sshConfig), func(ws launch.Listed) bool {
		return ws.Name == name || ws.Name == "ssh://"+name
	})
}

// pick asks for the workspace, and starts the line again with it.
func (l *launchLine) pick(c launch.Caller) error {
	ws, err := cli.Pick("dl", l.SSHConfig)
	if err != nil {
		return err
	}
	if findVerb(ws) != nil { // only a name from the config has no other spelling
		return cli.BadUsage("the workspace %s has the name of a verb", ws).WithHint("rename it in the config")
	}
	self, err := os.Executable()
	if err == nil {
		err = syscall.Exec(self, slices.Concat([]string{os.Args[0], ws}, l.args), c.Environ)
	}
	return fmt.Errorf("cannot start dl again: %w", err)
}
