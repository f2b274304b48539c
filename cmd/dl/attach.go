package main

import (
	"context"

	"aid/launch"
)

type attachVerb struct {
	WS            string   `arg:""`
	Name          string   `arg:"" optional:""`
	LocalForward  []string `short:"L" placeholder:"SPEC" help:"forward a local port or socket, as ssh -L"`
	RemoteForward []string `short:"R" placeholder:"SPEC" help:"forward a remote port or socket, as ssh -R"`
	hopFlags
}

func (v *attachVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	req := v.request(v.WS)
	req.Flags.LocalForward, req.Flags.RemoteForward = v.LocalForward, v.RemoteForward
	return launch.Attach(ctx, c, req, v.Name)
}
