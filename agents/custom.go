package agents

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Table is a list of agents with distinct names.
type Table []Agent

// Find returns the row of that name.
func (t Table) Find(name string) (Agent, bool) {
	if i := t.index(name); i >= 0 {
		return t[i], true
	}
	return Agent{}, false
}

// Names lists the rows' names, in order.
func (t Table) Names() []string {
	names := make([]string, len(t))
	for i, a := range t {
		names[i] = a.Name
	}
	return names
}

func (t Table) index(name string) int {
	return slices.IndexFunc(t, func(a Agent) bool { return a.Name == name })
}

// Custom is a user's row, as [agents.NAME] in the config spells it. A field
// that is left out keeps the value of the row that it builds on.
type Custom struct {
	// Like names the built-in row to build on. By default that is the row of the same name, if any.
	Like        string     `toml:"like"`
	ID          string     `toml:"id"`
	Command     []string   `toml:"command"`
	Prompt      []string   `toml:"prompt"`
	Model       []string   `toml:"model"`
	Yolo        []string   `toml:"yolo"`
	Continue    []string   `toml:"continue"`
	Credentials []string   `toml:"credentials"`
	Installer   string     `toml:"installer"`
	NeverAsks   bool       `toml:"never_asks"`
	Activity    []Rule     `toml:"activity"`
	Box         *PromptBox `toml:"box"`
	// RelayActivity is a pointer so that false can override the row that it builds on.
	RelayActivity *bool `toml:"relay_activity"`

	Print         []string `toml:"print"`
	PrintPrompt   []string `toml:"print_prompt"`
	PrintContinue []string `toml:"print_continue"`

	Folder Location `toml:"folder"`
	Setup  Setup    `toml:"setup"`

	Preferences Preferences `toml:"preferences"`
}

// With is the built-in table with the user's rows, by name, added or laid over it.
func With(custom map[string]Custom) (Table, error) {
	builtin := Builtin()
	table := slices.Clone(builtin)
	for _, name := range slices.Sorted(maps.Keys(custom)) {
		row, err := custom[name].build(name, builtin)
		if err != nil {
			return nil, fmt.Errorf("agent %q: %w", name, err)
		}
		if i := table.index(name); i >= 0 {
			table[i] = row
		} else {
			table = append(table, row)
		}
	}
	return table, nil
}

func (c Custom) build(name string, builtin Table) (Agent, error) {
	row, found := builtin.Find(cmp.Or(c.Like, name))
	if !found && c.Like != "" {
		return Agent{}, fmt.Errorf("like = %q is not a built-in agent", c.Like)
	}
	// The maker's installer would not provide another program, which might not reach an extension's file either.
	if found && len(c.Command) > 0 && c.Command[0] != row.Command[0] {
		row.Installer = ""
		if row.Record.Extension != "" && path.Base(c.Command[0]) != row.Command[0] {
			row.Record = Record{}
		}
	}
	row.Name = name
	row.ID = cmp.Or(c.ID, row.ID, name)
	row.Installer = cmp.Or(c.Installer, row.Installer)
	override(&row.Command, c.Command)
	override(&row.Prompt, c.Prompt)
	override(&row.Model, c.Model)
	override(&row.Yolo, c.Yolo)
	if c.Continue != nil {
		row.Continue, row.ContinueAsking = c.Continue, nil
	}
	override(&row.Print, c.Print)
	override(&row.PrintPrompt, c.PrintPrompt)
	override(&row.PrintContinue, c.PrintContinue)
	override(&row.Credentials, c.Credentials)
	if c.Activity != nil {
		// Other rules are for another layout, which the box of the row that it builds on would not fit.
		row.Activity, row.Box = c.Activity, PromptBox{BangPrefix: row.Box.BangPrefix}
	}
	row.Box = *cmp.Or(c.Box, &row.Box)
	if c.Folder != nil {
		// These files of the row that it builds on belong with that row's folder.
		row.Folder, row.FirstRun, row.Trust = c.Folder, FirstRun{}, Trust{Args: row.Trust.Args}
		row.Preferences.Older = nil
	}
	row.Setup, row.Preferences = c.Setup.over(row.Setup), c.Preferences.over(row.Preferences)
	row.RelayActivity = *cmp.Or(c.RelayActivity, &row.RelayActivity)
	// Mark a row whose command already skips approvals. A project file may not choose
	// such an agent, and that check goes by NeverAsks.
	sameProgram := func(a Agent) bool {
		return len(row.Command) > 0 && path.Base(row.Command[0]) == a.Command[0] && a.yoloIn(row.Command)
	}
	if c.NeverAsks || row.yoloIn(row.Command) || slices.ContainsFunc(builtin, sameProgram) {
		row.NeverAsks, row.Yolo = true, nil
	}
	return row, cmp.Or(row.check(), row.checkFiles(), row.checkPreferences(), checkRules(c.Activity), c.Box.check())
}

// yoloIn reports whether command holds Yolo's first flag, with its value if it has one.
func (a Agent) yoloIn(command []string) bool {
	for i, word := range a.Yolo {
		if (i == 0 || !strings.HasPrefix(word, "-")) && !slices.Contains(command, word) {
			return false
		}
	}
	return len(a.Yolo) > 0
}

func override[T any](field *[]T, with []T) {
	if with != nil {
		*field = with
	}
}

func (a Agent) check() error {
	switch {
	case !plainName(a.Name) || !plainName(a.ID):
		return errors.New("a name or id takes only letters, digits, '.', '_' and '-', and cannot start with '-'")
	case len(a.Command) == 0 || a.Command[0] == "":
		return errors.New(`it has no command, such as command = ["my-agent"]`)
	case !hasSlot(a.Prompt, promptSlot):
		return errors.New("prompt has no " + promptSlot + " in it")
	case !hasSlot(a.PrintPrompt, promptSlot):
		return errors.New("print_prompt has no " + promptSlot + " in it")
	case len(a.Print) > 0 && hasSlot(a.Print, promptSlot):
		return errors.New("print cannot hold " + promptSlot + "; the words for the prompt go in print_prompt")
	case !hasSlot(a.Model, modelSlot):
		return errors.New("model has no " + modelSlot + " in it")
	}
	return nil
}

func plainName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
	return name != "" && name[0] != '-' && strings.Trim(name, allowed) == ""
}

// hasSlot reports whether a rule, unless it is empty, has a place for its value.
func hasSlot(rule []string, slot string) bool {
	return len(rule) == 0 || slices.ContainsFunc(rule, func(word string) bool { return strings.Contains(word, slot) })
}
