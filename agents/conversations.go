package agents

import (
	"path"
	"slices"
	"strings"
)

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

// History is a file or a folder in which an agent keeps conversations.
type History struct {
	Location Location
	// Layout is empty if those conversations cannot be moved.
	Layout Layout
	// Marker, if set, is a file in each subfolder that holds the path of the directory which
	// that subfolder is for. Otherwise a conversation names its own, in a JSON field cwd.
	Marker string
}

// Histories returns every place in which the agent is known to keep conversations.
func (a Agent) Histories() []History {
	inside := func(folder Location, names string) (all []History) {
		for name := range strings.FieldsSeq(names) {
			var h History
			for _, choice := range folder {
				h.Location = append(h.Location, path.Join(choice, name))
			}
			all = append(all, h)
		}
		return all
	}
	var all []History
	if a.Conversations.Layout != "" {
		all = inside(a.Folder, a.Conversations.Folder)
		all[0].Layout = a.Conversations.Layout
	}
	switch a.ID {
	case "codex":
		return append(all, inside(a.Folder, "archived_sessions")...)
	case "gemini":
		return append(all, History{Location: Location{"~/.gemini/tmp"}, Marker: ".project_root"})
	}
	other := otherHistories()[a.ID]
	return append(all, inside(strings.Fields(other.folder), other.names)...)
}

// otherHistories has, by an agent's ID, a Location and the names in it. Both are split at spaces.
func otherHistories() map[string]struct{ folder, names string } {
	return map[string]struct{ folder, names string }{
		"copilot":  {"$COPILOT_HOME ~/.copilot", "session-state"},
		"opencode": {"$XDG_DATA_HOME/opencode ~/.local/share/opencode", "opencode.db opencode.db-wal storage"},
		"qwen":     {"~/.qwen", "projects"},
		"cline":    {"~/.cline/data", "sessions tasks"},
		"pi":       {"$PI_CODING_AGENT_DIR ~/.pi/agent", "sessions"},
		"omp":      {"~/.omp/agent", "sessions"},
		"kilo":     {"$XDG_DATA_HOME/kilo ~/.local/share/kilo", "kilo.db kilo.db-wal storage"},
		"grok":     {"~/.grok", "sessions"},
		"kimi":     {"~/.kimi", "sessions"},
		"hermes":   {"$HERMES_HOME ~/.hermes", "sessions state.db state.db-wal"},
		"droid":    {"~/.factory", "sessions"},
		"cursor":   {"~/.cursor", "chats"},
	}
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
