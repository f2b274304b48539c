package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"aid/agents"
	"aid/launch"
	"aid/launch/cli"
)

const usage = `Examples:
  aid box --claude fix the login test      an agent on an SSH host
  aid owner/repo@feat/x --codex --yolo     in a container, never asking
  git diff | aid box -p review this        one turn; the answer is on stdout
  aid box:src/api -b feat/x --persist      in a worktree; Ctrl-\ detaches

Usage: aid [WS] [FLAGS] [PROMPT WORDS...] [-- AGENT ARGS...]
` + cli.Workspaces + `Each agent in aid --list is a flag: --claude, --codex, --gemini and so on.

`

// options is aid's command line, up to "--".
type options struct {
	WS    string   `arg:"" optional:""`
	Words []string `arg:"" optional:""`

	Agent      string `group:"agent" placeholder:"AGENT" help:"which agent, your own included"`
	Model      string `group:"agent" placeholder:"M" help:"choose its model"`
	Continue   bool   `group:"agent" help:"continue its last conversation"`
	Yolo       *bool  `group:"agent" no:"" help:"skip its approval prompts"`
	Install    bool   `group:"agent" help:"install it first if it is missing"`
	Prompt     string `group:"prompt" placeholder:"TEXT" help:"the prompt, whatever it starts with"`
	PromptFile string `group:"prompt" placeholder:"FILE" help:"read the prompt from a file, or with - from stdin"`
	Print      bool   `group:"prompt" short:"p" help:"run one turn with no terminal, and print the answer"`

	launch.Flags

	// AttachOnly is for dl watch, whose row may be out of date.
	AttachOnly bool `hidden:""`

	List    bool `group:"show" help:"print the table of agents"`
	Version bool `group:"show" help:"print the version"`

	// noHere and noModel say that the line has those opposites, which set aside the config's default.
	noHere, noModel bool
}

func newGrammar(opts *options) *cli.Grammar {
	grammar := cli.New("aid", opts)
	grammar.Shorthands("agent", agents.Builtin().Names())
	grammar.Opposite("here")
	grammar.Opposite("model")
	return grammar
}

// plainLine is a fast path for the commonest line: WS [--AGENT] [PROMPT WORDS...] [-- AGENT ARGS...].
// It skips building the grammar. ok is false for any other line.
func plainLine(args []string) (opts options, agentArgs []string, ok bool) {
	words := slices.Clone(args)
	if end := slices.Index(args, "--"); end >= 0 {
		words, agentArgs = words[:end], args[end+1:]
	}
	if len(words) > 1 {
		if name, isFlag := strings.CutPrefix(words[1], "--"); isFlag && slices.Contains(agents.Builtin().Names(), name) {
			opts.Agent, words = name, slices.Delete(words, 1, 2)
		}
	}
	if len(words) == 0 || slices.ContainsFunc(words, func(word string) bool { return word == "" || word[0] == '-' }) {
		return options{}, nil, false
	}
	opts.WS, opts.Words = words[0], append(opts.Words, words[1:]...)
	return opts, agentArgs, true
}

const quoteHint = "quote the prompt, or put the flag before it"

// checkOrder refuses a flag that may have been meant as a word of the prompt.
func checkOrder(line cli.Line) error {
	for _, flag := range line.Flags {
		switch {
		case flag.After < 2: // the first word is the workspace
		case flag.After < len(line.Words):
			return cli.BadUsage("%s stands between two words of the prompt", cli.Shorten(flag.Spelt)).WithHint(quoteHint)
		case slices.Contains([]string{"yolo", "rm", "credentials", "setup", "install", "trust", "on-create"}, flag.Name):
			return cli.BadUsage("%s is not taken after the prompt, where it may be part of it", flag.Spelt).WithHint(quoteHint)
		}
	}
	return nil
}

// explain improves the hint for an unknown flag, which may really be a prompt, one
// of the user's own agents, or a flag meant for the agent.
func explain(err error, line cli.Line) error {
	failure, ok := errors.AsType[*launch.Error](err)
	i := slices.IndexFunc(line.Flags, func(flag cli.Flag) bool { return flag.Name == "" })
	if !ok || i < 0 || !strings.HasPrefix(failure.Msg, "unknown flag") {
		return err
	}
	name := strings.TrimLeft(line.Flags[i].Spelt, "-")
	defaults, _ := launch.Defaults(cli.Caller(cli.Silent{}), "") // with a bad config, no agent is suggested
	switch _, own := defaults.Table.Find(name); {
	case own:
		failure.Hint = fmt.Sprintf("did you mean --agent %s?", name)
	case strings.ContainsAny(name, " \n"):
		failure.Hint = "give a prompt that starts with a dash as --prompt=TEXT"
	case !strings.HasPrefix(failure.Hint, "did you mean"):
		failure.Hint += "; the agent's own flags go after --"
	}
	return failure
}
