// Command aid starts a coding agent in a workspace.
//
// It turns its command line into one for dl, and execs dl with HERDR_AGENT naming
// the agent. The exec is needed because a session manager reads the environment that
// a process started with, not what the process sets later.
package main

import (
	"io"
	"os"
	"slices"

	"aid/launch"
	"aid/launch/cli"
	_ "aid/launch/cli/onecore" // aid never needs the other processors back
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		os.Exit(cli.Report(os.Stderr, "aid", err))
	}
}

func run(args []string) error {
	if len(args) > 0 && args[0] == cli.PickWord {
		return cli.ServePicker(args[1:])
	}
	if len(args) > 0 && args[0] == cli.CompleteWord {
		grammar := newGrammar(new(options))
		before, typed := cli.SplitTab(args[1:])
		return show(grammar.Complete(grammar.Scan(before), typed).String())
	}
	if opts, agentArgs, ok := plainLine(args); ok {
		return start(opts, args, agentArgs)
	}
	var opts options
	grammar := newGrammar(&opts)
	line := grammar.Scan(args)
	if err := checkOrder(line); err != nil {
		return err
	}
	if line.Has("help") {
		return show(usage + grammar.FlagHelp(line))
	}
	if err := grammar.Parse(line); err != nil {
		return explain(err, line)
	}
	switch {
	case opts.Version:
		return show(cli.Version("aid"))
	case opts.List:
		return list()
	}
	opts.noHere, opts.noModel = line.Has("no-here"), line.Has("no-model")
	return start(opts, args, line.Rest)
}

// start execs dl, or with --dry-run shows how it would.
func start(opts options, args, agentArgs []string) error {
	prompt, err := opts.prompt()
	if err != nil {
		return err
	}
	if opts.WS == "" {
		if opts.WS, err = cli.Pick("aid", opts.SSHConfig); err != nil {
			return err
		}
		args = append([]string{opts.WS}, args...)
	}
	defaults, err := launch.Defaults(cli.Caller(cli.Silent{}), opts.WS)
	if err != nil {
		return err
	}
	returns := opts.Name != nil && prompt == "" && agentArgs == nil && !opts.Print
	if returns {
		defaults = withSession(defaults, launch.KnownAt(cli.Caller(cli.Silent{}), launch.Request{Workspace: opts.WS, Flags: opts.Flags}).Agents[*opts.Name])
	}
	req, stdin, err := opts.request(defaults, prompt, agentArgs)
	if err != nil {
		return err
	}
	if self, err := os.Executable(); err == nil && returns && opts.Agent == "" {
		req.Agent.Again = slices.Concat([]string{self}, args)
	}
	if opts.DryRun {
		comments, err := setupComments(req)
		if err != nil {
			return err
		}
		return show(dryRun(req, stdin) + comments)
	}
	if opts.Print && !opts.wantsSession() {
		if err := setStdin(stdin); err != nil {
			return err
		}
	}
	return execDL(req)
}

func show(text string) error {
	_, err := io.WriteString(cli.Writer(os.Stdout), text)
	return err
}
