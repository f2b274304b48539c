package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type forwardVerb struct {
	WS   string   `arg:""`
	Spec []string `arg:""`
	hopFlags
}

func (v *forwardVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	if len(v.Spec) == 0 {
		return 0, cli.BadUsage("there is nothing to forward").WithHint("name a port, as in: dl forward " + cli.Shorten(v.WS) + " 3000")
	}
	return 0, launch.Forward(ctx, c, v.request(v.WS), v.Spec)
}
