package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type syncVerb struct {
	jobWords
	Branch cli.LaunchFlag `help:"sync with the copy for B"`
	Carry  cli.LaunchFlag
	hopFlags
}

func (v *syncVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	return 0, launch.Sync(ctx, c, v.job(v.Flags))
}
