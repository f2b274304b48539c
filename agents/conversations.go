package agents

import "slices"

const idSlot = "{id}"

// Layout is a way in which agents store conversations.
type Layout string

// The known layouts. In both, a conversation is a file of JSON lines that only grows.
const (
	// Projects has a folder for each directory, and in it a file for each conversation.
	Projects Layout = "projects"
	// Rollouts has folders by date. A file names its directory, and may go on from another file.
	Rollouts Layout = "rollouts"
)

// Conversations says how an agent's conversations can be moved to another machine.
// They cannot if Layout is empty.
type Conversations struct {
	Layout Layout
	// Folder holds them, inside the agent's Folder.
	Folder string
	// Last is the word among those for Continue that picks the latest conversation, and
	// ByID the words that replace it to pick one by its id.
	Last string
	ByID []string
	// Register is the words after Command for each run that it takes to tell the agent of
	// a file that it did not write itself.
	Register [][]string
}

// Resuming returns argv, which continues the latest conversation, changed to continue the one with this id.
func (a Agent) Resuming(argv []string, id string) []string {
	start := min(len(a.Command), len(argv))
	i := slices.Index(argv[start:], a.Conversations.Last)
	if i < 0 || id == "" || slices.Contains(argv[start:start+i], "--") {
		return argv
	}
	return slices.Concat(argv[:start+i], fill(a.Conversations.ByID, idSlot, id), argv[start+i+1:])
}

// Registering returns the commands that tell the agent of the conversation with this id.
func (a Agent) Registering(id string) [][]string {
	var commands [][]string
	for _, words := range a.Conversations.Register {
		commands = append(commands, slices.Concat(a.Command, fill(words, idSlot, id)))
	}
	return commands
}
