package main

import (
	"context"

	"aid/launch"
)

type upVerb struct {
	WS           string   `arg:""`
	Branch       *string  `short:"b" placeholder:"B" help:"make a git worktree for B, and save the variables for it"`
	Env          []string `short:"e" placeholder:"K[=V]" help:"save a variable; a bare name copies yours"`
	EnvFile      []string `placeholder:"FILE" help:"save the variables of a dotenv file"`
	Devcontainer string   `placeholder:"NAME|PATH" help:"which devcontainer file to use"`
	Force        bool     `help:"has no effect: up has nothing to refuse"`
	hopFlags
}

func (v *upVerb) run(ctx context.Context, c launch.Caller, _ *output) (int, error) {
	req := v.request(v.WS)
	req.Flags.Branch, req.Flags.Env, req.Flags.EnvFile, req.Flags.Devcontainer = v.Branch, v.Env, v.EnvFile, v.Devcontainer
	return 0, launch.Up(ctx, c, req)
}
