package agents

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// The placeholders in the words of [Preferences.Args] and [Preference.Args].
const (
	KeySlot   = "{key}"
	ValueSlot = "{value}"
	TOMLSlot  = "{toml}"
)

// Preferences says which of the user's settings go along with an agent, and how it is given them for one launch.
// A path is spelled as in [Setup].
type Preferences struct {
	// Files hold the settings, in JSON or TOML by their extension. A later one beats an earlier one.
	Files []string     `toml:"files"`
	Keys  []Preference `toml:"keys"`
	// Flag takes all the keys at once, as a JSON object or the name of a file with one. Only its last use counts.
	Flag string `toml:"flag"`
	// Args give the agent one key, if there is no Flag and the key has no words of its own.
	Args []string `toml:"args"`
	// Check is a subcommand that does nothing, and fails if the agent refuses the arguments before it.
	Check []string `toml:"check"`
	// Subcommands are those before which the agent takes no option.
	Subcommands []string `toml:"subcommands"`

	// Older is where earlier versions kept OlderKeys, which are of kind Word, among much that is no setting.
	Older     Location `toml:"-"`
	OlderKeys []string `toml:"-"`
	// Project is the file with a project's settings, and Private the one with the user's own for that project. Both beat Files.
	Project string `toml:"-"`
	Private string `toml:"-"`
	// RelativePaths is the table whose lists hold paths that start at the settings file.
	RelativePaths string   `toml:"-"`
	Profiles      Profiles `toml:"-"`
	// Filtered are the preferences that the agent reads only from a file in its folder.
	Filtered []FilteredFiles `toml:"-"`
}

// Preference is one known key.
type Preference struct {
	// Key is a path of names with dots between them. A * stands for any one name.
	Key  string    `toml:"key"`
	Kind ValueKind `toml:"kind"`
	// Args replace those of Preferences. They may also hold another key in braces.
	Args []string `toml:"args"`
	// Unless are the flags and keys with which the user's own arguments overrule this one.
	Unless []string `toml:"unless"`
	// Sure are the values that need no Check, since every version takes them. * is any.
	Sure []string `toml:"sure"`
}

// ValueKind is what a key's value must be. No kind admits a table, so no unknown key can go inside a known one.
type ValueKind string

// The kinds. The lists of Names and of Rules add up over all files.
const (
	Word   ValueKind = "word"   // a short name, such as a model's
	Switch ValueKind = "switch" // true or false
	Chords ValueKind = "chords" // a key of the keyboard, or a list of them
	Names  ValueKind = "names"  // a list of things that are forbidden
	Rules  ValueKind = "rules"  // the same, where one may be Tool(PATH) with a pattern of gitignore's
)

// Profiles is how an agent lays a named set of settings over the usual ones.
type Profiles struct {
	// Flags take the name. With Suffix, that is the name of a file in the agent's folder.
	Flags  []string
	Suffix string
	// Key names the default profile, which earlier versions kept under Table.
	Key, Table string
}

// FilteredFiles are files of which only the harmless part is sent.
type FilteredFiles struct {
	// Pattern matches them, in the agent's folder. Prefix goes before the name of each copy, if the agent takes any name.
	Pattern, Prefix string
	Syntax          Syntax
}

// Syntax is that of a filtered file.
type Syntax string

// The syntaxes.
const (
	Keybindings Syntax = "keybindings" // JSON, with a table of keys and actions for each context
	ExecPolicy  Syntax = "execpolicy"  // Starlark, with a call for each rule
)

// HasSetup reports whether --setup has anything to look for.
func (a Agent) HasSetup() bool { return !a.Setup.Empty() || len(a.Preferences.Keys) > 0 }

// keysOf returns a Preference for each of keys, which are split at spaces.
func keysOf(kind ValueKind, keys string) (all []Preference) {
	for key := range strings.FieldsSeq(keys) {
		all = append(all, Preference{Key: key, Kind: kind})
	}
	return all
}

// claudePreferences was seen in claude 2.1.358.
func claudePreferences() Preferences {
	return Preferences{
		Files: []string{"settings.json"}, Flag: "--settings",
		Keys: slices.Concat(
			keysOf(Word, "theme editorMode effortLevel maxEffortLevel outputStyle"),
			[]Preference{
				{Key: "model", Kind: Word, Unless: []string{"--model"}},
				{Key: "modelSettings.*.effortLevel", Kind: Word, Unless: []string{"effortLevel"}},
			},
			keysOf(Switch, "alwaysThinkingEnabled"),
			keysOf(Chords, "vimInsertModeRemaps.*"),
			keysOf(Rules, "permissions.deny permissions.ask"),
			keysOf(Names, "disabledMcpjsonServers"),
		),
		Older: claudeTrust().File, OlderKeys: []string{"theme", "editorMode"},
		Project: ".claude/settings.json", Private: ".claude/settings.local.json", RelativePaths: "sandbox.filesystem",
		Filtered: []FilteredFiles{{Pattern: "keybindings.json", Syntax: Keybindings}},
	}
}

