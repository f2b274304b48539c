package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type pushVerb struct {
	jobWords
	Branch cli.LaunchFlag `help:"push to the copy for B"`
	Carry  cli.LaunchFlag
	Now    bool `help:"do not wait for an agent's turn to end"`
	hopFlags
}

func (v *pushVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	return 0, launch.Push(ctx, c, v.job(v.Flags), v.Now)
}
