package job

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/sshhop/shellword"
)

// maxJudging is how many places are judged at once. It leaves room among the ten SSH sessions that sshd allows a connection.
const maxJudging = 4

// Keeper lists and removes the copies and the worktrees of one account. It has no guard of its own.
type Keeper struct {
	Account
	Progress func(msg string) (done func())
	// Open returns the guard for a place. checkout is the one that a copy came from, or nil if there is none.
	Open func(ctx context.Context, p Place, checkout *local.Repository) Guard
	// Expire deletes the files of earlier removals whose time is up.
	Expire func(context.Context, git.Listing) error
}

// Guard is dl rm for one place.
type Guard struct {
	// Judge finds what would stop Remove, apart from sessions. It removes and saves nothing.
	Judge  func() (git.Obstacles, error)
	Remove func(force bool) error
}

// origin is where a copy came from, as far as this machine can tell.
type origin struct {
	// top is the checkout's folder here, or "" for a copy that this machine is not known to have sent.
	top string
	// checkout is nil unless that still is the checkout which sent it.
	checkout *local.Repository
}

// originOf looks in the user's checkout, and then in each that the records name for the repository: one that has
// moved may be recorded only for another copy. Only a checkout's own ledger vouches for a copy, so a new clone in the old folder does not count.
func (k Keeper) originOf(ctx context.Context, p Place) (o origin) {
	if p.Kind != Copy {
		return o
	}
	records, _ := k.Store.Read() // without them, only the user's checkout is known
	var others []string
	for _, s := range records.Copies {
		if s.Repository != p.Repository {
			continue
		}
		if others = append(others, s.Checkout); s.Name == p.Folder && (o.top == "" || s.Account == k.Account.Account) {
			o.top = s.Checkout
		}
	}
	slices.Sort(others)
	tops := append([]string{k.Store.Top, o.top}, others...)
	for i, top := range tops {
		if top == "" || slices.Index(tops, top) < i || top == k.Store.Top && !p.Own {
			continue
		}
		machine := k.Store.Machine
		machine.Dir = top
		// One that cannot be read cannot vouch.
		if checkout, its, err := OpenStore(ctx, machine); err == nil && its.Ledger.Has(p.Repository, p.Folder, p.Branch) {
			return origin{top, checkout}
		}
	}
	return o
}

func (p Place) isForeign(o origin) bool { return p.Kind == Copy && o.top == "" }

// Remove removes p under its guard.
func (k Keeper) Remove(ctx context.Context, p Place, force bool) error {
	return k.remove(ctx, p, k.originOf(ctx, p), force)
}

func (k Keeper) remove(ctx context.Context, p Place, o origin, force bool) error {
	forced := "remove it all the same with " + shellword.Line([]string{"dl", "rm", k.Name, p.Dir, "--force"})
	if p.isForeign(o) && !force {
		return fault.New(fault.Failed, "cannot tell whether the work in %s is saved: %s", p.Dir, notFromHere).
			WithHint("run this in the checkout that it came from; or " + forced)
	}
	err := k.Open(ctx, p, o.checkout).Remove(force)
	switch refusal := fault.From(err); {
	case err == nil:
		return nil
	case refusal.Code != fault.Failed || p.Kind != Copy || o.checkout != nil && o.top == k.Store.Top || !isAboutWork(err):
		return err
	case o.checkout != nil: // the guard's own lines would act on the user's checkout
		return refusal.WithHint("to bring its work back, run dl pull in " + shellword.Line([]string{o.top}) + "; or " + forced)
	default:
		return refusal.WithHint("its checkout " + o.top + " is gone, so this may be the only version; bring it into a clone with " +
			shellword.Line([]string{"dl", "pull", k.Name, p.Dir}) + "; or " + forced)
	}
}

// isAboutWork reports whether err is a guard's refusal for what it has found in the folder.
func isAboutWork(err error) bool {
	_, ok := errors.AsType[git.ObstaclesError](err)
	return ok
}

const notFromHere = "it was sent from another machine, or by an earlier dl"

// judge finds what would stop Remove, apart from sessions.
func (k Keeper) judge(ctx context.Context, p Place, o origin) (git.Obstacles, error) {
	if p.isForeign(o) {
		return git.Obstacles{}, errors.New(notFromHere + "; prune it from its own checkout")
	}
	return k.Open(ctx, p, o.checkout).Judge()
}

// Item is a copy or a worktree as dl ls shows it. Scripts rely on its JSON.
type Item struct {
	Kind Kind `json:"kind"`
	// Repo is the name of the repository that a copy is of, or the folder of a worktree's repository.
	Repo   string `json:"repo"`
	Branch string `json:"branch"`
	Dir    string `json:"dir"`
	Bytes  int64  `json:"bytes"`
	// Unsaved means that it has work which the guard does not know to be saved, or that the guard cannot tell.
	Unsaved  bool      `json:"unsaved"`
	Sessions []string  `json:"sessions"`
	LastUsed time.Time `json:"last_used"`
}

// Items lists the places that dl has made, most recently used first.
func (k Keeper) Items(ctx context.Context) ([]Item, error) {
	defer k.Progress("looking at the copies and worktrees on " + k.Name)()
	places, _, err := k.made(ctx)
	items, errs := make([]Item, len(places)), make([]error, len(places))
	var judging sync.WaitGroup
	turns := make(chan struct{}, maxJudging)
	for i, p := range places {
		turns <- struct{}{}
		judging.Go(func() {
			found, err := k.judge(ctx, p, k.originOf(ctx, p))
			if items[i] = p.item(len(found.Unsaved) > 0 || err != nil); isOutage(ctx, err) {
				errs[i] = err
			}
			<-turns
		})
	}
	judging.Wait()
	slices.SortStableFunc(items, func(a, b Item) int { return b.LastUsed.Compare(a.LastUsed) })
	return items, cmp.Or(err, cmp.Or(errs...))
}

// made lists and measures the places that dl has made.
func (k Keeper) made(ctx context.Context) ([]Place, git.Listing, error) {
	places, listing, err := k.List(ctx, true)
	return slices.DeleteFunc(places, func(p Place) bool { return !Removable.Has(p) }), listing, err
}

func (p Place) item(unsaved bool) Item {
	item := Item{
		Kind: p.Kind, Repo: cmp.Or(git.CopyOf(p.Dir), p.Repository), Branch: cmp.Or(p.Branch, p.On), Dir: p.Dir,
		Bytes: p.Bytes, Unsaved: unsaved, Sessions: p.SessionNames(), LastUsed: p.Changed,
	}
	if len(running(p)) > 0 {
		item.LastUsed = time.Now().UTC().Truncate(time.Second)
	}
	return item
}
