package clone

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aid/launch/internal/program"
)

// noHooks is the setting that keeps git from running any hook.
const noHooks = "core.hooksPath=" + os.DevNull

// plainFetch fetches only what it is told to. It starts no gc, which would go on in
// the background while the clone is moved into place.
var plainFetch = []string{"-c", "gc.auto=0", "-c", "maintenance.auto=false", "fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}

// draft is a clone that is being made. After a step has failed, the others do nothing.
type draft struct {
	git program.Program
	dir string
	err error
}

func (d *draft) runIn(ctx context.Context, dir string, args ...string) (out string) {
	if d.err == nil {
		out, d.err = d.git.Output(ctx, append([]string{"-C", dir}, args...)...)
	}
	return strings.TrimSpace(out)
}

func (d *draft) run(ctx context.Context, args ...string) string { return d.runIn(ctx, d.dir, args...) }

func (d *draft) fetch(ctx context.Context, from, refspec string) {
	d.run(ctx, slices.Concat(plainFetch, []string{from, refspec})...)
}

func (d *draft) checkOut(ctx context.Context, args ...string) {
	d.run(ctx, append([]string{"-c", noHooks, "checkout", "--quiet", "--no-recurse-submodules"}, args...)...)
}

func (d *draft) has(ctx context.Context, ref string) bool {
	_, err := d.git.Output(ctx, "-C", d.dir, "show-ref", "--verify", "--quiet", ref)
	return err == nil
}

// copyThrough brings the cache up to date, and clones it without checking anything out.
func (d *draft) copyThrough(ctx context.Context, cache string, from listing) {
	outside := filepath.Dir(d.dir)
	d.runIn(ctx, outside, "init", "--quiet", "--bare", cache)
	// A detached gc would repack under the copy that follows.
	d.runIn(ctx, outside, "--git-dir", cache, "-c", "gc.autoDetach=false", "-c", "maintenance.autoDetach=false",
		"fetch", "--quiet", "--prune", "--", from.url, "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
	d.runIn(ctx, outside, "--git-dir", cache, "symbolic-ref", "HEAD", "refs/heads/"+from.defaultBranch)
	// With hard links, a container could change or chown the cache's own files.
	d.runIn(ctx, outside, "clone", "--quiet", "--no-hardlinks", "--no-checkout", "--origin", "origin", cache, d.dir)
	d.run(ctx, "remote", "set-url", "origin", from.url)
	d.run(ctx, "config", "push.autoSetupRemote", "true")
	// This tells the guard which tags came from the remote.
	d.fetch(ctx, ".", "refs/tags/*:refs/dl/tags/*")
}

// checkOutBranch checks out the remote's branch or tag of that name, or else a new branch.
func (d *draft) checkOutBranch(ctx context.Context, branch, defaultBranch string) (made Result) {
	switch upstream, tag := "refs/remotes/origin/"+branch, "refs/tags/"+branch; {
	case d.has(ctx, upstream):
		d.checkOut(ctx, "--track", "-B", branch, upstream)
	case d.has(ctx, tag):
		d.checkOut(ctx, "--detach", tag)
	default:
		made.NewBranch = true
		d.checkOut(ctx, "--no-track", "-b", branch, "refs/remotes/origin/"+defaultBranch)
	}
	if d.err != nil {
		return made
	}
	// With no argument, checkout changes nothing and runs the hook. The clone is of use without it.
	if _, err := d.git.Output(ctx, "-C", d.dir, "checkout", "--quiet", "--no-recurse-submodules"); err != nil {
		made.Warnings = []string{"the post-checkout hook failed: " + err.Error()}
	}
	return made
}
