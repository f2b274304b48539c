package main

import (
	"context"
	"time"

	"aid/launch"
	"aid/launch/cli"
)

type waitVerb struct {
	WS      string        `arg:"" optional:""`
	Name    string        `arg:"" optional:""`
	Any     bool          `help:"wait for any session of WS, or with no WS of any workspace"`
	For     []string      `placeholder:"idle|blocked|ended" help:"wait only for that; repeatable"`
	Timeout time.Duration `placeholder:"D" help:"give up after that long, with status 124"`
	JSON    bool          `help:"print the session as JSON, with its reply and git status"`
	hopFlags
}

func (v *waitVerb) run(ctx context.Context, c launch.Caller, out *output) (int, error) {
	switch {
	case v.Any && v.Name != "":
		return 0, cli.BadUsage("--any does not go with a session's name").WithHint("leave out one of them")
	case !v.Any && v.Name == "":
		return 0, cli.BadUsage("the session's name is missing").WithHint("usage: dl wait WS NAME, or dl wait --any [WS]")
	}
	result, err := launch.Wait(ctx, c, v.request(v.WS), v.Name, launch.WaitOptions{For: v.For, Timeout: v.Timeout, Details: v.JSON})
	switch {
	case err != nil:
		return 0, err
	case v.JSON:
		return 0, printValue(out, result)
	case v.Any:
		return 0, out.print(oneLine(result.Workspace+" "+result.Name+" "+result.Event) + "\n")
	}
	return 0, out.print(result.Event + "\n")
}
