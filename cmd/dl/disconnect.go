package main

import (
	"context"

	"aid/launch"
)

type disconnectVerb struct {
	WS        string `arg:"" optional:""`
	SSHConfig string `short:"F" placeholder:"FILE" help:"read this ssh config"`
}

func (v *disconnectVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	return 0, launch.Disconnect(ctx, c, launch.Request{Workspace: v.WS, Flags: launch.Flags{SSHConfig: v.SSHConfig}})
}
