package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type upVerb struct {
	WS           string         `arg:""`
	Branch       cli.LaunchFlag `help:"make a git worktree for B, and save the variables for it"`
	Env          cli.LaunchFlag `help:"save a variable; a bare name copies yours"`
	EnvFile      cli.LaunchFlag `help:"save the variables of a dotenv file"`
	Devcontainer cli.LaunchFlag
	Force        bool `help:"has no effect: up has nothing to refuse"`
	hopFlags
}

func (v *upVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	return 0, launch.Up(ctx, c, v.request(v.WS))
}
