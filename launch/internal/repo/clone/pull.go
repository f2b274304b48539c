package clone

import (
	"bytes"
	"context"
	"crypto/sha1" //nolint:gosec // git's ids
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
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
	// It names the URL that the user's insteadOf led to, and git does not know every form of login.
	_ = os.Remove(filepath.Join(d.dir, ".git", "FETCH_HEAD"))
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

// Pull is what is known of the pull request that a clone was made from.
type Pull struct {
	// Name is as in "pull request 12". It is empty for any other clone or folder.
	Name string
	// ChangesDevcontainer means that it changed the devcontainer files when it was cloned.
	ChangesDevcontainer bool
}

// PullOf goes by the folder, so that it holds however the workspace is spelt.
func (s Store) PullOf(dir string) Pull {
	if !s.Owns(dir) {
		return Pull{}
	}
	stored, err := originFile(dir).Read() // a clone has it before it has its name
	if err != nil {
		return Pull{Name: "this clone, whose record is damaged,"}
	}
	if pull, ok := (spelling.Repo{Branch: stored.Branch}).Pull(); ok {
		return Pull{pull.String(), stored.ChangesDevcontainer}
	}
	return Pull{}
}

// DefaultBranchHad reports whether the default branch of the clone's repository has, or once
// had, text at path. It asks the cache, which no container can change.
func (s Store) DefaultBranchHad(ctx context.Context, dir, path string, text []byte) bool {
	stored, _ := originFile(dir).Read()
	repo, ok := parseURL(stored.URL)
	if !ok {
		return false
	}
	versions, _ := s.Git.Output(ctx, "--git-dir", s.cache(repo), "--literal-pathspecs",
		"log", "--format=", "--raw", "--no-abbrev", "--root", "-m", "--no-renames", "--no-follow", "--no-show-signature", "HEAD", "--", path)
	// The checkout may have changed the line ends.
	for _, text := range [][]byte{text, bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))} {
		blob := fmt.Appendf(nil, "blob %d\x00%s", len(text), text)
		for _, id := range []string{fmt.Sprintf(" %x ", sha1.Sum(blob)), fmt.Sprintf(" %x ", sha256.Sum256(blob))} { //nolint:gosec // git's ids
			if strings.Contains(versions, id) {
				return true
			}
		}
	}
	return false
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
