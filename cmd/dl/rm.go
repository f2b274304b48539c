package main

import (
	"context"

	"aid/launch"
)

type rmVerb struct {
	WS     string  `arg:""`
	Branch *string `short:"b" placeholder:"B" help:"remove only the worktree for B"`
	forceFlag
	hopFlags
}

func (v *rmVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	req := v.request(v.WS)
	req.Flags.Branch = v.Branch
	return 0, launch.Remove(ctx, c, req, v.Force)
}
