package conversation

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aid/agents"
	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/launch/internal/remote"
	"aid/sshhop"
	"aid/sshhop/shellword"
)

// UI is how an Exchange reports.
type UI interface {
	Warn(msg string)
	Note(msg string)
	Progress(msg string) (done func())
}

// Exchange moves conversations between this machine and one workspace, and tells the user what came of that.
type Exchange struct {
	// Machine's directory is the user's.
	Machine localhost.Machine
	Agents  agents.Table
	Hop     *sshhop.Hop
	// Variables are those that a launch there has.
	Variables env.Variables
	// Label names the workspace.
	Label string
	UI    UI
}

// runner reaches the workspace's conversations. Only the variables that move an agent's folder go along.
func (e Exchange) runner() remote.HopRunner {
	var folders []string
	for _, row := range e.Agents {
		for _, h := range row.Histories() {
			folders = append(folders, h.Location...)
		}
	}
	vars := e.Variables.Except(func(v env.Variable) bool {
		return !slices.ContainsFunc(folders, func(choice string) bool { return strings.HasPrefix(choice, "$"+v.Name+"/") })
	})
	return remote.HopRunner{Hop: e.Hop, Env: vars.Entries()}
}

// Send takes the user's latest conversation to the directory dir there, and returns the id to continue, or "".
// returnsTo names the session that the launch will return to in place of starting the agent, or gives "".
func (e Exchange) Send(ctx context.Context, row agents.Agent, dir string, returnsTo func() string) (id string, _ error) {
	done := e.UI.Progress("sending your conversation to " + e.Label)
	sending, err := Pair{Machine: e.Machine, There: dir, Runner: e.runner()}.Send(ctx, row)
	done()
	if fault.StageOf(err) != "" {
		return "", err
	}
	if err != nil {
		return "", fault.New(fault.NoLaunch, "cannot send your conversation to %s: %w", e.Label, err).
			WithHint("nothing was lost; leave out --continue to start a new one there")
	}
	var session string
	if sending.Outcome == Sent || sending.Outcome == SentBeside {
		session = returnsTo()
	}
	switch {
	case session != "":
		e.UI.Note("your conversation is now on " + e.Label + ", but the " + row.Name + " that runs in session " + session +
			" goes on with its own; to continue yours in its place, end that session and launch again")
	case sending.Outcome == Unsupported:
		e.UI.Note(row.Name + "'s conversation cannot go along, so it starts from what is on " + e.Label)
	case sending.Outcome == NoneHere:
		e.UI.Note(row.Name + " has no conversation in this directory, so it starts from what is on " + e.Label)
	case sending.Outcome == NewerThere:
		e.UI.Note("the conversation on " + e.Label + " is newer than yours, so that one goes on; yours stays here")
	case sending.Outcome == SentBeside:
		e.UI.Note("your conversation is newer than the one on " + e.Label + ", so yours goes on; the other is kept, and dl pull brings it")
	}
	return sending.ID, nil
}

// Checkouts are the top folders of a checkout here and of its counterpart there.
type Checkouts struct {
	Here, There string
	// Subdirectory is the way from Here to the user's directory.
	Subdirectory string
}

// BeginFetch lists what agents have said anywhere in the checkout there, while the caller does something else.
// The caller must then call finish, which brings that back if it is wanted. A failure is only a warning.
func (e Exchange) BeginFetch(ctx context.Context, tops Checkouts) (finish func(wanted bool)) {
	bring := e.beginFetch(ctx, tops)
	return func(wanted bool) {
		for _, f := range bring(wanted) {
			// A directory that is not there has no conversations.
			if f.Err != nil && fault.StageOf(f.Err) != sshhop.StageDir && ctx.Err() == nil {
				e.UI.Warn("cannot bring back all of " + f.Agent.Name + "'s conversations: " + f.Err.Error())
			}
		}
	}
}

// beginFetch is BeginFetch without the warnings.
func (e Exchange) beginFetch(ctx context.Context, tops Checkouts) (finish func(wanted bool) []Fetched) {
	decision, fetched := make(chan bool, 1), make(chan []Fetched, 1)
	pair := Pair{Machine: e.Machine, There: tops.There, Runner: e.runner(), wanted: sync.OnceValue(func() bool { return <-decision })}
	pair.Machine.Dir = tops.Here
	go func() { fetched <- pair.Fetch(ctx, e.Agents) }()
	return func(wanted bool) []Fetched {
		if decision <- wanted; !wanted {
			<-fetched
			return nil
		}
		done := e.UI.Progress("bringing back the conversations from " + e.Label)
		results := <-fetched
		done()
		e.noteFetched(results, tops)
		return results
	}
}

// noteFetched says how to go on with each conversation that has come.
func (e Exchange) noteFetched(results []Fetched, tops Checkouts) {
	for _, f := range results {
		if f.ID != "" {
			e.UI.Note(describeFetched(f, filepath.Join(tops.Here, tops.Subdirectory)))
		}
	}
}

// Save fails unless this machine has, by its end, every conversation of the folder tops.There, or with "" of the
// whole account. If that has a counterpart here, what Fetch would bring goes to the agents. The rest is archived.
func (e Exchange) Save(ctx context.Context, tops Checkouts) error {
	if tops.Here != "" {
		e.beginFetch(ctx, tops)(true) // whatever fails to come is still missing below
	}
	done := e.UI.Progress("saving the conversations of " + e.Label)
	archived, err := Archive{Machine: e.Machine, Runner: e.runner(), Top: tops.There, Label: e.Label}.Save(ctx, e.Agents)
	done()
	if err == nil && archived.Folder != "" {
		e.UI.Note("saved the conversations of " + strings.Join(archived.Agents, " and ") + " in " + shellword.Quote(archived.Folder))
	}
	return err
}

// describeFetched says what has come back, and how a user who is in dir goes on with it.
func describeFetched(f Fetched, dir string) string {
	argv := slices.Concat(f.Agent.Command, f.Agent.Continue)
	if f.Unregistered || f.Open {
		argv = f.Agent.Resuming(argv, f.ID)
	}
	command := shellword.Line(argv)
	if way, err := filepath.Rel(filename.Spelt(dir), filename.Spelt(f.Dir)); err == nil && way != "." {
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
