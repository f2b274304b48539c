package launch

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aid/agents"
	"aid/launch/internal/conversation"
	"aid/launch/internal/dialog"
	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/plan"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/shellword"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// conversations pairs the caller's directory with one in the workspace. Of a launch's
// variables, only those that move an agent's folder go along.
func (t target) conversations(hop *sshhop.Hop, there string, vars env.Variables) conversation.Pair {
	movesFolder := func(v env.Variable) bool {
		return slices.ContainsFunc(t.resolver.Config.Agents, func(row agents.Agent) bool {
			return slices.ContainsFunc(row.Folder, func(choice string) bool { return strings.HasPrefix(choice+"/", "$"+v.Name+"/") })
		})
	}
	vars = vars.Except(func(v env.Variable) bool { return !movesFolder(v) })
	return conversation.Pair{Machine: t.resolver.Here, There: there, Place: dialog.Place{Hop: hop, Env: vars.Entries()}}
}

// sendConversation takes the caller's latest conversation to the copy for --here, and
// returns p's command, changed to continue the right one.
func sendConversation(ctx context.Context, in entered, agent *Agent, p plan.Plan) ([]string, error) {
	row, label, ui := in.agentRow(agent), in.label(), in.caller.UI
	done := ui.Progress("sending your conversation to " + label)
	sending, err := in.conversations(in.Hop, path.Join(p.Dirs...), p.Env.Set).Send(ctx, row)
	done()
	if fault.StageOf(err) != "" {
		return nil, err
	}
	if err != nil {
		return nil, fault.New(fault.NoLaunch, "cannot send your conversation to %s: %w", label, err).
			WithHint("nothing was lost; leave out --continue to start a new one there")
	}
	// A line with a prompt never returns to a session.
	sent := sending.Outcome == conversation.Sent || sending.Outcome == conversation.SentBeside
	if sent && in.flags.persistent() && !agent.HasPrompt {
		if name := runningIn(ctx, in, agent, path.Join(p.Dirs...)); name != "" {
			ui.Note("your conversation is now on " + label + ", but the " + agent.Name + " that runs in session " + name +
				" goes on with its own; to continue yours in its place, end that session and launch again")
			return row.Resuming(p.Argv, sending.ID), nil
		}
	}
	switch sending.Outcome {
	case conversation.Unsupported:
		ui.Note(agent.Name + "'s conversation cannot go along, so it starts from what is on " + label)
	case conversation.NoneHere:
		ui.Note(agent.Name + " has no conversation in this directory, so it starts from what is on " + label)
	case conversation.NewerThere:
		ui.Note("the conversation on " + label + " is newer than yours, so that one goes on; yours stays here")
	case conversation.SentBeside:
		ui.Note("your conversation is newer than the one on " + label + ", so yours goes on; the other is kept, and dl pull brings it")
	}
	return row.Resuming(p.Argv, sending.ID), nil
}

// runningIn returns the name of a session in which the agent runs in dir, or "".
func runningIn(ctx context.Context, in entered, agent *Agent, dir string) string {
	sessions, _ := in.sessions(in.Hop).Running(ctx) // the launch lists them again, and reports a failure
	for _, s := range sessions {
		if s.Agent == agent.Name && s.In(dir) {
			return s.Name
		}
	}
	return ""
}

// fetchConversations brings back what agents have said anywhere in the workspace's checkout at top.
// A failure is only a warning, since the work itself has come.
func fetchConversations(ctx context.Context, t target, hop *sshhop.Hop, checkout *local.Repository, top string) {
	ui := t.caller.UI
	p, err := makePlan(ctx, entered{target: t, Entry: workspace.Entry{Hop: hop}}, line{})
	if err != nil {
		ui.Warn("cannot bring back the conversations: " + err.Error())
		return
	}
	tops := t.conversations(hop, top, p.Env.Set)
	tops.Machine.Dir = checkout.Top
	done := ui.Progress("bringing back the conversations from " + t.label())
	results := tops.Fetch(ctx, t.resolver.Config.Agents)
	done()
	for _, f := range results {
		// A directory that is not there has no conversations.
		if f.Err != nil && fault.StageOf(f.Err) != sshhop.StageDir && ctx.Err() == nil {
			ui.Warn("cannot bring back all of " + f.Agent.Name + "'s conversations: " + f.Err.Error())
		}
		if f.ID != "" {
			ui.Note(describeFetched(f, filepath.Join(checkout.Top, checkout.Subdirectory)))
		}
	}
}

// describeFetched says what has come back, and how a user who is in dir goes on with it.
func describeFetched(f conversation.Fetched, dir string) string {
	argv := slices.Concat(f.Agent.Command, f.Agent.Continue)
	if f.Unregistered || f.Open {
		argv = f.Agent.Resuming(argv, f.ID)
	}
	command := shellword.Line(argv)
	if way, err := filepath.Rel(dir, f.Dir); err == nil && way != "." {
		if strings.HasPrefix(way, "-") {
			way = "./" + way
		}
		command = shellword.Line([]string{"cd", way}) + " && " + command
	}
	kept := ""
	switch {
	case f.Open:
		kept = " beside yours, which is still open"
	case f.Parted:
		kept = " beside yours, which had gone on too"
	}
	return "brought back " + f.Agent.Name + "'s conversation" + kept + "; to go on here: " + command
}
