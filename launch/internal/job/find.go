package job

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"aid/launch/internal/holder"
	"aid/launch/internal/program"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/session"
)

// Account is one account of a workspace that is connected.
type Account struct {
	Site
	// Name is the workspace as the line spells it.
	Name     string
	Store    Store
	Sessions *session.Account
	ListMade func(ctx context.Context, measure bool) (git.Listing, error)
}

// Remembered is what this machine knows without asking.
func (a Account) Remembered() Facts {
	records, _ := a.Store.Read() // they only save a round trip
	return Facts{Checkout: a.Store.Checkout(), Sent: records.CopiesAt(a.Account), Sessions: a.Sessions.LastSeen()}
}

// List asks for the places and the sessions at once, and forgets the copies that are no longer there.
func (a Account) List(ctx context.Context, measure bool) (_ []Place, _ git.Listing, err error) {
	facts := a.Remembered()
	var listing git.Listing
	var listErr error
	var asking sync.WaitGroup
	asking.Go(func() { listing, listErr = a.ListMade(ctx, measure) })
	facts.Sessions, err = a.Sessions.All(ctx)
	if asking.Wait(); err != nil || listErr != nil {
		return nil, listing, cmp.Or(err, listErr)
	}
	facts.Listed, facts.Made = true, listing.Made
	places := Gather(facts)
	_ = a.Store.Update(ctx, func(r *Records) { // the list is good without it
		for _, sent := range facts.Sent {
			if !slices.ContainsFunc(places, func(p Place) bool { return p.Repository == sent.Repository && p.Folder == sent.Name }) {
				r.DropCopy(sent)
			}
		}
		r.KeepBranches(a.Account, func(name string) bool { return len(Choose(places, name, Removable)) > 0 })
		for _, p := range places {
			if Removable.Has(p) {
				r.AddSite(a.Site)
				r.AddBranch(Branch{a.Account, p.Branch})
			}
		}
	})
	return places, listing, nil
}

// Finder finds the place in an account that a line means.
type Finder struct {
	Line Line
	Site Account
}

// Run calls verb with the way to the place. It tries what this machine remembers first, and asks the
// workspace only if that settles nothing, or if the verb's first command there refutes it.
func (f Finder) Run(ctx context.Context, verb func(Way) error) error {
	facts := f.Site.Remembered()
	var guessErr error
	if way, ok := f.Line.Guess(facts); ok {
		var begun, refuted atomic.Bool
		way.Through = func(r remote.Runner) remote.Runner {
			return remote.RunnerFunc(func(ctx context.Context, cmd remote.Command) error {
				if begun.Swap(true) {
					return r.Run(ctx, cmd)
				}
				first := r
				if way.Session != nil {
					first = f.Site.Sessions.Expecting(*way.Session, facts.Sessions, r)
				}
				err := first.Run(ctx, cmd)
				refuted.Store(refutes(err))
				return err
			})
		}
		if guessErr = verb(way); guessErr == nil || !refuted.Load() {
			return guessErr
		}
	}
	// This also corrects the records, so it is worth asking even for an exact line.
	place, err := f.ask(ctx)
	asTyped := f.Line.isExact() || errors.Is(err, ErrNoneFits) && (f.Line.Name == "" || f.Line.HasDirectory)
	switch {
	case asTyped && guessErr != nil:
		return guessErr
	case asTyped:
		return verb(Way{Branch: f.Line.Name})
	case err != nil:
		return err
	}
	return verb(WayTo(place))
}

// refutes reports whether a command has failed because the guessed place is not there.
func refutes(err error) bool {
	exited, ok := errors.AsType[*program.RunError](err)
	return ok && slices.Contains([]remote.Code{holder.CodeUnexpected, git.NoCopy, git.BadBranch}, remote.Failure(1, exited.Stderr).Code)
}

// AskToRemove is ask, but a directory on the line limits the choice to the worktrees of that repository.
// Only git there can tell which those are: folderOfBranch asks it for the folder of the line's NAME.
func (f Finder) AskToRemove(ctx context.Context, folderOfBranch func() (string, error)) (Place, error) {
	places, _, err := f.Site.List(ctx, false)
	if err != nil {
		return Place{}, err
	}
	line := f.Line
	if line.HasDirectory && !line.Here && !path.IsAbs(line.Name) {
		folder, err := folderOfBranch()
		if err != nil {
			return Place{}, err
		}
		if !slices.ContainsFunc(line.choose(places), func(p Place) bool { return path.Dir(p.Dir) == path.Dir(folder) }) {
			line.Name = folder
		}
	}
	line.HasDirectory = false
	return line.Decide(places, f.Site.Name)
}

// ask has the workspace list its places, and returns the one that the line means.
func (f Finder) ask(ctx context.Context) (Place, error) {
	places, _, err := f.Site.List(ctx, false)
	if err != nil {
		return Place{}, err
	}
	return f.Line.Decide(places, f.Site.Name)
}
