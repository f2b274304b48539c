package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type disconnectVerb struct {
	WS        string `arg:"" optional:""`
	Forget    bool   `help:"also stop asking there in ps, wait and prune"`
	SSHConfig cli.LaunchFlag
	launchFlags
}

func (v *disconnectVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	switch {
	case v.Forget && v.WS == "":
		return 0, cli.BadUsage("the workspace is missing").WithHint("usage: dl disconnect WS --forget")
	case v.Forget:
		return 0, launch.Forget(ctx, c, v.request(v.WS))
	}
	return 0, launch.Disconnect(ctx, c, v.request(v.WS))
}
