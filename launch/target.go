package launch

import (
	"aid/agents"
	"aid/launch/internal/env"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/session"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// target is a resolved workspace, with the flags that say where in it. It never
// changes. Its methods build the value that each room takes, and run nothing.
type target struct {
	caller   Caller
	flags    Flags
	resolver *workspace.Resolver
	ws       workspace.Workspace
	// pane is the zero value unless a session manager follows the launch.
	pane pane
}

// with returns the target for a newer value of its workspace.
func (t target) with(ws workspace.Workspace) target {
	t.ws = ws
	return t
}

// branch is that of --branch, or "".
func (t target) branch() string { return valueOf(t.flags.Branch) }

// label names the workspace and the branch to the user.
func (t target) label() string {
	if t.branch() != "" {
		return t.ws.Info().Label + " (" + t.branch() + ")"
	}
	return t.ws.Info().Label
}

// startDirs lead to where a launch with no --branch starts.
func (t target) startDirs() []string {
	dirs := t.ws.Dirs(t.ws.Info().Config.Dir)
	if t.flags.Cwd != "" {
		dirs = append(dirs, t.flags.Cwd)
	}
	return dirs
}

func (t target) rules() env.Rules {
	return env.Rules{Caller: t.caller.Environ, Local: t.ws.Info().Local}
}

func (t target) place(hop *sshhop.Hop) env.Place {
	place := t.ws.Place(hop, t.flags.Cwd, t.branch())
	if t.flags.DryRun {
		place.AskHome = nil // a dry run connects to nothing
	}
	return place
}

func (t target) saved(hop *sshhop.Hop) env.Saved {
	return env.OpenSaved(t.resolver.Machine, t.place(hop), t.caller.UI.Warn)
}

// sessions is the account's sessions. hop is nil if the workspace is stopped.
func (t target) sessions(hop *sshhop.Hop) *session.Account {
	settings := t.ws.Info().Config
	return session.Open(session.Options{
		Machine: t.resolver.Machine, UI: t.caller.UI, Hop: hop, Name: t.ws.Info().Name,
		Holder: settings.Holder, DetachKey: settings.Detach(),
		Rules: func(agent string) []agents.Rule {
			row, _ := t.resolver.Config.Agents.Find(agent) // a plain command has no row, and no rules
			return row.Activity
		},
		AddressOf: func(dir string) string { return workspace.AddressOf(t.ws, dir) },
		Place:     session.Place{Address: t.ws.Address(), SSHConfig: t.resolver.SSHConfig, Transport: t.flags.Transport},
	})
}

func (t target) worktree(hop *sshhop.Hop) repo.Worktree {
	return repo.Worktree{
		Tree:       git.Worktree{Branch: t.branch(), Nested: isContainer(t.ws), Carry: t.carry(""), AlwaysCarry: len(t.flags.Carry) > 0},
		Shell:      func(dirs []string) remote.Runner { return remote.Limited(hop, dirs) },
		Dirs:       t.ws.Dirs(t.ws.Info().Config.Dir),
		Cwd:        t.flags.Cwd,
		Lock:       repo.UseLock(t.resolver.Machine, t.place(hop).Account, t.branch()),
		Label:      t.label(),
		UI:         t.caller.UI,
		OnTerminal: t.resolver.OnTerminal,
	}
}
