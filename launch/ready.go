package launch

import (
	"cmp"
	"context"
	"path/filepath"

	"aid/launch/internal/oncreate"
	"aid/launch/internal/place"
	"aid/launch/internal/plan"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/trust"
	"aid/sshhop"
)

// onCreateLine is that of the flag, or else of the config. It is empty for a launch that is in no copy or worktree.
func (t target) onCreateLine() string {
	if !t.flags.Here && t.branch() == "" {
		return ""
	}
	return valueOf(cmp.Or(t.flags.OnCreate, t.ws.Info().Config.OnCreate))
}

// readyRows is what --dry-run shows of on_create.
func readyRows(t target) []plan.Row {
	if line := t.onCreateLine(); line != "" {
		return []plan.Row{{Key: "on_create", Text: plan.Quote(line)}}
	}
	return nil
}

// onCreateHook returns nil for --no-on-create. Any other launch with no line of its own still waits for another's.
func onCreateHook(in entered, agent *Agent) *oncreate.Hook {
	if flag := in.flags.OnCreate; flag != nil && *flag == "" {
		return nil
	}
	return &oncreate.Hook{
		Line: in.onCreateLine(), InSession: in.flags.Persistent(),
		Hop: in.Hop, Label: in.label(), Step: in.pane.Step, Output: in.caller.Stderr,
		Login: gitLogin(in, agent),
	}
}

// trustGrant returns nil unless the launch's agent is to trust its folder.
func trustGrant(p planner) *trust.Grant {
	row, asked := p.agentRow(p.line.request.Agent), cmp.Or(p.flags.Trust, p.ws.Info().Config.Trust)
	grant := &trust.Grant{Agent: row, Hop: p.Hop, Label: p.label(), FirstRun: p.firstRun.Setup}
	if p.at.CopyOf != nil {
		grant.Folder, grant.New = p.at.Top, p.at.Made
	}
	switch {
	case !row.CanTrust():
	case valueOf(asked):
		return grant
	case asked == nil && p.at.CopyOf != nil && trust.Local(p.resolver.Machine, row.Trust, trustedAs(p.at.CopyOf)):
		// The user has not asked for it, so the agent's question is the worst that a failure may bring.
		grant.OnFailure = func(err error) { p.caller.UI.Warn(err.Error() + "; so it may ask") }
		return grant
	}
	return nil
}

// revokeTrust takes a folder that has been removed out of the agents' records. A failure is only a warning.
func revokeTrust(ctx context.Context, t target, hop *sshhop.Hop, folder place.Folder) {
	if t.grantedNoTrust {
		return
	}
	// The variables of a launch say where the records are.
	usual, err := t.usualConversations(ctx, hop)
	if err == nil {
		err = trust.Revoke(ctx, remote.HopRunner{Hop: hop, Env: usual.Variables.Entries()}, t.resolver.Config.Agents, folder.Path)
	}
	if err != nil {
		t.caller.UI.Warn(err.Error())
	}
}

// trustedAs returns the folders whose trust covers a checkout: its own, and for a linked worktree the main one.
func trustedAs(checkout *local.Repository) []string {
	if filepath.Base(checkout.Common) == ".git" && checkout.Worktree() != "" {
		return []string{checkout.Top, filepath.Dir(checkout.Common)}
	}
	return []string{checkout.Top}
}
