package launch

import (
	"context"
	"os"
	"path"
	"slices"

	"aid/launch/internal/conversation"
	"aid/launch/internal/env"
	"aid/launch/internal/repo/local"
	"aid/sshhop"
)

func (t target) conversations(hop *sshhop.Hop, vars env.Variables) conversation.Exchange {
	return conversation.Exchange{Machine: t.resolver.Machine, Agents: t.resolver.Config.Agents, Hop: hop, Variables: vars, Label: t.label(), UI: t.caller.UI}
}

// usualConversations is conversations with the variables that a launch with the target's flags has.
func (t target) usualConversations(ctx context.Context, hop *sshhop.Hop) (conversation.Exchange, error) {
	machine := t.resolver.Machine
	// After a launch with --rm, a pipe cannot be read again.
	files := slices.DeleteFunc(slices.Clone(t.flags.EnvFile), func(name string) bool {
		info, err := os.Stat(machine.Abs(machine.Dir, name))
		return err != nil || !info.Mode().IsRegular()
	})
	asked, err := env.ReadAsked(machine, files, t.flags.Env)
	if err != nil {
		return conversation.Exchange{}, err
	}
	layers, err := t.layers(ctx, hop, asked.Variables)
	merged, _ := layers.Merge() // a launch has given the warnings
	return t.conversations(hop, merged.Set), err
}

// beginConversations is BeginFetch for a pull. The work itself matters more, so a failure is only a warning.
func beginConversations(ctx context.Context, t target, hop *sshhop.Hop, tops conversation.Checkouts) (finish func(landed bool)) {
	conversations, err := t.usualConversations(ctx, hop)
	if err == nil {
		return conversations.BeginFetch(ctx, tops)
	}
	return func(landed bool) {
		if landed {
			t.caller.UI.Warn("cannot bring back the conversations: " + err.Error())
		}
	}
}

// pairOf is the folder there, with the checkout here that it is a copy of. That may be nil.
func pairOf(checkout *local.Repository, there string) conversation.Checkouts {
	if checkout == nil {
		return conversation.Checkouts{There: there}
	}
	return conversation.Checkouts{Here: checkout.Top, Subdirectory: checkout.Subdirectory, There: there}
}

// sendConversation takes the caller's latest conversation to the copy, and returns the command, changed to continue the right one.
func sendConversation(ctx context.Context, p planner) ([]string, error) {
	agent, dir := p.line.request.Agent, path.Join(p.at.Dirs...)
	row := p.agentRow(agent)
	id, err := p.conversations(p.Hop, p.env.Set).Send(ctx, row, dir, func() string {
		// A line with a prompt never returns to a session.
		if !p.flags.Persistent() || agent.HasPrompt {
			return ""
		}
		sessions, _ := p.sessions(p.Hop).Running(ctx) // the launch lists them again, and reports a failure
		for _, s := range sessions {
			if s.Agent == agent.Name && s.In(dir) {
				return s.Name
			}
		}
		return ""
	})
	return row.Resuming(p.line.argv, id), err
}
