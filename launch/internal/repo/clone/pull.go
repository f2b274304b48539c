package clone

import (
	"context"
	"fmt"
	"time"

	"aid/launch/internal/spelling"
)

// movedTime bounds the look at a pull request that already has its clone.
const movedTime = 5 * time.Second

// checkOutPull puts a pull request's head on a branch in which git pull follows it,
// and returns that commit. Anyone may have written it, so it stays out of the cache,
// and no hook runs here on its files.
func (d *draft) checkOutPull(ctx context.Context, pull spelling.Pull, defaultBranch string) (head string, changesDevcontainer bool) {
	// Under refs/remotes/origin, the name could be taken by one of the remote's branches.
	branch, upstream := pull.Branch(), fmt.Sprintf("refs/remotes/%s/%d", pull.Forge.Initials, pull.Number)
	d.fetch(ctx, "origin", pull.Ref()+":"+upstream)
	// An exact refspec would fail every fetch once the host has dropped the ref.
	d.run(ctx, "config", "--add", "remote.origin.fetch", "+"+pull.Ref()+"*:"+upstream+"*")
	d.checkOut(ctx, "--no-track", "-B", branch, upstream)
	d.run(ctx, "config", "branch."+branch+".remote", "origin")
	d.run(ctx, "config", "branch."+branch+".merge", pull.Ref())
	// This tells the guard that the commit came from the remote, even after a force-push.
	d.run(ctx, "update-ref", "refs/dl/checkout", "HEAD")
	if head = d.run(ctx, "rev-parse", "HEAD"); d.err != nil {
		return "", false
	}
	_, err := d.git.Output(ctx, "-C", d.dir, "diff", "--quiet", "--no-ext-diff", "--no-textconv",
		"refs/remotes/origin/"+defaultBranch+"...HEAD", "--", ".devcontainer", ".devcontainer.json")
	return head, err != nil
}

// ChangesDevcontainer reports whether repo is a pull request that changed the devcontainer files when it was cloned.
func (s Store) ChangesDevcontainer(repo spelling.Repo) bool {
	stored, _ := originFile(s.Dir(repo)).Read() // a clone has it before it has its name
	return stored.ChangesDevcontainer
}

// MovedHead returns the head of repo's pull request, if that is no longer the commit
// that its clone was made from. It returns "" if the remote does not answer soon.
func (s Store) MovedHead(ctx context.Context, repo spelling.Repo) string {
	ctx, cancel := context.WithTimeout(ctx, movedTime)
	defer cancel()
	now, _ := s.list(ctx, repo)
	if then, _ := originFile(s.Dir(repo)).Read(); now.pullHead == then.PullHead {
		return ""
	}
	return now.pullHead
}
