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

// maxEntries bounds each list of the ledger. Losing an old entry can make dl refuse to
// send, or merge from an older base, but never overwrite.
const maxEntries = 256

// ledger is what a repository records of its transfers. It is kept in the git folder,
// so that the copies are still found once the repository has been moved.
type ledger struct {
	// Name and ID together name the repository in every workspace. They are empty until it is first sent.
	Name string `json:"name"`
	ID   string `json:"id"`
	// Sent lists the latest snapshots that were sent.
	Sent []string `json:"sent"`
	// Pulls lists the latest pulls. Both lists end with the newest.
	Pulls []pull `json:"pulls"`
}

// pull records one pull.
type pull struct {
	// Source is as sourceOf returns it.
	Source  string  `json:"source"`
	Outcome outcome `json:"outcome"`
	// Number is that of its refs.
	Number int `json:"number"`
	// Theirs is what it found there.
	Theirs git.Snapshot `json:"theirs"`
	// Result is what it made of the checkout, or the commit to which it moved a branch.
	Result git.Snapshot `json:"result,omitzero"`
	// Work is the commit of its workRef, if it has one.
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

// pullsFrom lists the pulls from a checkout, oldest first.
func (l ledger) pullsFrom(there git.State) []pull {
	source := sourceOf(there)
	return slices.DeleteFunc(slices.Clone(l.Pulls), func(p pull) bool { return p.Source != source })
}

// isParked reports whether a checkout is just as it was when a pull parked its work.
func (l ledger) isParked(there git.State) bool {
	return slices.ContainsFunc(l.pullsFrom(there), func(p pull) bool { return p.Outcome == parked && p.Theirs == there.Now })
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
		l.Sent = addEntry(l.Sent, sent.ID)
		return nil
	})
}

func recordPull(ctx context.Context, repo *local.Repository, p pull) error {
	return ledgerFile(repo).Update(ctx, func(l *ledger) error {
		l.Pulls = addEntry(l.Pulls, p)
		return nil
	})
}

// addEntry adds an entry to the end of a list, or moves it there.
func addEntry[T comparable](list []T, entry T) []T {
	list = append(slices.DeleteFunc(list, func(old T) bool { return old == entry }), entry)
	return newest(list, maxEntries)
}

func newest[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
