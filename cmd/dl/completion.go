package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type completionVerb struct {
	Shell string `arg:"" placeholder:"bash|zsh|fish"`
}

func (v *completionVerb) run(_ context.Context, _ launch.Caller, out *output) (int, error) {
	script, err := cli.CompletionScript(v.Shell)
	if err != nil {
		return 0, err
	}
	return 0, out.print(string(script))
}
