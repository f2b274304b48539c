package agents

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// TextSlot stands for the user's instructions in [Setup.BesideArgs].
const TextSlot = "{text}"

// Location is the paths that a file or folder may have, on any machine. Each is
// "$NAME", "$NAME/path" or "~/path". The first whose variable is set and not empty
// applies, so the last starts with "~/".
type Location []string

// Setup lists the user's own files that go along with an agent. A path starts at
// the agent's Folder, or with "~/" at the home directory.
type Setup struct {
	// Instructions are the files of standing instructions. The agent reads only the
	// first that has any text.
	Instructions []string `toml:"instructions"`
	// ReadsBlank means that it stops at the first that exists, even one with no text.
	ReadsBlank bool `toml:"-"`
	// Usual is the file name that the user's instructions get in a workspace. See [Setup.StoredAs].
	Usual string `toml:"-"`
	// Imports are the files, and folders of Markdown files, in which @path imports another file.
	Imports []string `toml:"imports"`
	// Attaches are the folders of commands and skills, in which @~/path brings in a file when one is used.
	Attaches []string `toml:"-"`
	// InProject are a project's own files of instructions, whose imports are not sent.
	InProject []string `toml:"-"`
	// Beside is where the instructions go if the host has instructions of its own. If the
	// agent does not read that file by itself, BesideArgs are the words after Command
	// that give it the text. They reach only a new conversation.
	Beside     string   `toml:"beside"`
	BesideArgs []string `toml:"beside_args"`
	// BesideFlag is a repeatable flag for an extra file of instructions. It is used if the host has its own file at Beside.
	BesideFlag string `toml:"-"`
	// Files are files, or folders of files that each stand alone, such as commands.
	Files []string `toml:"files"`
	// Skills are folders of folders. Each of those goes whole or not at all.
	Skills []string `toml:"skills"`
	// Private are the settings, hooks and logins. They never go, whatever leads to them.
	Private []string `toml:"private"`
}

// Empty reports whether s names nothing to send.
func (s Setup) Empty() bool { return len(s.Instructions)+len(s.Files)+len(s.Skills) == 0 }

// StoredAs is the name of the user's instructions in a workspace. Unless the row says otherwise, it is
// the one that the agent tries last, under which they cannot hide what the host adds later.
func (s Setup) StoredAs() string {
	if slices.Contains(s.Instructions, s.Usual) {
		return s.Usual
	}
	return s.Instructions[len(s.Instructions)-1]
}

// FirstRun is a file whose presence spares a user who is logged in the agent's
// first-run questions.
type FirstRun struct {
	File Location
	Text string
}

func claudeSetup() Setup {
	return Setup{
		Instructions: []string{"CLAUDE.md"},
		Imports:      []string{"CLAUDE.md", "rules"},
		Attaches:     []string{"commands", "skills"},
		InProject:    []string{"CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md"},
		Beside:       "rules/dl-CLAUDE.md",
		Files:        []string{"rules", "commands", "agents", "output-styles", "themes"},
		Skills:       []string{"skills"},
		Private: strings.Fields(`settings.json settings.local.json hooks hooks.json .mcp.json .credentials.json .claude.json ~/.claude.json
			backups history.jsonl projects session-env shell-snapshots`),
	}
}

func codexSetup() Setup {
	return Setup{
		Instructions: []string{"AGENTS.override.md", "AGENTS.md"},
		Beside:       "dl-AGENTS.md",
		// The first words keep codex from reading the text as a TOML value.
		BesideArgs: []string{"-c", "developer_instructions=The user's instructions:\n\n" + TextSlot},
		Files:      []string{"agents", "themes"},
		Skills:     []string{"skills", "~/.agents/skills"},
		Private:    strings.Fields("config.toml hooks.json hooks .env auth.json .credentials.json history.jsonl sessions shell_snapshots"),
	}
}

func geminiSetup() Setup {
	return Setup{
		Instructions: []string{"GEMINI.md"},
		Imports:      []string{"GEMINI.md"},
		Files:        []string{"commands"},
		Skills:       []string{"skills"},
		Private:      strings.Fields("settings.json hooks .env oauth_creds.json google_accounts.json mcp-oauth-tokens.json tmp"),
	}
}

func opencodeSetup() Setup {
	return Setup{
		Instructions: []string{"AGENTS.md"},
		Files:        []string{"commands"},
		Skills:       []string{"skills"},
		Private:      strings.Fields("opencode.json opencode.jsonc plugins ~/.local/share/opencode"),
	}
}

func piSetup() Setup {
	return Setup{
		Instructions: []string{"AGENTS.override.md", "AGENTS.md", "CLAUDE.md"},
		Usual:        "AGENTS.md",
		ReadsBlank:   true,
		Beside:       "APPEND_SYSTEM.md",
		BesideFlag:   "--append-system-prompt",
		Files:        []string{"SYSTEM.md", "APPEND_SYSTEM.md", "prompts", "themes", "keybindings.json"},
		Skills:       []string{"skills", "~/.agents/skills"},
		Private:      strings.Fields("settings.json auth.json models.json mcp.json extensions sessions"),
	}
}

// over returns base with the keys that s sets. Private adds up, so that a user's row cannot expose a login.
func (s Setup) over(base Setup) Setup {
	override(&base.Instructions, s.Instructions)
	override(&base.Imports, s.Imports)
	override(&base.BesideArgs, s.BesideArgs)
	override(&base.Files, s.Files)
	override(&base.Skills, s.Skills)
	if s.Beside != "" {
		base.Beside, base.BesideFlag = s.Beside, ""
	}
	base.Private = slices.Concat(base.Private, s.Private)
	return base
}

// checkFiles checks the paths of a user's row.
func (a Agent) checkFiles() error {
	s := a.Setup
	switch {
	case len(a.Folder) == 0 && !s.Empty():
		return errors.New(`setup needs a folder, such as folder = ["~/.my-agent"]`)
	case !a.Folder.valid():
		return errors.New(`folder takes any paths that start with a variable and then one that starts with ~/, as in ["$MY_HOME", "~/.my-agent"]`)
	case len(s.BesideArgs) > 0 && (s.Beside == "" || !hasSlot(s.BesideArgs, TextSlot)):
		return errors.New("setup.beside_args needs " + TextSlot + " in it, and setup.beside")
	}
	paths := slices.Concat(s.Instructions, s.Imports, s.Files, s.Skills, s.Private)
	if s.Beside != "" {
		paths = append(paths, s.Beside)
	}
	for _, p := range paths {
		if !plainPath(strings.TrimPrefix(p, "~/")) {
			return fmt.Errorf("setup cannot take %q: a path must lie inside the agent's folder, or start with ~/", p)
		}
	}
	return nil
}

func (l Location) valid() bool {
	const nameLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"
	for i, choice := range l {
		start, rest, hasRest := strings.Cut(choice, "/")
		name, isVariable := strings.CutPrefix(start, "$")
		isVariable = isVariable && name != "" && name[0] > '9' && strings.Trim(name, nameLetters) == ""
		last := i == len(l)-1
		if last && (start != "~" || !hasRest) || !last && !isVariable || hasRest && !plainPath(rest) {
			return false
		}
	}
	return true
}

// plainPath reports whether p leads down from a folder, with no detour and no control character.
func plainPath(p string) bool {
	first, _, _ := strings.Cut(p, "/")
	return p == path.Clean(p) && !slices.Contains([]string{"", ".", "..", "~"}, first) &&
		!strings.ContainsFunc(p, func(r rune) bool { return r < ' ' })
}
