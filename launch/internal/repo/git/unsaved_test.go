package git

import (
	"regexp"
	"testing"

	"aid/testscripts/needs"
)

// checkSurvey looks through the clone. want matches the obstacles, or is empty if there must be none.
func (f *fixture) checkSurvey(s Survey, want string) {
	f.t.Helper()
	found, err := s.Run(f.t.Context(), f)
	var got string
	if err != nil {
		got = err.Error()
	} else if found.Any() {
		got = found.String()
	}
	if (got == "") != (want == "") || !regexp.MustCompile(want).MatchString(got) {
		f.t.Errorf("got %q, want %q", got, want)
	}
}

func TestCommitsThatOnlyALogRemembers(t *testing.T) {
	const tools = `add() { echo "$1" >"$1"; git add .; git commit -qm "$1"; }; push() { git push -qf origin HEAD:refs/heads/pushed; }
		git switch -qc base; add base; git push -q origin base; git switch -qc topic main; `
	const lost = `^has commits on no branch\n  reflog: \w+ lost$`
	for i, c := range []struct{ name, work, want string }{
		{"reset", `add lost; git reset -q --hard HEAD~`, lost},
		{"deleted branch", `add lost; git switch -q main; git branch -qD topic`, lost},
		{"before an orphan", `git switch -q --detach; add lost; git switch -q --orphan new; rm -rf lib`, lost},
		{"amended and then reset", `add one; git commit -q --amend -m lost; git reset -q --hard HEAD~`, lost},
		{"aborted rebase", `add lost; git rebase -q -x false base || git rebase --abort; git reset -q --hard HEAD~`, lost},
		{"left by the rebase of another branch", `add one; git switch -q --detach main; add lost; git rebase -q base topic; push`, lost},
		{"in a worktree that is gone", `git worktree add -q --detach ~/w; cd ~/w; add lost; git switch -q --detach main; rm -rf ~/w`, lost},
		{"amended", `add one; git commit -q --amend -m two; git commit -q --amend -m three; push`, ""},
		{"rebased and deleted", `add one; add two; git rebase -q base; push; git switch -q main; git branch -qD topic`, ""},
		{"rebased by patches", `add one; git rebase -q --apply base; push`, ""},
		{"rebased while detached", `git switch -q --detach; add one; git rebase -q base; push`, ""},
		{"squashed", `add one; add two; add three; GIT_SEQUENCE_EDITOR='sed -i.old 2,3s/^pick/fixup/' git rebase -qi base; push`, ""},
		{"pulled with a rebase", `add one; git pull -q --rebase origin base; push; git switch -q main; git branch -qD topic`, ""},
		{"pushed once", `add one; push; git reset -q --hard HEAD~; push`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newClone(t, shells()[i%len(shells())])
			f.run(f.home+"/api", tools+c.work)
			f.checkSurvey(Survey{}, c.want)
		})
	}
}

func TestTagsOfAClone(t *testing.T) {
	t.Parallel()
	f := newClone(t, shells()[0])
	f.run(f.home+"/api", `git tag light; git -C ~/origin tag -m text theirs; git fetch -q; git tag -m text mine`)
	f.checkSurvey(Survey{}, `tags: mine$`)
	f.run(f.home+"/api", `git push -q origin mine; git tag -f -m other theirs`)
	f.checkSurvey(Survey{}, `tags: theirs$`)
}

func TestLFSContentOfASubmodule(t *testing.T) {
	t.Parallel()
	needs.Program(t, "git-lfs")
	f := newFixtureAfter(t, shells()[0], `git lfs install --skip-repo`)
	f.run(f.tree, `git -C lib remote set-url origin "file://$HOME/lib"; cd lib; git lfs track '*.bin'; echo new >new.bin; git add .; git commit -qm new
		git push -q --no-verify origin HEAD:refs/heads/new; cd ..; git commit -qam new; git push -q --no-verify origin x`)
	f.checkRemoval(`lfs: lib/new.bin$`)
	f.run(f.tree, `git -C lib lfs push --all origin HEAD`)
	checkKept(t, f.tree, f.removeTree)
}

func TestLFSContentOfAClone(t *testing.T) {
	t.Parallel()
	needs.Program(t, "git-lfs")
	f := newCloneAfter(t, shells()[0], `git lfs install --skip-repo`)
	f.run(f.home, `git init -q --bare server; git clone -q "file://$HOME/server" first; cd first
		git lfs track '*.bin'; echo old >old.bin; git add .; git commit -qm old; git push -q origin HEAD
		git clone -q "file://$HOME/server" ~/clone`)
	inside := Survey{Dir: f.home + "/clone"}
	outside := Survey{Dir: f.home + "/clone", Outside: true, Removed: f.home + "/removed"}
	f.checkSurvey(outside, "")

	f.run(inside.Dir, `echo draft >new.bin; git add .; echo new >new.bin; git commit -qam new; git push -q --no-verify`)
	f.checkSurvey(inside, `lfs: new.bin$`)
	f.checkSurvey(outside, `only git in the container can ask`)

	f.run(inside.Dir, `git lfs push --all origin HEAD`)
	if found, err := inside.Run(t.Context(), f); err != nil || found.Any() || found.ToKeep != nil {
		t.Errorf("got %+v, %v; want no obstacle, and nothing to keep", found, err)
	}
}