// codexPreferences was seen in codex 0.177.3.
func codexPreferences() Preferences {
	words := strings.Fields
	return Preferences{
		Files: words("config.toml"), Args: words("-c {key}={toml}"), Check: words("features list"),
		Keys: slices.Concat(
			[]Preference{
				{Key: "model", Kind: Word, Unless: words("-m --model --oss model_provider"), Sure: words("*")},
				{Key: "model_reasoning_effort", Kind: Word, Sure: words("low medium high")},
			},
			keysOf(Word, "plan_mode_reasoning_effort model_reasoning_summary model_verbosity personality tui.theme"),
			keysOf(Switch, "tui.vim_mode_default"),
			keysOf(Chords, "tui.keymap.*.*"),
		),
		Project:  ".codex/config.toml",
		Profiles: Profiles{Flags: words("-p --profile"), Suffix: ".config.toml", Key: "profile", Table: "profiles"},
		Filtered: []FilteredFiles{{Pattern: "rules/*.rules", Prefix: "dl-", Syntax: ExecPolicy}},
	}
}

// piPreferences was seen in pi 1.10.0.
func piPreferences() Preferences {
	words := strings.Fields
	return Preferences{
		Files: words("settings.json"), Project: ".pi/settings.json", Subcommands: words("install remove uninstall update list config auth mcp"),
		Keys: []Preference{
			{Key: "theme", Kind: Word, Args: words("--use-theme {value}"), Unless: words("--use-theme")},
			{Key: "defaultProvider", Kind: Word},
			// --model would be fatal where the provider is not set up.
			{Key: "defaultModel", Kind: Word, Args: words("--models {defaultProvider}/{value}"), Unless: words("--model --models --provider")},
			{Key: "defaultThinkingLevel", Kind: Word, Args: words("--thinking {value}"), Unless: words("--thinking --model --models")},
		},
	}
}

// over returns base with the fields that p sets. With an empty list of keys, no preference goes at all.
func (p Preferences) over(base Preferences) Preferences {
	if p.Keys != nil && len(p.Keys) == 0 {
		return Preferences{}
	}
	override(&base.Files, p.Files)
	override(&base.Check, p.Check)
	override(&base.Subcommands, p.Subcommands)
	if p.Flag != "" || p.Args != nil {
		base.Flag, base.Args = p.Flag, p.Args
	}
	// The keys add up, so that a user who adds one does not lose the deny rules.
	base.Keys = slices.Concat(p.Keys, base.Keys)
	return base
}

// checkPreferences checks those of a user's row.
func (a Agent) checkPreferences() error {
	p := a.Preferences
	switch {
	case len(p.Keys) > 0 && (len(a.Folder) == 0 || len(p.Files) == 0):
		return errors.New("preferences.keys needs folder and preferences.files")
	case p.Flag != "" && len(p.Args) > 0:
		return errors.New("preferences takes flag or args, and not both")
	case len(p.Keys) > 0 && p.Flag == "" && len(p.Args) == 0 && !slices.ContainsFunc(p.Keys, func(k Preference) bool { return len(k.Args) > 0 }):
		return errors.New(`preferences needs a way to pass the keys, such as flag = "--settings" or args = ["-c", "{key}={toml}"]`)
	}
	for _, file := range p.Files {
		if ext := path.Ext(file); !plainPath(strings.TrimPrefix(file, "~/")) || ext != ".json" && ext != ".toml" {
			return fmt.Errorf("preferences.files cannot take %q: it must be a .json or .toml file inside the agent's folder, or start with ~/", file)
		}
	}
	for _, k := range p.Keys {
		switch {
		case slices.Contains(strings.Split(k.Key, "."), "") || !slices.Contains([]ValueKind{Word, Switch, Chords, Names, Rules}, k.Kind):
			return fmt.Errorf("preferences.keys cannot take %q: it needs a key, and a kind of word, switch, chords, names or rules", k.Key)
		case k.Kind == Rules && p.Flag == "":
			return fmt.Errorf("preferences.keys cannot take %q: rules need preferences.flag", k.Key)
		}
	}
	return nil
}
