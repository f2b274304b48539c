package launch

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/conversation"
	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/local"
	"aid/sshhop"
	"aid/sshhop/shellword"
)

// conversationPlace reaches the workspace's conversations. Of a launch's variables, only those
// that move an agent's folder go along.
func (t target) conversationPlace(hop *sshhop.Hop, vars env.Variables) remote.Place {
	var folders []string
	for _, row := range t.resolver.Config.Agents {
		for _, h := range row.Histories() {
			folders = append(folders, h.Location...)
		}
	}
	vars = vars.Except(func(v env.Variable) bool {
		return !slices.ContainsFunc(folders, func(choice string) bool { return strings.HasPrefix(choice, "$"+v.Name+"/") })
	})
	return remote.Place{Hop: hop, Env: vars.Entries()}
}

// usualPlace is conversationPlace with the variables that a launch with the target's flags has.
func (t target) usualPlace(ctx context.Context, hop *sshhop.Hop) (remote.Place, error) {
	saved, err := t.saved(hop).Read(ctx)
	if err != nil {
		return remote.Place{}, err
	}
	// After a launch with --rm, a pipe cannot be read again.
	files := slices.DeleteFunc(slices.Clone(t.flags.EnvFile), func(name string) bool {
		info, err := os.Stat(t.resolver.Machine.Abs(t.resolver.Machine.Dir, name))
		return err != nil || !info.Mode().IsRegular()
	})
	asked, err := env.ReadAsked(t.resolver.Machine, files, t.flags.Env)
	settings := t.ws.Info().Config
	merged, _ := env.Layers{
		Rules: t.rules(), SSHConfig: hop.ConfigEnv(), Forwards: settings.Forwards, Config: settings.Env, Saved: saved, Asked: asked.Variables,
	}.Merge()
	return t.conversationPlace(hop, merged.Set), err
}

// sendConversation takes the caller's latest conversation to the copy for --here, and
// returns the command, changed to continue the right one.
func sendConversation(ctx context.Context, p planner) ([]string, error) {
	in, agent, dir := p.entered, p.line.request.Agent, path.Join(p.at.Dirs...)
	row, label, ui := in.agentRow(agent), in.label(), in.caller.UI
	done := ui.Progress("sending your conversation to " + label)
	pair := conversation.Pair{Machine: in.resolver.Machine, There: dir, Place: in.conversationPlace(in.Hop, p.env.Set)}
	sending, err := pair.Send(ctx, row)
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
	if sent && in.flags.Persistent() && !agent.HasPrompt {
		if name := runningIn(ctx, in, agent, dir); name != "" {
			ui.Note("your conversation is now on " + label + ", but the " + agent.Name + " that runs in session " + name +
				" goes on with its own; to continue yours in its place, end that session and launch again")
			return row.Resuming(p.line.argv, sending.ID), nil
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
	return row.Resuming(p.line.argv, sending.ID), nil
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
	place, err := t.usualPlace(ctx, hop)
	if err != nil {
		t.caller.UI.Warn("cannot bring back the conversations: " + err.Error())
		return
	}
	for _, f := range fetchInto(ctx, t, place, checkout, top) {
		// A directory that is not there has no conversations.
		if f.Err != nil && fault.StageOf(f.Err) != sshhop.StageDir && ctx.Err() == nil {
			t.caller.UI.Warn("cannot bring back all of " + f.Agent.Name + "'s conversations: " + f.Err.Error())
		}
	}
}

// fetchInto brings conversations to the checkout's directories, and says how to go on with each.
func fetchInto(ctx context.Context, t target, place remote.Place, checkout *local.Repository, top string) []conversation.Fetched {
	tops := conversation.Pair{Machine: t.resolver.Machine, There: top, Place: place}
	tops.Machine.Dir = checkout.Top
	done := t.caller.UI.Progress("bringing back the conversations from " + t.label())
	results := tops.Fetch(ctx, t.resolver.Config.Agents)
	done()
	for _, f := range results {
		if f.ID != "" {
			t.caller.UI.Note(describeFetched(f, filepath.Join(checkout.Top, checkout.Subdirectory)))
		}
	}
	return results
}

// saveConversations fails unless this machine has, by its end, every conversation of the folder at
// top, or with "" of the whole account. If checkout is not nil, the folder is its copy, and what
// a pull would bring goes to the agents here. The rest is archived.
func saveConversations(ctx context.Context, t target, hop *sshhop.Hop, checkout *local.Repository, top string) error {
	place, err := t.usualPlace(ctx, hop)
	if err != nil {
		return err
	}
	if checkout != nil {
		fetchInto(ctx, t, place, checkout, top) // whatever fails to come is still missing below
	}
	done := t.caller.UI.Progress("saving the conversations of " + t.label())
	archived, err := conversation.Archive{Machine: t.resolver.Machine, Place: place, Top: top, Label: t.label()}.Save(ctx, t.resolver.Config.Agents)
	done()
	if err == nil && archived.Folder != "" {
		t.caller.UI.Note("saved the conversations of " + strings.Join(archived.Agents, " and ") + " in " + shellword.Quote(archived.Folder))
	}
	return err
}

// refuseIfUnsaved refuses verb if saving the target's conversations failed with err.
func refuseIfUnsaved(t target, verb guard.Verb, err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.Failed, "cannot save the conversations of %s: %s", t.label(), cmp.Or(err.Error(), "interrupted")).
		WithHint("mend that and run it again, or add --force to " + string(verb) + " it without them")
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
