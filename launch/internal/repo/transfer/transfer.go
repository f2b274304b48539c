// Package transfer takes the user's checkout to a workspace, and brings the work back.
//
// Both ways go by snapshots: see git.Snapshot. Each compares three of them: this side's,
// that side's, and the base, which is the last that both had. A side that differs from
// the base has work that the other must not overwrite.
//
// Each verb has a file, with one entry on [Peer] and a type for its steps: send.go, pull.go, undo.go and
// remove.go; push.go has the merge of a send; diff.go needs no type. They share this file, fetch.go and ledger.go. unpulled.go is where
// to ask whether a copy has work that was not pulled. The verbs carry out what a decider has decided:
//
//   - base.go finds the last agreement, and from it the base
//   - compare.go says which side is ahead
//   - action.go chooses what a pull does
//   - merge.go and join.go combine the files and the commits
//
// missing.go tells a file that was deleted from one that is only out of git's sight, and
// vet.go checks what has come. family.go runs a verb on a checkout and its submodules together.
package transfer

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/program"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/state"
	"aid/sshhop/shellword"
)

// UI is how this package reports what it is doing.
type UI interface {
	Warn(msg string)
	Note(msg string)
	Progress(msg string) (done func())
}

// Peer is a workspace, as the other side of the checkout that the user is in.
type Peer struct {
	// Repo is that checkout. Only Diff can do without one.
	Repo *local.Repository
	// Branch is that of --branch, or "".
	Branch string

	// Copies runs commands for the workspace's copies, and Checkout in its own directory.
	// If one is nil, no work is looked for there. A copy comes first.
	Copies, Checkout remote.Runner
	// Nested is as for git.Worktree.
	Nested bool

	// Account identifies the workspace's account. Name is how the user spells the
	// workspace, and Label names it and the branch in messages.
	Account, Name, Label string
	UI                   UI
	// Detail shows a line beside the latest progress.
	Detail func(line string)

	// trial is nil unless a removal is only being judged.
	trial *trial

	// member is its part in a verb on a checkout with submodules, or nil.
	member *member
	// started is when the pull began, in Unix nanoseconds.
	started int64
}

// copyIn names the copy for the peer's branch, or else for the user's checkout.
func (p Peer) copyIn(l ledger) git.Copy {
	if m := p.member; m.isSubmodule() {
		c := m.family.copy
		c.Name += "/" + m.path
		return c
	}
	c := git.Copy{Repository: l.Name + "-" + l.ID, Name: l.Name, Nested: p.Nested}
	if p.Branch != "" {
		c.Name = git.FolderFor(p.Branch)
	} else if worktree := p.Repo.Worktree(); worktree != "" {
		c.Name += "@" + worktree
	}
	return c
}

// destination is the zero value if nothing was ever sent, as is so when there is no repository.
func (p Peer) destination(l ledger) destination {
	if l.ID == "" {
		return destination{}
	}
	return destination{account: p.Account, copyName: p.copyIn(l).Name}
}

// lock makes the transfers between the repository and the account take turns. So of
// several first sends, only one carries the history.
func (p Peer) lock(ctx context.Context) (unlock func(), err error) {
	if p.member != nil { // its family holds the lock
		return func() {}, nil
	}
	sum := sha256.Sum256([]byte(p.Account))
	return state.Lock(ctx, p.Repo.OwnPath(fmt.Sprintf("%x.lock", sum[:8])))
}

// settleAndLook finishes any change to the checkout that was cut short, and then takes its snapshot.
func (p Peer) settleAndLook(ctx context.Context) (local.Sight, error) {
	notes, err := p.Repo.Settle(ctx)
	if fault.WarnAll(p.UI, notes); err != nil {
		return local.Sight{}, err
	}
	here, err := p.Repo.Outgoing().Look(ctx)
	return here, onSide("here", err)
}

// line is a dl command line for the peer, as a hint.
func (p Peer) line(verb string, flags ...string) string {
	if p.member.isSubmodule() {
		return p.member.parent.line(verb, flags...)
	}
	words := append([]string{"dl", verb, p.Name}, flags...)
	if p.Branch != "" {
		words = append(words, "-b", p.Branch)
	}
	return shellword.Line(words)
}

func (p Peer) noteAll(notes []string) {
	for _, note := range notes {
		p.UI.Note(note)
	}
}

// sentCopy names the copy, unless the repository has never been sent anywhere.
func (p Peer) sentCopy() (git.Copy, error) {
	l, err := readLedger(p.Repo)
	if err == nil && l.ID == "" {
		err = errNoCopy
	}
	return p.copyIn(l), err
}

// errNoCopy is the error for a repository that was never sent anywhere.
var errNoCopy = &remote.Error{Code: git.NoCopy}

// explain words a failure of git's, here or there. doing completes "cannot".
func (p Peer) explain(doing string, err error) error {
	failure, ok := errors.AsType[*remote.Error](err)
	if ran, failed := errors.AsType[*program.RunError](err); failed {
		failure, ok = &remote.Error{Reason: ran.Error()}, true
	}
	if _, worded := errors.AsType[*fault.Error](err); worded || !ok {
		return err
	}
	hint := git.Hint(failure.Code)
	switch failure.Code {
	case git.NoCopy:
		return fault.New(fault.NoLaunch, "%s has no copy of this checkout", p.Label).
			WithHint("--here on a launch makes one; for a repository that is there already, name its directory, as in host:src/api")
	case git.NoLFS:
		return fault.New(fault.NoLaunch, "cannot %s: it has files in Git LFS, and git-lfs is not installed on %s", doing, p.Name).WithHint(hint)
	case git.TooLarge:
		hint = "ignore or commit the large ones; .git/info/exclude ignores them for you alone"
	case git.Edited:
		return fault.New(fault.NoLaunch, "cannot %s: %s has an edit that git does not show, or was saved just now", doing, failure.Reason).
			WithHint("nothing was overwritten; clear any assume-unchanged or skip-worktree mark on it, and run this again")
	case git.Hidden:
		return fault.New(fault.NoLaunch, "cannot %s: git would not show the change to %s, which is marked assume-unchanged or skip-worktree", doing, failure.Reason).
			WithHint("nothing was changed; clear that mark with git update-index, and run this again")
	case git.Changed:
		hint = "nothing is lost; run it again"
	case git.Locked:
		hint = "if no git is at work in that repository, delete that file"
	case git.GitFailed:
		hint = "nothing is lost; mend that, and run it again"
		if strings.Contains(failure.Reason, "promisor remote") || strings.Contains(failure.Reason, "lazy fetching") {
			hint = "nothing is lost; this needs an object that a partial clone lacks, and dl fetches none: " +
				"git fetch, and check out the commits and folders in question on the side that can reach the remote"
		}
	}
	return fault.New(fault.NoLaunch, "cannot %s: %w", doing, failure).WithHint(hint)
}

// onSide adds to a refusal of large files which side has them.
func onSide(side string, err error) error {
	if failure, ok := errors.AsType[*remote.Error](err); ok && failure.Code == git.TooLarge {
		return &remote.Error{Code: failure.Code, Reason: side + ", " + failure.Reason}
	}
	return err
}
