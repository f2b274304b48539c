// Package agents is the table of coding agents, and the pure functions that turn
// a row of it into an argv.
//
// Start with [Builtin] and [Agent.Argv]. Adding an agent is adding a row to
// table.go: no code anywhere branches on an agent's name.
package agents

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Default is the agent that starts when nothing names one.
const Default = "claude"

// The placeholders in a row's Prompt and Model words.
const (
	promptSlot = "{prompt}"
	modelSlot  = "{model}"
)

// Agent is one row of the table. An empty rule means that the agent cannot.
type Agent struct {
	Name string
	// ID is what a session manager calls the agent.
	ID      string
	Command []string

	// These rules are the words that follow Command.
	Continue, Model, Yolo, Prompt []string
	// ContinueAsking replaces Continue in a launch that keeps its approval prompts.
	// It is for an agent whose Continue would bring back an earlier launch's Yolo.
	ContinueAsking []string
	// Print is the words after Command that make it run one turn with no terminal, and
	// PrintPrompt those that give that run its prompt. An agent with Print alone reads
	// the prompt from stdin. PrintContinue, if it is set, replaces Continue there.
	Print, PrintPrompt, PrintContinue []string
	// FixedEnv is what every launch sets, as NAME=value.
	FixedEnv []string
	// YoloEnv is what must be set, as NAME=value, for Yolo to be accepted.
	YoloEnv []string
	// NeverAsks marks an agent that has no approval prompts to skip.
	NeverAsks bool
	Traps     Trap
	// Activity tells what the agent is doing. The first rule that holds decides.
	Activity []Rule
	Box      PromptBox
	// RelayActivity marks an agent whose activity a session manager cannot read off the
	// screen, so that whoever launches it must pass that on.
	RelayActivity bool

	// Credentials names the variables that log the agent in.
	Credentials []string
	// Login says how to log in, as a hint to the user.
	Login string
	// KeychainFallback is set for an agent that keeps its login in the Keychain on macOS. It is the
	// file, inside Folder, that the agent uses while the Keychain is locked.
	KeychainFallback string
	// Installer is the maker's shell line that installs Command.
	Installer string

	// Folder is where the agent keeps its user's files, and Setup those that can go along.
	Folder        Location
	Setup         Setup
	Preferences   Preferences
	FirstRun      FirstRun
	Trust         Trust
	Conversations Conversations
	Record        Record
}

// Ask is what the user wants of an agent.
type Ask struct {
	Prompt   string
	Model    string
	Continue bool
	Yolo     bool
	// Args are the agent's own arguments, passed as they are.
	Args []string
	// Print asks for one turn with no terminal. Input is what was piped to that turn.
	Print bool
	Input string
}

// ErrContinueSubcommand is the error for an Ask that continues a conversation, and
// names the agent's one-turn subcommand in its Args.
var ErrContinueSubcommand = errors.New("cannot continue a conversation and run a subcommand")

// CanYolo reports whether the agent can run without approval prompts.
func (a Agent) CanYolo() bool { return a.NeverAsks || len(a.Yolo) > 0 }

// TakesModelBeside reports whether the agent can be given a model along with its own args, which may name one already.
func (a Agent) TakesModelBeside(args []string) bool {
	flagOf := func(word string) string {
		flag, _, _ := strings.Cut(word, "=")
		return flag
	}
	return len(a.Model) > 0 && !slices.ContainsFunc(args, func(arg string) bool {
		return flagOf(arg) == "--model" || flagOf(arg) == flagOf(a.Model[0])
	})
}

// Argv is the command that does what ask says. It fails, and drops nothing, if
// the agent cannot do a part of it.
func (a Agent) Argv(ask Ask) ([]string, error) {
	if lack := a.lacks(ask); lack != "" {
		return nil, fmt.Errorf("%s cannot %s", a.Name, lack)
	}
	if ask.Print {
		return a.printArgv(ask), nil
	}
	if ask.Continue && a.clashesWithContinue(ask.Args) {
		return nil, fmt.Errorf("%s %w, %s", a.Name, ErrContinueSubcommand, a.Print[0])
	}
	argv := slices.Clone(a.Command)
	// Continue may be a subcommand, so it leads. Prompt may end the options, so it trails.
	if ask.Continue {
		argv = append(argv, a.continueWords(ask)...)
	}
	argv = append(argv, a.options(ask)...)
	if ask.Prompt != "" {
		argv = append(argv, fill(a.Prompt, promptSlot, a.Traps.shield(ask.Prompt))...)
	}
	return argv, nil
}

// options is the words for the model and the approval mode, and the user's own.
func (a Agent) options(ask Ask) []string {
	var words []string
	if ask.Model != "" {
		words = fill(a.Model, modelSlot, ask.Model)
	}
	if ask.Yolo {
		words = append(words, a.Yolo...)
	}
	return append(words, ask.Args...)
}

// Env is the variables that go with Argv, as NAME=value.
func (a Agent) Env(ask Ask) []string {
	if a.skipsApprovals(ask) {
		return slices.Concat(a.FixedEnv, a.YoloEnv)
	}
	return a.FixedEnv
}

func (a Agent) skipsApprovals(ask Ask) bool { return ask.Yolo || a.NeverAsks }

func (a Agent) continueWords(ask Ask) []string {
	if len(a.ContinueAsking) > 0 && !a.skipsApprovals(ask) {
		return a.ContinueAsking
	}
	return a.Continue
}

func (a Agent) lacks(ask Ask) string {
	switch {
	case ask.Print && !a.CanPrint():
		return "run one turn with no terminal"
	case !ask.Print && ask.Prompt != "" && len(a.Prompt) == 0:
		return "start with a prompt"
	case ask.Model != "" && len(a.Model) == 0:
		return "be given a model"
	case ask.Yolo && !a.CanYolo():
		return "skip its approval prompts"
	case ask.Continue && len(a.Continue) == 0 && (!ask.Print || len(a.PrintContinue) == 0):
		return "continue a conversation"
	case !ask.Print && ask.Continue && ask.Prompt != "" && a.Traps&ContinueDropsPrompt != 0:
		return "take a prompt when it continues a conversation"
	}
	return ""
}

func fill(rule []string, slot, value string) []string {
	words := make([]string, len(rule))
	for i, word := range rule {
		words[i] = strings.ReplaceAll(word, slot, value)
	}
	return words
}
