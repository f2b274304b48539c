package launch

import (
	"context"
	"path"
	"slices"
	"strings"

	"aid/launch/internal/plan"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/repo/transfer"
	"aid/launch/internal/spelling"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// openCheckout finds the checkout that the caller is in.
func openCheckout(ctx context.Context, c Caller) (*local.Repository, error) {
	git, err := local.NewGit(c.machine())
	if err != nil {
		return nil, err
	}
	return local.Open(ctx, git)
}

// checkHereFlags refuses what cannot go with --here and --carry.
func checkHereFlags(t target, workspace string) error {
	switch f := t.flags; {
	case slices.Contains(f.Carry, ""):
		return refuse("--carry has an empty path", "is a shell variable unset?")
	case len(f.Carry) > 0 && !f.Here && f.Branch == nil:
		return refuse("--carry takes files to a copy or a worktree", "add --here or --branch")
	case f.Here && spellsDirectory(workspace):
		return refuse("--here chooses the directory itself", "leave the directory out of "+workspace)
	case f.Here && (path.IsAbs(f.Cwd) || strings.HasPrefix(f.Cwd, "~")):
		return refuse("--here chooses the directory itself", "give --cwd a relative path, or leave it out")
	}
	return nil
}

// spellsDirectory reports whether a workspace was typed with a directory, as box:src/api is.
func spellsDirectory(workspace string) bool {
	spelt, _ := spelling.Parse(workspace)
	host, _ := spelt.(spelling.Host)
	return host.Dir != ""
}

// prepareHere finds the caller's checkout. If a container is about to be built for it, it
// first makes sure that the checkout can be sent.
func prepareHere(ctx context.Context, t target) (*local.Repository, error) {
	checkout, err := openCheckout(ctx, t.caller)
	if container, ok := t.ws.(workspace.Container); err == nil && ok && container.CheckExists() != nil {
		err = t.peer(nil, checkout).Check(ctx, t.carry(checkout.Subdirectory))
	}
	return checkout, err
}

// enterCopy sends the caller's checkout to the workspace.
func enterCopy(ctx context.Context, in entered) (repo.Checkout, transfer.Arrival, error) {
	warnOfIdleCarry(ctx, in)
	arrival, err := in.peer(in.Hop, in.here).Send(ctx, in.carry(in.here.Subdirectory))
	if err != nil {
		return repo.Checkout{}, arrival, err
	}
	checkout := repo.Checkout{Dirs: []string{arrival.Dir}, Made: arrival.Made}
	if in.flags.Cwd != "" {
		checkout.Dirs = append(checkout.Dirs, in.flags.Cwd)
	}
	// A line that only returns to a session needs no change to arrive. persist finds that out.
	if in.flags.persistent() {
		return checkout, arrival, nil
	}
	return checkout, arrival, arrival.Behind
}

// warnOfIdleCarry names each --carry that adds no file, as one with a typo does.
func warnOfIdleCarry(ctx context.Context, in entered) {
	typed := in.carry(in.here.Subdirectory)[len(in.ws.Info().Config.Carry):]
	if len(typed) == 0 {
		return
	}
	files, _ := in.here.Files(ctx) // sending reports a failure
	for i, pattern := range typed {
		if named, err := in.here.Named(ctx, files, []string{pattern}); err == nil && len(named) == 0 && pattern[0] != '!' {
			in.caller.UI.Warn("--carry " + in.flags.Carry[i] + " matches no ignored file")
		}
	}
}

// describeHere returns, for --dry-run, the checkout that would be sent, and what becomes of its untracked files.
func describeHere(ctx context.Context, t target) (plan.Checkout, error) {
	checkout, err := openCheckout(ctx, t.caller)
	if err != nil {
		return plan.Checkout{}, err
	}
	files, err := checkout.Files(ctx)
	if err != nil {
		return plan.Checkout{}, err
	}
	carried, err := checkout.Carried(ctx, files, t.carry(checkout.Subdirectory))
	t.caller.warnAll(carried.Warnings)
	return plan.Checkout{Top: checkout.Top, Untracked: files.Untracked, Carried: carried.Paths(), Held: local.Without(files.Held, carried.Paths())}, err
}

// carry returns the patterns of the config and then of the line. git reads ./ in a pattern
// as no file at all, so a path that is typed that way is taken from subdirectory.
func (t target) carry(subdirectory string) []string {
	patterns := slices.Clone(t.ws.Info().Config.Carry)
	for _, pattern := range t.flags.Carry {
		if strings.HasPrefix(pattern, "./") || strings.HasPrefix(pattern, "../") {
			pattern = "/" + path.Join(subdirectory, pattern)
		}
		patterns = append(patterns, pattern)
	}
	return patterns
}

// peer is the workspace's side of a checkout, with its copies. hop is nil if nothing is to be run.
func (t target) peer(hop *sshhop.Hop, checkout *local.Repository) transfer.Peer {
	p := transfer.Peer{
		Repo: checkout, Branch: t.branch(), Nested: isContainer(t.ws),
		Name: t.ws.Info().Name, Label: t.label(), UI: t.caller.UI, Detail: detailOf(t.caller.UI),
	}
	if hop == nil {
		return p
	}
	// A container keeps its copies in its folder. Elsewhere their place is fixed.
	var dirs []string
	if p.Nested {
		dirs = t.ws.Dirs("")
	}
	p.Account, p.Copies = hop.Account(), remote.Place{Hop: hop, Dirs: dirs}
	return p
}
