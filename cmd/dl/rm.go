package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type rmVerb struct {
	WS     string         `arg:""`
	Name   string         `arg:"" optional:"" made:""`
	Branch cli.LaunchFlag `help:"remove only the worktree or the copy for B"`
	Here   cli.LaunchFlag `help:"remove only this checkout's copy"`
	Cwd    cli.LaunchFlag `help:"with --branch: where the repository is"`
	forceFlag
	hopFlags
}

func (v *rmVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	if v.Flags.Cwd != "" && (v.Flags.Branch == nil && v.Name == "" || v.Flags.Here) {
		return 0, cli.BadUsage("--cwd only says where a worktree's repository is").WithHint("leave it out, or use it with --branch alone")
	}
	return 0, launch.Remove(ctx, c, jobWords{v.WS, v.Name}.job(v.Flags), v.Force)
}
