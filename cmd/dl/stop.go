package main

import (
	"context"

	"aid/launch"
)

type stopVerb struct {
	WS string `arg:""`
	forceFlag
	hopFlags
}

func (v *stopVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	return 0, launch.Stop(ctx, c, v.request(v.WS), v.Force)
}
