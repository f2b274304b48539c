package main

import (
	"cmp"
	"strings"

	"aid/agents"
	"aid/launch/cli"
)

// wantsSession reports whether the line itself asks for a persistent session.
func (o options) wantsSession() bool {
	return o.Persist != nil && *o.Persist || o.Name != nil || o.Detach
}

// printStdin completes a one-turn ask with what is piped in, and returns the text
// for the agent's stdin.
func (o options) printStdin(row agents.Agent, ask *agents.Ask) (string, error) {
	if o.TTY != nil && *o.TTY && !o.wantsSession() {
		return "", cli.BadUsage("--print runs with no terminal, so it cannot go with --tty").WithHint("leave out one of them")
	}
	if !o.DryRun && o.PromptFile != "-" {
		var err error
		if ask.Input, err = pipedInput(o.Timeout); err != nil {
			return "", err
		}
	}
	stdin := row.Stdin(*ask)
	switch {
	case !o.DryRun && len(ask.Args) == 0 && strings.TrimSpace(cmp.Or(ask.Prompt, ask.Input)) == "":
		return "", cli.BadUsage("--print needs a prompt").
			WithHint("give it after the workspace, as in: aid box -p fix the test; or pipe it in")
	case o.wantsSession() && ask.Input != "":
		return "", cli.BadUsage("a persistent session cannot take piped input").
			WithHint("make the input the prompt with --prompt-file -, or run it without a session")
	case o.wantsSession() && stdin != "":
		return "", cli.BadUsage("%s --print reads its prompt from stdin, which a persistent session lacks", row.Name).
			WithHint("leave out --print, or run it without a session")
	}
	return stdin, nil
}
