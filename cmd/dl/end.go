package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type endVerb struct {
	WS   string `arg:""`
	Name string `arg:""`
	hopFlags
}

func (v *endVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	if v.Name == "" {
		return 0, cli.BadUsage("the session's name is empty").WithHint("dl ps lists the sessions")
	}
	return 0, launch.End(ctx, c, v.request(v.WS), v.Name)
}
