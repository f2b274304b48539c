package agents

import (
	"slices"
	"strings"
)

// CanPrint reports whether the agent can run one turn with no terminal.
func (a Agent) CanPrint() bool { return len(a.Print)+len(a.PrintPrompt) > 0 }

// Stdin is the text that the command from [Agent.Argv] must be given on stdin in a
// one-turn run: the input, after the prompt if that is not among the arguments.
func (a Agent) Stdin(ask Ask) string {
	switch {
	case !a.promptOnStdin(ask):
		return ask.Input
	case ask.Input == "":
		return ask.Prompt
	}
	return ask.Prompt + "\n\n" + ask.Input
}

func (a Agent) promptOnStdin(ask Ask) bool {
	wouldLoseInput := ask.Continue && ask.Input != "" && a.Traps&ContinueDropsInput != 0
	return ask.Print && ask.Prompt != "" && (len(a.PrintPrompt) == 0 || wouldLoseInput)
}

// printArgv is Argv for a one-turn run.
func (a Agent) printArgv(ask Ask) []string {
	// A parser may refuse a switch that is given twice, so the user's own copy replaces ours.
	lead := a.Print
	if last := len(lead) - 1; last >= 0 && strings.HasPrefix(lead[last], "-") && slices.Contains(ask.Args, lead[last]) {
		lead = lead[:last]
	}
	argv := slices.Concat(a.Command, lead, a.options(ask))
	// Continue may be a subcommand that takes fewer options than Print does, so it follows them.
	if ask.Continue {
		argv = append(argv, a.printContinue()...)
	}
	if ask.Prompt != "" && !a.promptOnStdin(ask) {
		argv = append(argv, fill(a.PrintPrompt, promptSlot, a.Traps.shield(ask.Prompt))...)
	}
	return argv
}

func (a Agent) printContinue() []string {
	if len(a.PrintContinue) > 0 {
		return a.PrintContinue
	}
	return a.Continue
}

// clashesWithContinue reports whether args name the agent's one-turn subcommand,
// while Continue is a subcommand too. No parser takes both.
func (a Agent) clashesWithContinue(args []string) bool {
	isSubcommand := func(words []string) bool { return len(words) > 0 && !strings.HasPrefix(words[0], "-") }
	if !isSubcommand(a.Print) || !isSubcommand(a.Continue) {
		return false
	}
	// After a flag, the word may be that flag's value.
	i := slices.Index(args, a.Print[0])
	return i == 0 || i > 0 && isSubcommand(args[i-1:])
}
