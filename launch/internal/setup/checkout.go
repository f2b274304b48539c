package setup

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/local"
)

// gitView is what git would make of a folder's entries.
type gitView struct {
	// now are the rules in force. Each of earlier is a set that a checkout once had, which a pull may have changed.
	now     ignores
	earlier []recordedRules
	// ignored means that the folder is, so that only its tracked files count.
	ignored bool
	// tracked returns the set of tracked files, and of their folders, by their full paths. It is nil outside a checkout.
	tracked func() map[string]bool
}

// recordedRules are read from folder, which has the .gitignore files where the checkout at top had them.
type recordedRules struct {
	ignores
	top, folder string
}

func (v gitView) tracks(file string) bool { return v.tracked != nil && v.tracked()[file] }

// covers reports whether any set of rules ignores the folder's entry name.
func (v gitView) covers(name string, isFolder bool) bool {
	return v.now.cover(name, isFolder) || slices.ContainsFunc(v.earlier, func(set recordedRules) bool { return set.cover(name, isFolder) })
}

// edit returns the view with each set of rules changed.
func (v gitView) edit(change func(ignores) ignores) gitView {
	v.now, v.earlier = change(v.now), slices.Clone(v.earlier)
	for i, set := range v.earlier {
		v.earlier[i].ignores = change(set.ignores)
	}
	return v
}

// in returns the view as it applies in the subfolder name.
func (v gitView) in(name string) gitView {
	return v.edit(func(all ignores) ignores { return all.in(name) })
}

// at adds what the folder dir has of its own: a .gitignore, and perhaps a repository.
func (c *collector) at(ctx context.Context, v gitView, dir string) gitView {
	v.earlier = slices.Clone(v.earlier)
	if localhost.Exists(dir + "/.git") {
		rules := c.rulesOf(ctx, dir)
		for _, file := range rules.excludes {
			v.now = v.now.with(file)
		}
		for _, folder := range rules.recorded {
			v.earlier = append(v.earlier, recordedRules{top: dir, folder: folder})
		}
		v.tracked = c.trackedIn(ctx, dir)
	}
	v.now = v.now.with(dir + "/.gitignore")
	for i, set := range v.earlier {
		if within(dir, set.top) {
			v.earlier[i].ignores = set.with(set.folder + dir[len(set.top):] + "/.gitignore")
		}
	}
	return v
}

// around adds the checkout that the folder dir is a part of. A rule that would ignore the
// whole folder, as the * of a repository of dotfiles does, says nothing about the files in it.
func (c *collector) around(ctx context.Context, v gitView, dir string) gitView {
	top := localhost.CheckoutOf(dir)
	if top == "" {
		return v
	}
	var outer gitView
	for name := range strings.FieldsFuncSeq(dir[len(top):], func(c rune) bool { return c == '/' }) {
		outer, top = c.at(ctx, outer, top).in(name), filepath.Join(top, name)
	}
	outer = outer.edit(func(all ignores) ignores { return all.sparing("SKILL.md") })
	v.now, v.earlier, v.tracked = slices.Concat(v.now, outer.now), slices.Concat(v.earlier, outer.earlier), c.trackedIn(ctx, dir)
	return v
}

// checkout asks git about a checkout only when an import depends on it, and only once.
type checkout struct {
	// tracked has the files that git tracks, and public those of them that it hides nothing of, by their full paths.
	tracked, public func() map[string]bool
	// pulled reports whether work from a workspace may have landed there.
	pulled func() bool
}

func (c *collector) checkoutAt(ctx context.Context, top string) checkout {
	if _, known := c.checkouts[top]; !known {
		c.checkouts[top] = checkout{
			tracked: c.trackedIn(ctx, top),
			public:  c.listed(ctx, top, local.Git.Public),
			pulled:  sync.OnceValue(func() bool { return local.HasPulled(ctx, c.machine, top) }),
		}
	}
	return c.checkouts[top]
}

// checkoutRules names a checkout's ignore files that are not among its own, and the folders of its recorded rules.
type checkoutRules struct{ excludes, recorded []string }

// rulesOf asks git once for each checkout. If git fails, it goes by the usual place.
func (c *collector) rulesOf(ctx context.Context, top string) checkoutRules {
	rules, known := c.rules[top]
	if known {
		return rules
	}
	rules.excludes = []string{top + "/.git/info/exclude"}
	if git, err := c.gitIn(top); err == nil {
		if repo, err := local.Open(ctx, git); err == nil {
			rules.excludes = repo.IgnoreRules().ExcludeFiles(ctx)
			rules.recorded, _ = repo.IgnoreRules().Recorded() // a pull would have failed too
		}
	}
	c.rules[top] = rules
	return rules
}

// trackedIn asks git only once a file would stay home. If git fails, nothing counts as tracked.
func (c *collector) trackedIn(ctx context.Context, dir string) func() map[string]bool {
	return c.listed(ctx, dir, local.Git.Tracked)
}

// listed returns a function that runs list in dir once, and gives the files and their folders as a set.
func (c *collector) listed(ctx context.Context, dir string, list func(local.Git, context.Context) ([]string, error)) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		git, err := c.gitIn(dir)
		if err != nil {
			return nil
		}
		names, _ := list(git, ctx)
		tracked := map[string]bool{}
		for _, name := range names {
			for file := path.Join(dir, name); len(file) > len(dir); file = path.Dir(file) {
				tracked[file] = true
			}
		}
		return tracked
	})
}

func (c *collector) gitIn(dir string) (local.Git, error) {
	return local.NewGit(localhost.Machine{Environ: c.machine.Environ, Dir: dir})
}
