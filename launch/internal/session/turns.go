package session

import (
	"context"
	"slices"

	"aid/agents"
	"aid/launch/internal/holder"
)

// InTurn returns the sessions whose agent is known to be at work. One that waits for an answer is not.
func (a *Account) InTurn(ctx context.Context) ([]Session, error) {
	sessions, err := a.driver.Survey(ctx, a.holders, "")
	return a.inTurn(sessions), err
}

func (a *Account) inTurn(sessions []Session) []Session {
	return slices.DeleteFunc(sessions, func(s Session) bool {
		doing := a.withActivity(s).Doing
		return s.State != holder.Running || s.Agent == "" || doing.Activity != agents.Working && !doing.Changing
	})
}

// AwaitTurns returns once no session in folder or below it is in a turn. The progress that it shows ends with remedy.
func (a *Account) AwaitTurns(ctx context.Context, folder, remedy string) error {
	var busy []Session
	look := func() (err error) {
		var sessions []Session
		if len(busy) == 0 {
			sessions, err = a.driver.Survey(ctx, a.holders, "")
		} else {
			watch := holder.Watch{Session: busy[0], For: []agents.Activity{agents.Idle, agents.Blocked, agents.Unknown}}
			sessions, err = a.driver.Await(ctx, a.holders, "", watch)
		}
		busy = Within(a.inTurn(sessions), folder)
		return err
	}
	err := a.throughDrops(ctx, look)
	if err == nil && len(busy) > 0 {
		defer a.opts.UI.Progress("waiting for the turn of " + Names(busy) + " to end; " + remedy)()
	}
	for err == nil && len(busy) > 0 {
		err = a.throughDrops(ctx, look)
	}
	return err
}

// Turns tells a transfer of the agents in a workspace's sessions.
type Turns struct {
	Open func() *Account
	// Remedy says how not to wait.
	Remedy string
}

// InTurn returns the folders in which an agent is known to be in a turn.
func (t Turns) InTurn(ctx context.Context) (folders []string) {
	sessions, _ := t.Open().InTurn(ctx) // without an answer, none is known to be
	for _, s := range sessions {
		folders = append(folders, s.Dir)
	}
	return folders
}

// AwaitTurns returns once no agent in folder is in a turn.
func (t Turns) AwaitTurns(ctx context.Context, folder string) error {
	return t.Open().AwaitTurns(ctx, folder, t.Remedy)
}
