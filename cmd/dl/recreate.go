package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type recreateVerb struct {
	WS           string `arg:""`
	Devcontainer cli.LaunchFlag
	forceFlag
	hopFlags
}

func (v *recreateVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	return 0, launch.Recreate(ctx, c, v.request(v.WS), v.Force)
}
