package env

import (
	"context"
	"slices"
	"unicode/utf8"

	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/state"
)

// Scope is a directory of an account, and perhaps a branch there, under the names
// by which its variables are saved. Those names are a stored format.
type Scope struct {
	Account string
	// Dir is the workspace's directory, and BranchDir that of Branch's repository,
	// as [Dir] spells them.
	Dir, BranchDir, Branch string
	// AskHome returns the account's home directory. It is needed only where one
	// directory may be spelt both from there and from the root, and may be nil.
	AskHome func(context.Context) (string, error)
}

// Saved is the variables that stay with one Scope.
type Saved struct {
	owner Scope
	file  state.File[account]
	warn  func(string)
}

// OpenSaved finds the saved variables of place. It reads nothing yet.
func OpenSaved(machine localhost.Machine, scope Scope, warn func(string)) Saved {
	return Saved{owner: scope, file: accountFile(machine.StatePath("env"), scope.Account), warn: warn}
}

func (s Saved) workspaceScope() scope { return scope{Dir: s.owner.Dir} }

// innerScope is the branch's, or with no branch the workspace's.
func (s Saved) innerScope() scope { return scope{Dir: s.owner.BranchDir, Branch: s.owner.Branch} }

// Read returns the workspace's variables with the branch's laid over them, in order of name.
func (s Saved) Read(ctx context.Context) (Variables, error) {
	stored, err := s.load(ctx)
	vars := SavedForWorkspace.fromMap(stored.get(s.workspaceScope()))
	if s.owner.Branch != "" {
		vars = append(vars, SavedForBranch.fromMap(stored.get(s.innerScope()))...)
	}
	return vars.winners(), err
}

// Set saves vars for the branch, or with no branch for the workspace.
func (s Saved) Set(ctx context.Context, vars Variables) error {
	return s.change(ctx, func(values map[string]string) {
		for _, v := range vars {
			values[v.Name] = v.Value
		}
	})
}

// Unset undoes Set. It returns the names that were removed, and those that were not there.
func (s Saved) Unset(ctx context.Context, names []string) (removed, absent []string, err error) {
	err = s.change(ctx, func(values map[string]string) {
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if _, ok := values[name]; ok {
				removed = append(removed, name)
			} else {
				absent = append(absent, name)
			}
			delete(values, name)
		}
	})
	return removed, absent, err
}

// RemoveAccount deletes the variables of all the account's directories and branches.
func (s Saved) RemoveAccount(ctx context.Context) error { return s.file.Remove(ctx) }

// load reads the account's file. If only the home directory can tell whether a
// saved directory is this one, it asks for that and records it.
func (s Saved) load(ctx context.Context) (account, error) {
	stored, err := s.file.Read()
	if err != nil || s.owner.AskHome == nil || !stored.needsHome(s.owner.Dir) {
		return stored, err
	}
	if stored.Home, err = s.owner.AskHome(ctx); err != nil {
		stored.Home = ""
		s.warn("cannot tell whether another saved directory is this one: " + err.Error())
		return stored, ctx.Err()
	}
	return stored, s.file.Update(ctx, func(a *account) error {
		a.Home = stored.Home
		return nil
	})
}

func (s Saved) change(ctx context.Context, edit func(values map[string]string)) error {
	if _, err := s.load(ctx); err != nil {
		return err
	}
	return s.file.Update(ctx, func(a *account) error {
		values := a.get(s.innerScope())
		edit(values)
		a.Name = s.owner.Account
		a.put(s.innerScope(), values)
		return CheckSize(nil, SavedForWorkspace.fromMap(values))
	})
}

// ToSave returns the asked variables that can be saved, and the warnings about
// them. It refuses whatever would be saved other than it was asked for.
func (r Rules) ToSave(asked Asked) (vars Variables, warnings []string, err error) {
	if len(asked.Absent) > 0 {
		name := asked.Absent[0]
		return nil, nil, fault.New(fault.Usage, "%s is not set here, so nothing was saved", name).WithHint("export it, or write " + name + "=value")
	}
	for _, v := range asked.Variables {
		// JSON would replace the invalid bytes in silence.
		if !utf8.ValidString(v.Value) {
			return nil, nil, fault.New(fault.Usage, "the value of %s is not UTF-8, so nothing was saved", v.Name).
				WithHint("pass it with --env on each launch")
		}
	}
	vars, warnings = r.Allowed(asked.Variables)
	return vars, slices.Concat(asked.Warnings, warnings), CheckSize(nil, vars)
}
