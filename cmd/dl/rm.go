package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type rmVerb struct {
	WS     string  `arg:""`
	Branch *string `short:"b" placeholder:"B" help:"remove only the worktree for B"`
	Cwd    string  `short:"C" placeholder:"DIR" help:"with --branch: where the repository is"`
	forceFlag
	hopFlags
}

func (v *rmVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	req := v.request(v.WS)
	if v.Cwd != "" && v.Branch == nil {
		return 0, cli.BadUsage("--cwd only says where a worktree's repository is").WithHint("add --branch, or leave out --cwd")
	}
	req.Flags.Branch, req.Flags.Cwd = v.Branch, v.Cwd
	return 0, launch.Remove(ctx, c, req, v.Force)
}
