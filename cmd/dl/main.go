// Command dl runs a shell or a command in a workspace, as if it were local.
//
// It parses a line, calls package launch, and turns the result into output and
// an exit code. Each verb has a file, and a line in verbs.go.
package main

import (
	"context"
	"os"
	"time"

	"aid/launch"
	"aid/launch/cli"
	"aid/launch/cli/onecore"
)

// startUp is longer than a warm launch takes on this machine.
const startUp = 20 * time.Millisecond

func main() {
	launch.Helper()
	time.AfterFunc(startUp, onecore.Release)
	out := newOutput(os.Stdout, os.Stderr)
	status, err := run(context.Background(), out, os.Args[1:])
	if err != nil {
		status = out.fail(err)
	}
	os.Exit(status)
}

func run(ctx context.Context, out *output, args []string) (status int, err error) {
	if len(args) > 0 {
		switch args[0] {
		case cli.PickWord:
			return 0, cli.ServePicker(args[1:])
		case cli.CompleteWord:
			return 0, out.print(complete(cli.SplitTab(args[1:])).String())
		}
	}
	if line := plainLaunch(args); line != nil {
		return line.run(ctx, cli.Caller(out), out)
	}
	cmd := route(args)
	// This comes before help, because the -h in "dl box df -h" was meant for df.
	if cmd.verb == nil && len(cmd.line.Words) > 1 {
		return 0, strayWords(cmd.line.Words)
	}
	if cmd.line.Has("help") {
		return 0, out.print(cmd.help())
	}
	if err := cmd.parse(); err != nil {
		return 0, err
	}
	out.verbose = cmd.line.Has("verbose")
	if status, err = cmd.action.run(ctx, cli.Caller(out), out); cmd.verb != nil {
		err = cmd.line.OfferChoices("dl "+cmd.verb.name, err)
	}
	return status, err
}
