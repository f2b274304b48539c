package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type endVerb struct {
	WS    string `arg:""`
	Name  string `arg:"" optional:""`
	All   bool   `help:"end every session there"`
	Rm    bool   `help:"then remove its copy or worktree, as dl rm does"`
	Force bool   `help:"with --rm: go on despite unsaved work"`
	hopFlags
}

func (v *endVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	switch {
	case v.All && v.Name != "":
		return 0, cli.BadUsage("--all does not go with a session's name").WithHint("leave out one of them")
	case v.All && v.Rm:
		return 0, cli.BadUsage("--all does not go with --rm").WithHint("after dl end --all, dl prune removes what holds no unsaved work")
	case v.Force && !v.Rm:
		return 0, cli.BadUsage("--force goes only with --rm").WithHint("leave it out")
	case v.All:
		return 0, launch.EndAll(ctx, c, v.request(v.WS))
	case v.Name == "":
		return 0, cli.BadUsage("the session's name is missing").WithHint("usage: dl end WS NAME, or dl end WS --all")
	case v.Rm:
		return 0, launch.EndAndRemove(ctx, c, jobWords{v.WS, v.Name}.job(v.Flags), v.Force)
	}
	return 0, launch.End(ctx, c, v.request(v.WS), v.Name)
}
