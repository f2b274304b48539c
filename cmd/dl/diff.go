package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type diffVerb struct {
	jobWords
	Here   cli.LaunchFlag `help:"show this checkout's copy"`
	Branch cli.LaunchFlag `help:"show the copy or the worktree for B"`
	Cwd    cli.LaunchFlag `help:"show the repository in this directory"`
	Stat   bool           `help:"list the files, and how much each has changed"`
	All    bool           `help:"also show what was pulled already"`
	hopFlags

	paths []string
}

func (v *diffVerb) takeRest(words []string) { v.paths = words }

func (v *diffVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	return 0, launch.Diff(ctx, c, v.job(v.Flags), launch.DiffOptions{Stat: v.Stat, All: v.All, Paths: v.paths})
}
