package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type peekVerb struct {
	WS     string `arg:""`
	Name   string `arg:""`
	Lines  *int   `placeholder:"N" help:"print the last N lines, and not the screen"`
	ANSI   bool   `help:"keep the colours and styles"`
	Answer bool   `help:"print the agent's last whole reply, as it wrote it"`
	hopFlags
}

func (v *peekVerb) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	if v.Answer {
		if v.Lines != nil || v.ANSI {
			return 0, cli.BadUsage("--answer does not go with --lines or --ansi").WithHint("those are for the screen; leave them out")
		}
		return 0, out.printReply(launch.Answer(ctx, c, v.request(v.WS), v.Name))
	}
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
