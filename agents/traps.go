package agents

import "strings"

// Trap is a set of ways in which an agent misreads a prompt.
type Trap uint8

// The known traps.
const (
	// Subcommand: a prompt such as "update" runs the subcommand of that name.
	Subcommand Trap = 1 << iota
	// Unquotes: a prompt that starts and ends with a quote loses both.
	Unquotes
	// AtFile: a prompt that starts with @ is read as a file name.
	AtFile
	// DashFlag: a prompt that starts with - is read as a flag.
	DashFlag
	// ContinueDropsPrompt: a prompt is ignored when a conversation is continued.
	ContinueDropsPrompt
	// ContinueDropsInput: a one-turn run that continues a conversation ignores stdin
	// if it has a prompt among its arguments.
	ContinueDropsInput
	// Bang: a prompt that starts with ! is run as a shell command.
	Bang
)

// shield pads a prompt that would be misread with a space, which means nothing
// to a model. Any other prompt is left as it is.
func (t Trap) shield(prompt string) string {
	first, last := prompt[0], prompt[len(prompt)-1]
	switch {
	case t&AtFile != 0 && first == '@', t&DashFlag != 0 && first == '-', t&Bang != 0 && first == '!':
		return " " + prompt
	case t&Unquotes != 0 && first == last && (first == '"' || first == '\''),
		t&Subcommand != 0 && couldBeSubcommand(prompt):
		return prompt + " "
	}
	return prompt
}

// couldBeSubcommand reports whether word looks like a subcommand's name. A list of
// names would not do, since agents gain subcommands with each release.
func couldBeSubcommand(word string) bool {
	return strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}
