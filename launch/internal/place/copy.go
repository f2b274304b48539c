package place

import (
	"context"
	"slices"

	"aid/launch/internal/fault"
	"aid/launch/internal/plan"
	"aid/launch/internal/repo/git"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/repo/transfer"
	"aid/launch/internal/workspace"
)

// checkoutCopy is the workspace's copy of the checkout that the user is in.
type checkoutCopy struct {
	Spec
	checkout *local.Repository
}

func (c checkoutCopy) patterns(ws workspace.Workspace) []string {
	return c.carryPatterns(ws, c.checkout.Subdirectory)
}

func (c checkoutCopy) Check(ctx context.Context, ws workspace.Workspace) error {
	if c.NoPush {
		return fault.New(fault.NoLaunch, "%s has no copy of this checkout", c.Label(ws)).WithHint("leave out --no-push to make one")
	}
	return c.Peer(Site{Workspace: ws}, c.checkout).Check(ctx, c.patterns(ws))
}

// Describe says what would become of each untracked file.
func (c checkoutCopy) Describe(ctx context.Context, ws workspace.Workspace) ([]string, []plan.Row, error) {
	rows := []plan.Row{{Key: "copy", Text: "of " + plan.Quote(c.checkout.Top)}, {Key: "branch", Text: c.Branch}}
	if c.NoPush {
		return nil, rows, nil
	}
	checkouts, err := transfer.Checkouts(ctx, c.checkout)
	if err != nil {
		return nil, nil, err
	}
	var submodules, carry, untracked, stays []string
	for _, one := range checkouts {
		files, err := one.Repo.Outgoing().Files(ctx)
		if err != nil {
			return nil, nil, err
		}
		carried, err := one.Repo.Outgoing().Carried(ctx, files, one.Carry(c.patterns(ws)))
		if fault.WarnAll(c.UI, carried.Warnings); err != nil {
			return nil, nil, err
		}
		if one.Path != "" {
			submodules = append(submodules, one.Path)
		}
		carry = append(carry, one.FromTop(carried.Paths())...)
		untracked = append(untracked, one.FromTop(files.Untracked)...)
		stays = append(stays, one.FromTop(local.Without(files.Held, carried.Paths()))...)
	}
	return nil, slices.Concat(
		rows, plan.FileRows("submodule", submodules), plan.FileRows("carry", carry), plan.FileRows("untracked", untracked), plan.FileRows("stays", stays),
	), nil
}

// Enter sends the checkout, unless the line says --no-push.
func (c checkoutCopy) Enter(ctx context.Context, at Site) (_ *Entry, err error) {
	var arrival transfer.Arrival
	if peer := c.Peer(at, c.checkout); c.NoPush {
		arrival, err = peer.Open(ctx)
	} else {
		arrival, err = peer.Send(ctx, c.Sending(ctx, at, c.checkout))
	}
	if err != nil {
		return nil, err
	}
	return &Entry{
		Dirs: c.toCwd([]string{arrival.Dir}), Top: arrival.Top, Made: arrival.Made, Origin: arrival.Dir, Chosen: true,
		CopyOf: c.checkout, OutOfDate: arrival.Behind,
	}, nil
}

// Sending says how a checkout is sent to its copy.
func (s Spec) Sending(ctx context.Context, at Site, checkout *local.Repository) transfer.Sending {
	c := checkoutCopy{s, checkout}
	patterns := c.patterns(at.Workspace)
	c.warnOfIdleCarry(ctx, patterns[len(patterns)-len(c.Carry):])
	return transfer.Sending{Carry: patterns, Agents: at.Agents}
}

// warnOfIdleCarry names each --carry that adds no file, as one with a typo does. typed has their patterns.
func (c checkoutCopy) warnOfIdleCarry(ctx context.Context, typed []string) {
	if len(typed) == 0 {
		return
	}
	checkouts, _ := transfer.Checkouts(ctx, c.checkout) // sending reports a failure
	used := make([]bool, len(typed))
	for _, one := range checkouts {
		if len(one.Carry(typed)) == 0 {
			continue
		}
		files, _ := one.Repo.Outgoing().Files(ctx)
		for i := range typed {
			named, err := one.Repo.Outgoing().Named(ctx, files, one.Carry(typed[i:i+1]))
			used[i] = used[i] || err != nil || len(named) > 0
		}
	}
	for i, pattern := range typed {
		if !used[i] && pattern[0] != '!' {
			c.UI.Warn("--carry " + c.Carry[i] + " matches no ignored file")
		}
	}
}

func (c checkoutCopy) Survey(ctx context.Context, at Site) (Folder, error) {
	if c.Found != "" {
		return Folder{Path: c.Found, CopyOf: c.checkout}, nil
	}
	path, err := c.Peer(at, c.checkout).Folder(ctx)
	return Folder{Path: path, CopyOf: c.checkout}, err
}

func (c checkoutCopy) Judge(ctx context.Context, at Site) (git.Obstacles, error) {
	return c.Peer(at, c.checkout).Judge(ctx)
}

func (c checkoutCopy) Remove(ctx context.Context, at Site, force bool) error {
	return c.Peer(at, c.checkout).Remove(ctx, force)
}

// Peer is the workspace's side of a checkout, with its copies. The site has no hop if nothing is to be run.
func (s Spec) Peer(at Site, checkout *local.Repository) transfer.Peer {
	ws := at.Workspace
	p := transfer.Peer{
		Repo: checkout, Branch: s.Branch, Nested: workspace.IsContainer(ws),
		Name: ws.Info().Name, Label: s.Label(ws), UI: s.UI, Detail: s.UI.Detail,
	}
	if at.Hop == nil {
		return p
	}
	p.Account, p.Copies = at.Hop.Account(), at.home()
	return p
}

// PullSource is the peer that a pull or a diff reads. A directory on the line means that checkout, and
// --here the copy. With neither it has both, if the workspace has a directory at all.
func (s Spec) PullSource(at Site, checkout *local.Repository, lineHasDirectory bool) transfer.Peer {
	peer, info, dirs := s.Peer(at, checkout), at.Workspace.Info(), s.Dirs(at.Workspace)
	if s.Here {
		return peer
	}
	named := lineHasDirectory || s.Cwd != ""
	// Without a branch, plain local's directory is the user's own checkout.
	if named || peer.Nested || len(dirs) > 0 && (!info.Local || info.Config.Dir != "" || s.Branch != "") {
		peer.Checkout = at.runner(dirs)
	}
	if named {
		peer.Copies = nil
	}
	return peer
}
