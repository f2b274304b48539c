package job

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/session"
)

// Remember records that the checkout has a copy at site, or for a store with no checkout a worktree.
// spelt is the workspace as a line can name it from anywhere, and branch that of --branch.
func (s Store) Remember(ctx context.Context, site Site, spelt, branch string) error {
	return s.Update(ctx, func(r *Records) {
		r.AddBranch(Branch{site.Account, branch})
		if r.AddSite(site); s.Ledger.Repository != "" {
			sent := s.CopyFor(site.Account, branch)
			sent.Workspace = spelt
			r.AddCopy(sent)
		}
	})
}

// Removed records that the place in dir, which was made for branch, is gone.
func (s Store) Removed(ctx context.Context, account, dir, branch string) {
	c, _ := git.CopyAround(dir)
	_ = s.Update(ctx, func(r *Records) { // the next listing would correct them too
		r.DropCopy(Sent{Account: account, Repository: c.Repository, Name: c.Name})
		r.KeepBranches(account, func(name string) bool {
			return name != branch || slices.ContainsFunc(r.CopiesAt(account), func(other Sent) bool { return other.Branch == name })
		})
	})
}

// SentFrom returns the checkout here that the copy around dir was last sent from, and that copy's
// folder. Both are "" unless the records have such a copy in the account.
func (s Store) SentFrom(account, dir string) (checkout, top string) {
	c, top := git.CopyAround(dir)
	if top == "" {
		return "", ""
	}
	records, _ := s.Read() // without them, no checkout is known
	if i := slices.IndexFunc(records.Copies, Sent{Account: account, Repository: c.Repository, Name: c.Name}.same); i >= 0 {
		return records.Copies[i].Checkout, top
	}
	return "", ""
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

// Known is what this machine last saw in a workspace.
type Known struct {
	// Sessions has the names of its sessions, and Agents the agent of each that ran one.
	Sessions []string
	Agents   map[string]string
	// Branches are those of its sessions, and Made those of its copies and worktrees.
	Branches, Made []string
}

// KnownAt returns that for the workspace at an address.
func (s Store) KnownAt(address string) Known {
	records, _ := s.Read() // they are only a hint
	known := Known{Sessions: session.LastSeen(s.Machine, address), Agents: map[string]string{}, Made: records.BranchesAt(address)}
	for _, seen := range session.SeenAt(s.Machine, address) {
		known.Agents[seen.Name], known.Branches = seen.Agent, append(known.Branches, seen.Branch)
	}
	return known
}
