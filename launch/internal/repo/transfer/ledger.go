package transfer

import (
	"context"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/devpod"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/state"
)

// ownFolder is dl's folder in a repository's git folder.
const ownFolder = "dl.v1"

// The ledger keeps only so many of each. Losing an old pull can make dl refuse to send,
// or merge from an older base, but never overwrite.
const maxSent, maxPulls = 16, 256

// ledger is what a repository records of its transfers. It is kept in the git folder,
// so that the copies are still found once the repository has been moved.
type ledger struct {
	// Name and ID together name the repository in every workspace. They are empty until it is first sent.
	Name string `json:"name"`
	ID   string `json:"id"`
	// Sent lists the latest snapshots that were sent, which a pull need not bring back.
	Sent []string `json:"sent"`
	// Pulls has the last pull from each source, oldest first.
	Pulls []pull `json:"pulls"`
}

// pull records one pull.
type pull struct {
	// Source is as sourceOf returns it.
	Source  string  `json:"source"`
	Outcome outcome `json:"outcome"`
	// Number is that of its refs.
	Number int `json:"number"`
	// Base is what it started from, and Theirs what it found there.
	Base   git.Snapshot `json:"base"`
	Theirs git.Snapshot `json:"theirs"`
	// Before and After are this side's, if it landed.
	Before git.Snapshot `json:"before,omitzero"`
	After  git.Snapshot `json:"after,omitzero"`
	// Work is the commit that the user was told to merge, if it was offered.
	Work string `json:"work,omitempty"`
}

type outcome string

const (
	landed  outcome = "landed"  // the checkout has their work
	parked  outcome = "parked"  // a branch that is not checked out has their commits
	offered outcome = "offered" // their work is only under a ref
)

// sourceOf identifies a checkout there. A copy becomes a new source with each send.
func sourceOf(there git.State) string {
	if there.Sent.ID != "" {
		return there.Token
	}
	return strings.Join([]string{there.Token, there.Now.Branch, there.Dir}, " ")
}

// lastPull returns the last pull from a checkout, or the zero value.
func (l ledger) lastPull(there git.State) pull {
	source := sourceOf(there)
	if i := slices.IndexFunc(l.Pulls, func(p pull) bool { return p.Source == source }); i >= 0 {
		return l.Pulls[i]
	}
	return pull{}
}

func ledgerFile(repo *local.Repository) state.File[ledger] {
	return state.File[ledger]{Path: filepath.Join(repo.Common, ownFolder, "transfers.json"), Version: 1}
}

// readLedger returns the zero value for no repository.
func readLedger(repo *local.Repository) (ledger, error) {
	if repo == nil {
		return ledger{}, nil
	}
	return ledgerFile(repo).Read()
}

// nameRepository returns the ledger, having given the repository its name if it had none.
func nameRepository(ctx context.Context, repo *local.Repository) (ledger, error) {
	l, err := readLedger(repo)
	if err != nil || l.ID != "" {
		return l, err
	}
	err = ledgerFile(repo).Update(ctx, func(stored *ledger) error {
		if stored.ID == "" {
			folder := filepath.Base(strings.TrimSuffix(repo.Common, "/.git"))
			stored.Name, stored.ID = devpod.FolderID(folder), strings.ToLower(rand.Text()[:8])
		}
		l = *stored
		return nil
	})
	return l, err
}

func recordSend(ctx context.Context, repo *local.Repository, sent git.Snapshot) error {
	return ledgerFile(repo).Update(ctx, func(l *ledger) error {
		l.Sent = latest(l.Sent, sent.ID, maxSent, func(id string) bool { return id == sent.ID })
		return nil
	})
}

func recordPull(ctx context.Context, repo *local.Repository, p pull) error {
	return ledgerFile(repo).Update(ctx, func(l *ledger) error {
		l.Pulls = latest(l.Pulls, p, maxPulls, func(old pull) bool { return old.Source == p.Source })
		return nil
	})
}

// latest adds item to the end of list, in place of those that it replaces, and keeps the last limit.
func latest[T any](list []T, item T, limit int, replaces func(T) bool) []T {
	list = append(slices.DeleteFunc(list, replaces), item)
	return list[max(len(list)-limit, 0):]
}
