package main

import (
	"cmp"
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type pruneVerb struct {
	WS     string `arg:"" optional:""`
	DryRun bool   `help:"say what would be removed, and change nothing"`
	hopFlags
}

func (v *pruneVerb) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	var lines int
	var printErr error
	err := launch.Prune(ctx, c, v.request(v.WS), v.DryRun, func(line string) {
		out.Pause()
		lines, printErr = lines+1, cmp.Or(printErr, out.print(oneLine(line)+"\n"))
	})
	if err == nil && lines == 0 && cli.IsTerminal(c.Stdout) {
		out.Note("found no copy and no worktree")
	}
	return 0, cmp.Or(err, printErr)
}
