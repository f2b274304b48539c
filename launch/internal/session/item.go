package session

import (
	"time"

	"aid/launch/internal/holder"
	"aid/launch/internal/repo/git"
)

// Item is a session as dl ps shows it. Scripts rely on its JSON.
type Item struct {
	Workspace string `json:"workspace"`
	Name      string `json:"name"`
	// State is running, ended, lost or unknown.
	State string `json:"state"`
	// Status is the exit status of a session that has ended.
	Status   *int      `json:"status"`
	Attached bool      `json:"attached"`
	Agent    string    `json:"agent"`
	Dir      string    `json:"dir"`
	Branch   string    `json:"branch"`
	Created  time.Time `json:"created"`
	// Identity is the pane that the session belongs to, if any.
	Identity *holder.Identity `json:"identity"`
	// Attach is the command line that returns to it.
	Attach string `json:"attach"`
	// Holder is dl or tmux, or empty if the record cannot be read.
	Holder string `json:"holder"`
	// Activity is working, blocked, idle or unknown. Message is what a blocked agent asks.
	Activity string `json:"activity"`
	Message  string `json:"message"`
	// Since is when that activity began, by the workspace's clock, if that is known.
	Since *time.Time `json:"since"`
	// NotifyError says why the latest run of the notify line failed. It is left out if none did.
	NotifyError string `json:"notify_error,omitempty"`
	// Checkout is the git checkout that Dir is in, as it stands now.
	Checkout holder.Checkout `json:"-"`
}

// Item returns s as dl ps shows it.
func (s Listed) Item() Item {
	item := Item{
		Workspace: s.Address, Name: s.Name, State: string(s.State), Attached: s.Attached,
		Agent: s.Agent, Dir: s.Dir, Branch: s.Branch, Created: s.Created, Attach: s.AttachLine,
		Holder: s.HeldBy, Activity: string(s.Doing.Activity), Message: s.Doing.Message, Checkout: s.Checkout, NotifyError: s.NotifyError,
	}
	// A copy's own path is long, and says little.
	if name := git.CopyOf(s.Dir); name != "" {
		item.Checkout.Repository = name + " (copy)"
	}
	if s.State == holder.Ended {
		item.Status = &s.Status
	}
	if s.Identity != (holder.Identity{}) {
		item.Identity = &s.Identity
	}
	if !s.Doing.Since.IsZero() {
		item.Since = new(s.Doing.Since.UTC().Truncate(time.Millisecond))
	}
	return item
}

// WaitedItem is the session that ended a wait, as dl wait shows it.
type WaitedItem struct {
	Item
	// Event is idle, blocked or ended.
	Event string `json:"-"`
	// Git is nil outside a repository.
	Git *GitChange `json:"git"`
	// Answer is the reply with which the agent's latest turn has ended, or nil.
	Answer *string `json:"answer"`
}

// GitChange is a session's checkout at the session's start, and now. Either is nil if it is not known.
type GitChange struct {
	Start *holder.GitStatus `json:"start"`
	Now   *holder.GitStatus `json:"now"`
}

// Report returns w as dl wait shows it.
func (w Waited) Report() WaitedItem {
	result := WaitedItem{Item: w.Item(), Event: string(w.Event), Answer: w.Answer}
	if w.Removed {
		result.Status = nil
	}
	if w.GitStart != nil || w.GitNow != nil {
		result.Git = &GitChange{Start: w.GitStart, Now: w.GitNow}
	}
	return result
}
