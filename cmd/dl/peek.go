package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type peekVerb struct {
	WS    string `arg:""`
	Name  string `arg:""`
	Lines *int   `placeholder:"N" help:"print the last N lines, and not the screen"`
	ANSI  bool   `help:"keep the colours and styles"`
	hopFlags
}

func (v *peekVerb) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	opts := launch.PeekOptions{ANSI: v.ANSI}
	if v.Lines != nil {
		if opts.Lines = *v.Lines; opts.Lines < 1 {
			return 0, cli.BadUsage("--lines takes a number from 1 on").WithHint("leave it out for the screen")
		}
	}
	text, err := launch.Peek(ctx, c, v.request(v.WS), v.Name, opts)
	if err != nil {
		return 0, err
	}
	return 0, out.print(text)
}
