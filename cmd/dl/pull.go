package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type pullVerb struct {
	WS     string         `arg:""`
	Branch cli.LaunchFlag `help:"pull from the copy or the worktree for B"`
	Here   cli.LaunchFlag `help:"pull only from this checkout's copy"`
	Cwd    cli.LaunchFlag `help:"pull from the repository in this directory"`
	Undo   bool           `help:"take back the last pull from there"`
	hopFlags
}

func (v *pullVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	if v.Undo {
		return 0, launch.UndoPull(ctx, c, v.request(v.WS))
	}
	return 0, launch.Pull(ctx, c, v.request(v.WS))
}
