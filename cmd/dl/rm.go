package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type rmVerb struct {
	WS     string         `arg:""`
	Branch cli.LaunchFlag `help:"remove only the worktree for B"`
	Cwd    cli.LaunchFlag `help:"with --branch: where the repository is"`
	forceFlag
	hopFlags
}

func (v *rmVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	if v.Flags.Cwd != "" && v.Flags.Branch == nil {
		return 0, cli.BadUsage("--cwd only says where a worktree's repository is").WithHint("add --branch, or leave out --cwd")
	}
	return 0, launch.Remove(ctx, c, v.request(v.WS), v.Force)
}
