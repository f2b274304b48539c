package main

import (
	"context"

	"aid/launch"
)

type recreateVerb struct {
	WS           string `arg:""`
	Devcontainer string `placeholder:"NAME|PATH" help:"which devcontainer file to use"`
	forceFlag
	hopFlags
}

func (v *recreateVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	req := v.request(v.WS)
	req.Flags.Devcontainer = v.Devcontainer
	return 0, launch.Recreate(ctx, c, req, v.Force)
}
