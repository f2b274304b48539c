package workspace

import (
	"errors"
	"strings"
	"testing"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
	"aid/launch/internal/remote"
	"aid/launch/internal/repo/git"
)

var (
	ownFolder    = stakes{folder: "/src", folderExists: true, everBuilt: true, whole: true}
	withWorktree = stakes{folder: "/src", folderExists: true, innerWorktree: "/wt", everBuilt: true, whole: true}
	mountedClone = stakes{folder: "/clone", folderExists: true, deletesFolder: true, everBuilt: true, whole: true}
	copiedFolder = stakes{folder: "/src", folderExists: true, onCopy: true, everBuilt: true, whole: true}
	noFolder     = stakes{everBuilt: true, whole: true}
)

func TestWhereTheGuardSearches(t *testing.T) {
	unfinished := func(s stakes) stakes {
		s.whole, s.everBuilt = false, false
		return s
	}
	const (
		pass     = "pass"
		start    = "it is not running: start it"
		half     = "it is half-built: look for yourself with"
		stop     = "it is half-built: stop it"
		worktree = "it is not running, and has a worktree of its own in /wt: start it"
	)
	states := [4]devpod.State{devpod.Running, devpod.Stopped, devpod.NotFound, "Busy"}
	for _, c := range []struct {
		name string
		stakes
		want [4]string
	}{
		{"the user's folder", ownFolder, [4]string{pass, pass, pass, pass}},
		{"a mounted folder that is gone", stakes{folder: "/src", everBuilt: true, whole: true}, [4]string{pass, pass, pass, pass}},
		{"a worktree inside", withWorktree, [4]string{"inside", worktree, pass, worktree}},
		{"that, half-built", unfinished(withWorktree), [4]string{half, worktree, pass, worktree}},
		{"a clone", mountedClone, [4]string{"inside", "from here", "from here", start}},
		{"that, half-built", unfinished(mountedClone), [4]string{stop, "from here", "from here", start}},
		{"a copy", copiedFolder, [4]string{"inside", start, start, start}},
		{"that, never built", unfinished(copiedFolder), [4]string{half, start, pass, start}},
		{"a copy of a folder that is gone", stakes{folder: "/src", onCopy: true, everBuilt: true, whole: true}, [4]string{"inside", start, start, start}},
		{"no folder here", noFolder, [4]string{"inside", start, start, start}},
	} {
		for i, now := range states {
			chosen := c.chooseSearch(now)
			got := string(chosen.site)
			if c.nothingToSearch() || chosen == (search{site: nowhere}) {
				got = pass
			} else if chosen.impossible != nil {
				got = chosen.impossible.Error() + ": " + chosen.hint
			}
			if !strings.HasPrefix(got, c.want[i]) {
				t.Errorf("%s, %s: got %q, want %q", c.name, now, got, c.want[i])
			}
		}
	}
}

func TestTheGuardsVerdict(t *testing.T) {
	unsaved := func(kind git.Kind) (found git.Findings) {
		found.Unsaved = []git.Work{{Kind: kind, Item: "x"}}
		return found
	}
	const force = ", or remove it all the same with dl rm --force; "
	broken := errors.New("bad object")
	for _, c := range []struct {
		name string
		stakes
		now        devpod.State
		found      git.Findings
		err        error
		want, hint string
	}{
		{"all is saved", mountedClone, devpod.Running, git.Findings{}, nil, "", ""},
		{"work in a clone", mountedClone, devpod.Running, unsaved(git.Commits), nil,
			"api has unpushed commits\n  commits: x", "commit and push it" + force + "only what was pushed would stay"},
		{"work in a copy", copiedFolder, devpod.Running, unsaved(git.Changes), nil,
			"api has uncommitted changes\n  changes: x", "commit and push it" + force + "/src on this machine would stay"},
		{"what was found before git failed", noFolder, devpod.Running, unsaved(git.Changes), broken,
			"api has uncommitted changes\n  changes: x", "commit and push it" + force + "only what was pushed would stay"},
		{"tags that the remote lacks", mountedClone, devpod.Running, unsaved(git.Tags), nil,
			"api has tags that no remote is known to have\n  tags: x", "push them with git push --tags" + force + "only what was pushed would stay"},
		{"tags that the remote was not asked for", mountedClone, devpod.Stopped, unsaved(git.Tags), nil,
			"api has tags that no remote is known to have\n  tags: x", "start it, so that git can look inside: dl up devpod:api; or add --force"},
		{"git fails", mountedClone, devpod.Running, git.Findings{}, broken, "git cannot tell whether api has unsaved work: bad object", lookHint},
		{"no room for ignored files", mountedClone, devpod.Stopped, git.Findings{}, &remote.Error{Code: git.CannotKeep, Reason: "disk full"},
			"disk full", "make room there, or add --force to delete them"},
	} {
		c.verb, c.address = guard.Remove, "devpod:api"
		var got fault.Error
		if err := c.verdict("api", c.found, c.chooseSearch(c.now).hint, c.err); err != nil {
			got = *fault.From(err)
		}
		if got.Msg != c.want || got.Hint != c.hint {
			t.Errorf("%s:\n got %q, %q\nwant %q, %q", c.name, got.Msg, got.Hint, c.want, c.hint)
		}
	}
}
