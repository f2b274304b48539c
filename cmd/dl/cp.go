package main

import (
	"context"
	"slices"

	"aid/launch"
	"aid/launch/cli"
)

type cpVerb struct {
	Paths     []string       `arg:"" optional:"" placeholder:"SRC... DST"`
	Recursive bool           `short:"r" help:"copy folders, with all that they hold"`
	Name      string         `placeholder:"NAME" paths:"" made:"" help:"start a relative path in that job's folder"`
	Here      cli.LaunchFlag `help:"start it in this checkout's copy"`
	Branch    cli.LaunchFlag `help:"start it in the copy or the worktree for B"`
	Carry     []string       `placeholder:"PATH" help:"also send these secret-looking files of a folder"`
	Quiet     bool           `short:"q" help:"show no progress"`
	scpFlags
	hopFlags

	// verbatim is what follows "--", for a path that starts with a dash.
	verbatim []string
}

// scpFlags are those that users of scp and cp type out of habit.
type scpFlags struct {
	// These two mean -r, and the next four change nothing.
	Archive  bool `hidden:"" short:"a"`
	Recurse  bool `hidden:"" short:"R"`
	Preserve bool `hidden:"" short:"p"`
	Compress bool `hidden:"" short:"C"`
	Legacy   bool `hidden:"" short:"O"`
	Force    bool `hidden:"" short:"f"`
	// These are refused.
	Port     string   `hidden:"" short:"P"`
	Identity string   `hidden:"" short:"i"`
	Jump     string   `hidden:"" short:"J"`
	Option   []string `hidden:"" short:"o"`
}

func (v *cpVerb) takeRest(words []string) { v.verbatim = words }

func (v *cpVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	if v.Port != "" {
		return 0, cli.BadUsage("cp takes no -P").WithHint("write scp://HOST:" + cli.Shorten(v.Port) + "/PATH, or set Port in your ssh config")
	} else if v.Identity != "" || v.Jump != "" || v.Option != nil {
		return 0, cli.BadUsage("cp takes no -i, -J or -o").WithHint("set IdentityFile, ProxyJump or that option in your ssh config, or name another with -F")
	}
	options := launch.CopyOptions{Recursive: v.Recursive || v.Archive || v.Recurse, Quiet: v.Quiet, Carry: v.Carry}
	return 0, launch.Copy(ctx, c, launch.Request{Job: v.Name, Flags: v.Flags}, slices.Concat(v.Paths, v.verbatim), options)
}
