package launch

import (
	"context"

	"aid/agents"
	"aid/launch/internal/console"
	"aid/launch/internal/env"
	"aid/launch/internal/pane"
	"aid/launch/internal/place"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/session"
	"aid/launch/internal/spelling"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// target is a resolved workspace, with the flags that say where in it. It never
// changes. Its methods build the values that the internal packages take.
type target struct {
	caller   Caller
	flags    Flags
	resolver *workspace.Resolver
	ws       workspace.Workspace
	// hereByConfig means that flags.Here is a default of aid's, which the line did not ask for.
	hereByConfig bool
	// grantedNoTrust means that the place is known to be in no agent's record by dl's doing.
	grantedNoTrust bool
	// console is nil unless a command is to be shown.
	console *console.Console
	// pane is nil unless a session manager follows the launch.
	pane *pane.Pane
	// checkout is the one for --here, if a verb has found it already. found and through are as in [job.Way].
	checkout *local.Repository
	found    string
	through  func(remote.Runner) remote.Runner
}

// with returns the target for a newer value of its workspace.
func (t target) with(ws workspace.Workspace) target {
	t.ws = ws
	return t
}

// branch is that of --branch, or "".
func (t target) branch() string { return valueOf(t.flags.Branch) }

// spec is what the line says of the place in the workspace.
func (t target) spec() place.Spec {
	spec := placeSpec(t.flags)
	spec.Machine, spec.UI, spec.OnTerminal = t.resolver.Machine, t.caller.UI, t.resolver.OnTerminal
	spec.Opened, spec.Found = t.checkout, t.found
	return spec
}

func placeSpec(f Flags) place.Spec {
	return place.Spec{Here: f.Here, Branch: valueOf(f.Branch), Cwd: f.Cwd, Carry: f.Carry, NoPush: f.NoPush}
}

func (t target) site(hop *sshhop.Hop) place.Site {
	return place.Site{Workspace: t.ws, Hop: hop, Through: t.through, Agents: t.turns(hop, "--no-push does not wait")}
}

func (t target) turns(hop *sshhop.Hop, remedy string) session.Turns {
	return session.Turns{Open: func() *session.Account { return t.sessions(hop) }, Remedy: remedy}
}

func (t target) route() session.Route {
	return session.Route{Address: t.ws.Address(), SSHConfig: t.resolver.SSHConfig, Transport: t.flags.Transport}
}

// label names the workspace and the branch to the user.
func (t target) label() string { return t.spec().Label(t.ws) }

func (t target) paneLabels() pane.Labels {
	return pane.Labels{Title: t.label(), Workspace: t.ws.Info().Label, Branch: t.branch()}
}

func (t target) rules() env.Rules {
	return env.Rules{Caller: t.caller.Environ, Local: t.ws.Info().Local}
}

// scope names the workspace and the branch for their saved variables.
func (t target) scope(hop *sshhop.Hop) env.Scope {
	scope := t.ws.Scope(hop, t.flags.Cwd, t.branch())
	if t.flags.DryRun {
		scope.AskHome = nil // a dry run connects to nothing
	}
	return scope
}

func (t target) saved(hop *sshhop.Hop) env.Saved {
	return env.OpenSaved(t.resolver.Machine, t.scope(hop), t.caller.UI.Warn)
}

// layers are the variables of every launch in the workspace, below those that a line asks for.
func (t target) layers(ctx context.Context, hop *sshhop.Hop, asked env.Variables) (env.Layers, error) {
	saved, err := t.saved(hop).Read(ctx)
	settings := t.ws.Info().Config
	return env.Layers{Rules: t.rules(), SSHConfig: hop.ConfigEnv(), Forwards: settings.Forwards, Config: settings.Env, Saved: saved, Asked: asked}, err
}

// sessions is the account's sessions. hop is nil if the workspace is stopped.
func (t target) sessions(hop *sshhop.Hop) *session.Account {
	settings := t.ws.Info().Config
	return session.Open(session.Options{
		Machine: t.resolver.Machine, UI: t.caller.UI, Hop: hop, Name: t.ws.Info().Name,
		Holder: settings.Holder, DetachKey: settings.Detach(),
		Agent: func(agent string) agents.Agent {
			row, _ := t.resolver.Config.Agents.Find(agent) // a plain command has no row, and no rules
			return row
		},
		Route: t.route(), GitHosts: spelling.GitHosts(t.flags.GitCredentials),
	})
}
