package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type diffVerb struct {
	jobWords
	Here   cli.LaunchFlag `help:"show this checkout's copy"`
	Branch cli.LaunchFlag `help:"show the copy or the worktree for B"`
	Cwd    cli.LaunchFlag `help:"show the repository in this directory"`
	Stat   bool           `help:"list the files, and how much each has changed"`
	hopFlags
}

func (v *diffVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	return 0, launch.Diff(ctx, c, v.job(v.Flags), v.Stat)
}
