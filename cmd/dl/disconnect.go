package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type disconnectVerb struct {
	WS        string `arg:"" optional:""`
	SSHConfig cli.LaunchFlag
	launchFlags
}

func (v *disconnectVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	return 0, launch.Disconnect(ctx, c, v.request(v.WS))
}
