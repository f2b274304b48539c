package main

import (
	"context"

	"aid/launch"
	"aid/launch/cli"
)

type pullVerb struct {
	jobWords
	Branch cli.LaunchFlag `help:"pull from the copy or the worktree for B"`
	Here   cli.LaunchFlag `help:"pull only from this checkout's copy"`
	Cwd    cli.LaunchFlag `help:"pull from the repository in this directory"`
	Apply  bool           `help:"land the work on the branch that you are on"`
	Rebase *bool          `no:"" help:"if both sides have committed, replay your commits on top, and make no merge commit"`
	DryRun bool           `help:"say what the pull would do, and change nothing"`
	Undo   bool           `help:"take back the last pull from there"`
	hopFlags
}

func (v *pullVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	options := launch.PullOptions{Rebase: v.Rebase, Apply: v.Apply, DryRun: v.DryRun}
	if v.Undo && (v.Rebase != nil || v.Apply || v.DryRun) {
		return 0, cli.BadUsage("--undo does not go with --apply, --rebase or --dry-run").WithHint("--undo alone takes back any kind of pull")
	} else if v.Undo {
		return 0, launch.UndoPull(ctx, c, v.job(v.Flags))
	}
	return 0, launch.Pull(ctx, c, v.job(v.Flags), options)
}
