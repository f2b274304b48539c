package main

import (
	"context"

	"aid/launch"
)

type restartVerb struct {
	WS string `arg:""`
	forceFlag
	hopFlags
}

func (v *restartVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	return 0, launch.Restart(ctx, c, v.request(v.WS), v.Force)
}
