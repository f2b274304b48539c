package transfer

import (
	"cmp"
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

// maxEntries bounds each list of the ledger. Losing an old entry can make dl refuse to
// send, or merge from an older base, but never overwrite.
const maxEntries = 256

// ledger is what a repository records of its transfers. It is kept in the git folder,
// so that the copies are still found once the repository has been moved.
type ledger struct {
	// Name and ID together name the repository in every workspace. They are empty until it is first sent.
	Name string `json:"name"`
	ID   string `json:"id"`
	// Sends and Pulls list the latest of each, and end with the newest.
	Sends []send `json:"sends"`
	Pulls []pull `json:"pulls"`
	// Carried has the roots of all files that were ever carried, as git's -z would list them.
	Carried []byte `json:"carried,omitempty"`
	// CarriedBlobs are the ids of their contents.
	CarriedBlobs []string `json:"carried_blobs,omitempty"`
	// Sent lists the snapshots that were sent under format 1, which recorded no more of a send.
	Sent []string `json:"sent,omitempty"`
}

// send records one delivery to a copy, which may not have arrived.
type send struct {
	Account string `json:"account"`
	Copy    string `json:"copy"`
	Token   string `json:"token"`
	git.Snapshot
	// Head is the snapshot's commit, and From the branch that had it here.
	Head string `json:"head"`
	From string `json:"from"`
	// Stash is the newest entry of the copy's stash at that time.
	Stash string `json:"stash,omitempty"`
	// OwnStash is the newest entry of the stash here at that time.
	OwnStash string `json:"own_stash,omitempty"`
	// After is the number of the latest pull from the copy at that time.
	After int `json:"after,omitempty"`
	// Undone is the snapshot less the work of the pulls that have been undone since, or the zero value. Head and From then go with it.
	Undone git.Snapshot `json:"undone,omitzero"`
}

// standing returns s with the snapshot that counts as sent.
func (s send) standing() send {
	s.Snapshot = cmp.Or(s.Undone, s.Snapshot)
	return s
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
	// Stash is the newest entry of the stash there at that time, and OwnStash that of the stash here.
	Stash    string `json:"stash,omitempty"`
	OwnStash string `json:"own_stash,omitempty"`
	// Synced is the peer's label, if dl sync has pulled.
	Synced string `json:"synced,omitempty"`
	// Undo is the zero value if it changed neither the checkout nor a branch that existed.
	Undo undo `json:"undo,omitzero"`
	// Kept is Theirs with the files that were only put away there, if there were any.
	Kept string `json:"kept,omitempty"`
	// From names the copy, if it was one, across sends. Final means that the copy was removed after this pull.
	From  string `json:"from,omitempty"`
	Final bool   `json:"final,omitempty"`
	// Expired means that its refs are gone. Undone then takes the place of undoneRef.
	Expired bool `json:"expired,omitempty"`
	Undone  bool `json:"undone,omitempty"`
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

// parkedPull returns the pull that parked a checkout's work, if that checkout has not changed since.
func (l ledger) parkedPull(there git.State) (_ pull, ok bool) {
	for _, p := range slices.Backward(l.pullsFrom(there)) {
		if p.Outcome == parked && p.Theirs == there.Now {
			return p, true
		}
	}
	return pull{}, false
}

// onlyPulledTo reports whether a branch at tip has nothing but what a pull from the copy has parked on it.
func (l ledger) onlyPulledTo(ctx context.Context, h commitGraph, from destination, tip string) bool {
	return slices.ContainsFunc(l.Pulls, func(done pull) bool {
		return done.From == from.String() && done.Outcome == parked && done.Result.ID == tip && h.Contains(ctx, done.Theirs.ID, tip)
	})
}

// savedMoreThan reports whether l has a pull that saved work, and that an earlier ledger lacks.
func (l ledger) savedMoreThan(earlier ledger) bool {
	return slices.ContainsFunc(l.Pulls, func(done pull) bool { return done.Number != 0 && !slices.Contains(earlier.Pulls, done) })
}

// destination names a copy as a send records it.
type destination struct{ account, copyName string }

func (s send) destination() destination { return destination{s.Account, s.Copy} }

// String is as pull.From has it.
func (d destination) String() string { return d.account + " " + d.copyName }

// lastSend returns this machine's record of what a copy was last sent, or the zero value. The copy's own
// word only chooses among the records, since whoever works there can rewrite it. sure is false if that
// word matches none: it is false, or a duplicate of this repository has sent to the same copy.
func (l ledger) lastSend(to destination, there git.State) (_ send, sure bool) {
	if there.Sent.ID == "" {
		return send{}, true
	}
	var latest send
	for _, s := range l.Sends {
		if s.Copy == to.copyName && s.Token == there.Token && s.Snapshot == there.Sent {
			return s.standing(), true
		} else if s.Copy == to.copyName && s.Account == to.account {
			latest = s
		}
	}
	if slices.Contains(l.Sent, there.Sent.ID) && latest.ID == "" {
		return send{Snapshot: there.Sent}, true
	}
	return latest.standing(), false
}

// sentSnapshots lists the latest snapshots that were sent to any copy.
func (l ledger) sentSnapshots() []string {
	ids := slices.Clone(l.Sent)
	for _, s := range l.Sends {
		ids = append(ids, s.ID)
	}
	return newest(ids, 32)
}

func (l ledger) carriedRoots() []string {
	return strings.FieldsFunc(string(l.Carried), func(c rune) bool { return c == 0 })
}

func ledgerFile(repo *local.Repository) state.File[ledger] {
	return state.File[ledger]{Path: repo.OwnPath("transfers.json"), Version: 2, Oldest: 1}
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

func recordSend(ctx context.Context, repo *local.Repository, s send) error {
	return ledgerFile(repo).Update(ctx, func(l *ledger) error {
		for _, done := range l.Pulls {
			if done.From == s.destination().String() {
				s.After = max(s.After, done.Number)
			}
		}
		same := func(old send) bool { return old.destination() == s.destination() }
		others := slices.DeleteFunc(slices.Clone(l.Sends), same)
		own := slices.DeleteFunc(l.Sends, func(old send) bool { return !same(old) })
		l.Sends = newest(slices.Concat(others, worthKeeping(append(own, s))), 4*maxEntries)
		return nil
	})
}

// worthKeeping thins out the sends to one copy, so that a day of them does not crowd out the others'. It keeps the
// last few, any of which the copy may have, and one for each recent commit, which must not return once it is rewritten.
func worthKeeping(sends []send) []send {
	const last, commits = 8, 24
	split := max(len(sends)-last, 0)
	older := slices.CompactFunc(slices.Clone(sends[:split]), func(a, b send) bool { return a.Head == b.Head && a.From == b.From })
	return slices.Concat(newest(older, commits), sends[split:])
}

func recordCarried(ctx context.Context, repo *local.Repository, carried local.Carried) error {
	blobs := repo.Outgoing().Blobs(carried)
	return ledgerFile(repo).Update(ctx, func(l *ledger) error {
		l.Carried = append(l.Carried, git.NulEnded(local.Without(carried.Roots, l.carriedRoots()))...)
		l.CarriedBlobs = append(l.CarriedBlobs, local.Without(blobs, l.CarriedBlobs)...)
		return nil
	})
}

func recordPull(ctx context.Context, repo *local.Repository, p pull) error {
	return ledgerFile(repo).Update(ctx, func(l *ledger) error {
		// A copy that is pulled all day must not crowd out the others.
		if same := func(old pull) bool { return old.From == p.From }; len(l.Pulls) >= maxEntries && !slices.Contains(l.Pulls, p) {
			if others := slices.DeleteFunc(slices.Clone(l.Pulls), same); len(others) < maxEntries*3/4 {
				oldest := slices.IndexFunc(l.Pulls, same)
				l.Pulls = slices.Delete(l.Pulls, oldest, oldest+1)
			}
		}
		l.Pulls = addEntry(l.Pulls, p)
		return nil
	})
}

// updatePulls calls change for each pull, the newest first.
func updatePulls(ctx context.Context, repo *local.Repository, change func(*pull)) error {
	return ledgerFile(repo).Update(ctx, func(l *ledger) error {
		for i := range slices.Backward(l.Pulls) {
			change(&l.Pulls[i])
		}
		return nil
	})
}

// addEntry adds an entry to the end of a list, or moves it there.
func addEntry[T comparable](list []T, entry T) []T {
	list = append(slices.DeleteFunc(list, func(old T) bool { return old == entry }), entry)
	return newest(list, maxEntries)
}

func newest[T any](list []T, n int) []T { return list[max(len(list)-n, 0):] }
