package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type attachVerb struct {
	WS                                            string `arg:""`
	Name                                          string `arg:"" optional:""`
	LocalForward                                  cli.LaunchFlag
	RemoteForward                                 cli.LaunchFlag
	Paste, Browser, Ports, Editor, GitCredentials cli.LaunchFlag
	Predict                                       cli.LaunchFlag
	hopFlags
}

func (v *attachVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	return launch.Attach(ctx, c, v.request(v.WS), v.Name)
}
