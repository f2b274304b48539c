package job

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/session"
	"aid/sshhop"
)

// Prune removes each place that its guard lets go, and the files of earlier removals whose time is up.
// It gives report a line for each place. To keep one is no failure.
func (k Keeper) Prune(ctx context.Context, dryRun bool, report func(line string)) error {
	done := k.Progress("looking at the copies and worktrees on " + k.Name)
	places, listing, err := k.made(ctx)
	if done(); err != nil {
		return err
	}
	removed, kept := "removed ", "kept "
	if dryRun {
		removed, kept = "would remove ", "would keep "
	}
	var failed int
	// A removal drops its record, which may be the only one to say where the others' checkout is now.
	var origins []origin
	for _, p := range places {
		origins = append(origins, k.originOf(ctx, p))
	}
	for i, p := range places {
		why, err := k.whyKeep(ctx, p, origins[i])
		if why == "" && err == nil && !dryRun {
			if err = k.remove(ctx, p, origins[i], false); err != nil && fault.From(err).Code != fault.Failed {
				failed++
			}
		}
		if isOutage(ctx, err) {
			return err
		} else if err != nil {
			why = err.Error()
		}
		if why != "" {
			report(kept + p.describe(k.Name) + ": " + why)
		} else {
			report(removed + p.describe(k.Name))
		}
	}
	switch {
	case failed > 0:
		return fault.New(fault.Failed, "could not remove %d of those on %s", failed, k.Name).WithHint("dl rm says more of each")
	case dryRun:
		return nil
	case len(listing.Removed) > 0:
		return k.Expire(ctx, listing)
	case len(places) == 0:
		return k.Store.Update(ctx, func(r *Records) { r.DropSite(k.Account.Account) })
	}
	return nil
}

// whyKeep asks the guard, and returns "" if p may go. It comes before a removal, which saves conversations even if it then refuses.
func (k Keeper) whyKeep(ctx context.Context, p Place, o origin) (string, error) {
	if sessions := running(p); len(sessions) > 0 {
		return "a session runs there: " + session.Names(sessions), nil
	}
	defer k.Progress("looking for unsaved work in " + p.describe(k.Name))()
	found, err := k.judge(ctx, p, o)
	if err != nil || !found.Any() {
		return "", err
	}
	why, _, _ := strings.Cut(found.String(), "\n")
	if p.Kind == Copy && o.checkout == nil {
		return "its checkout " + o.top + " is gone, and it " + why, nil
	}
	return "it " + why, nil
}

// describe names p in a sentence.
func (p Place) describe(workspace string) string {
	item := p.item(false)
	what := fmt.Sprintf("the %s of %s", p.Kind, path.Base(item.Repo))
	if item.Branch != "" {
		what += " (" + item.Branch + ")"
	}
	return what + " on " + workspace
}

// running returns the sessions in p that still run, or may.
func running(p Place) []session.Session {
	return slices.DeleteFunc(slices.Clone(p.Sessions), func(s session.Session) bool { return s.State == holder.Ended || s.State == holder.Lost })
}

// isOutage reports whether err is the link's or a signal's, and so says nothing of one place.
func isOutage(ctx context.Context, err error) bool {
	stage := fault.StageOf(err)
	return err != nil && (ctx.Err() != nil || stage != "" && stage != sshhop.StageDir)
}

// PruneEverywhere calls prune for each account that may have a copy or a worktree. One that fails does not spare the others.
func (s Store) PruneEverywhere(ctx context.Context, warn func(string), prune func(Site) error) error {
	records, err := s.Read()
	if err != nil {
		return err
	}
	var missed []string
	for _, site := range s.Sites(records) {
		if err := prune(site); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			warn("cannot prune " + site.Address + ": " + err.Error())
			missed = append(missed, site.Address)
		}
	}
	if len(missed) > 0 {
		return fault.New(fault.Failed, "could not prune %s", git.FirstFew(missed)).WithHint("try again; " + session.ForgetHint(missed[0]))
	}
	return nil
}

// Forget drops every record of an account that has gone's Account or its Address. known is false if there was none.
func (s Store) Forget(ctx context.Context, gone Site) (known bool, _ error) {
	records, err := s.Read()
	if err != nil {
		return false, err
	}
	var accounts []string
	for _, site := range s.Sites(records) {
		if site.Account == gone.Account || site.Address == gone.Address {
			accounts = append(accounts, site.Account)
		}
	}
	if err := session.ForgetPlaces(ctx, s.Machine, accounts); err != nil {
		return false, err
	}
	return len(accounts) > 0, s.Update(ctx, func(r *Records) {
		for _, account := range accounts {
			r.DropSite(account)
		}
	})
}
