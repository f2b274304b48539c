package job

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"aid/launch/internal/fault"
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
		if len(listing.Made) > 0 {
			r.AddSite(a.Site)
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
	place, err := f.Ask(ctx)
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

// Ask has the workspace list its places, and returns the one that the line means.
func (f Finder) Ask(ctx context.Context) (Place, error) {
	places, _, err := f.Site.List(ctx, false)
	if err != nil {
		return Place{}, err
	}
	return f.Line.Decide(places, f.Site.Name)
}

// Remember records that the checkout has a copy at site, or for a store with no checkout a worktree.
// spelt is the workspace as a line can name it from anywhere, and branch that of --branch.
func (s Store) Remember(ctx context.Context, site Site, spelt, branch string) error {
	return s.Update(ctx, func(r *Records) {
		if r.AddSite(site); s.Ledger.Repository != "" {
			sent := s.CopyFor(site.Account, branch)
			sent.Workspace = spelt
			r.AddCopy(sent)
		}
	})
}

// CopyFor names the checkout's copy for a branch, or for none.
func (s Store) CopyFor(account, branch string) Sent {
	sent := Sent{Account: account, Repository: s.Ledger.Repository, Name: s.Ledger.Plain, Branch: branch, Checkout: s.Top}
	if branch != "" {
		sent.Name = git.FolderFor(branch)
	}
	return sent
}

// OnlyCopy returns the way to the checkout's one copy in any workspace, and its branch. It connects to nothing.
// A branch narrows the choice, and so does here, which prefers the copy for no branch.
func (s Store) OnlyCopy(branch string, here bool) (session.Route, string, error) {
	records, err := s.Read()
	if err != nil {
		return session.Route{}, "", err
	}
	fits := slices.DeleteFunc(records.Copies, func(c Sent) bool {
		return !c.same(s.CopyFor(c.Account, c.Branch)) || branch != "" && c.Branch != branch
	})
	if here && slices.ContainsFunc(fits, func(c Sent) bool { return c.Branch == "" }) {
		fits = slices.DeleteFunc(fits, func(c Sent) bool { return c.Branch != "" })
	}
	sites := s.Sites(records)
	var route session.Route
	var choices [][]string
	var labels []string
	for _, c := range fits {
		i := slices.IndexFunc(sites, func(site Site) bool { return site.Account == c.Account })
		if i < 0 {
			return route, "", fault.New(fault.Usage, "this checkout was sent to %s, and dl has no record of the way there", c.Account).
				WithHint("name the workspace after the verb")
		}
		route = sites[i].Route
		route.Address = cmp.Or(c.Workspace, route.Address)
		words := strings.Fields(c.Branch)
		labels = append(labels, strings.Join(append([]string{route.Address}, words...), " "))
		choices = append(choices, slices.Concat([]string{route.Address}, words, route.ConfigFlag(s.Machine)))
	}
	switch len(fits) {
	case 0:
		return route, "", fault.New(fault.Failed, "this checkout has no copy that fits").WithHint("--here on a launch makes one; or name a workspace after the verb")
	case 1:
		return route, fits[0].Branch, nil
	}
	return route, "", fault.New(fault.Usage, "this checkout has %d copies: %s", len(fits), strings.Join(labels, ", ")).WithChoices(choices)
}

// Sites returns those of records, and then the other accounts where this machine has had a session.
// An earlier dl recorded only those.
func (s Store) Sites(records Records) []Site {
	sites := slices.Clone(records.Sites)
	for account, route := range session.KnownRoutes(s.Machine) {
		if !slices.ContainsFunc(sites, func(site Site) bool { return site.Account == account }) {
			sites = append(sites, Site{account, route})
		}
	}
	return sites
}
