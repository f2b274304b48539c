package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"aid/launch/internal/program"
	"aid/launch/internal/remote"
	"aid/testscripts/needs"
)

// fixture is a clone, $HOME/api, of a repository with a submodule, $HOME/lib.
type fixture struct {
	t    *testing.T
	home string
	env  program.Program
	// tree is the worktree for the branch x.
	tree string
}

var branchX = Worktree{Branch: "x"}

// newFixture runs the jobs with the given shell. With busybox, they also use its tools.
func newFixture(t *testing.T, shell string) *fixture {
	t.Helper()
	return newFixtureAfter(t, shell, "")
}

// newGit is what to prepare for the newest git, with relative links to worktrees and with reftables.
func newGit(t *testing.T) string {
	t.Helper()
	path := os.Getenv("DL_TEST_NEW_GIT")
	if path == "" {
		t.Skip("DL_TEST_NEW_GIT is not set")
	}
	return `ln -s '` + path + `' bin/git; bin/git config --global worktree.useRelativePaths true; bin/git config --global init.defaultRefFormat reftable`
}

// newFixtureAfter first runs prepare in the home.
func newFixtureAfter(t *testing.T, shell, prepare string) *fixture {
	t.Helper()
	f := newCloneAfter(t, shell, prepare)
	checkout, err := branchX.Ensure(t.Context(), f)
	if err != nil || !checkout.Made || checkout.BranchedFrom != "origin/main" || checkout.Notes != nil {
		t.Fatalf("Ensure gave %+v, %v", checkout, err)
	}
	f.tree = checkout.Dir
	return f
}

// newClone is newFixture without the worktree, which takes most of its time.
func newClone(t *testing.T, shell string) *fixture {
	t.Helper()
	return newCloneAfter(t, shell, "")
}

func newCloneAfter(t *testing.T, shell, prepare string) *fixture {
	t.Helper()
	needs.Program(t, "git")
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err = cmp.Or(err, os.Mkdir(home+"/bin", 0o700), os.Symlink(needs.Program(t, shell), home+"/bin/sh")); err != nil {
		t.Fatal(err)
	}
	f := &fixture{t: t, home: home, env: program.Program{Path: "/usr/bin/env", Environ: []string{
		"HOME=" + home, "PATH=" + home + "/bin:" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file", "GIT_EDITOR=true",
		"GIT_AUTHOR_NAME=dev", "GIT_AUTHOR_EMAIL=dev@example.com", "GIT_COMMITTER_NAME=dev", "GIT_COMMITTER_EMAIL=dev@example.com",
	}}}
	if shell == "busybox" {
		f.run(home, `for tool in awk cmp cp cut du find grep head ln ls mktemp paste readlink sed sort tar timeout tr uniq wc xargs; do ln -s "$(command -v busybox)" bin/$tool; done`)
	}
	if prepare == "" {
		f.copyRepositories()
	} else {
		f.run(home, prepare+"\n"+makeRepositories)
	}
	return f
}

// Run runs a job in the clone, with the fixture's sh.
func (f *fixture) Run(ctx context.Context, job remote.Command) error {
	cmd := exec.CommandContext(ctx, f.home+"/bin/sh", job.Argv[1:]...)
	var stderr strings.Builder
	cmd.Args[0] = "sh"
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = f.home+"/api", f.env.Environ, job.Stdin, job.Stdout, &stderr
	if err := cmd.Run(); err != nil {
		return program.Exited(cmd.ProcessState.ExitCode(), stderr.String())
	}
	return nil
}

func (f *fixture) run(dir, script string) string {
	f.t.Helper()
	out, err := f.env.Output(f.t.Context(), "/bin/sh", "-ec", `cd "$0"; `+script, dir)
	if err != nil {
		f.t.Fatalf("%s: %v", script, err)
	}
	return out
}

func (f *fixture) startSleepIn(dir string) {
	f.t.Helper()
	sleep := exec.CommandContext(f.t.Context(), "sleep", "600")
	sleep.Dir = dir
	if err := sleep.Start(); err != nil {
		f.t.Fatal(err)
	}
	f.t.Cleanup(func() { _ = sleep.Wait() }) // the context has killed it
}

// shells serve as sh somewhere. DL_TEST_SH names one to use in their place.
func shells() []string {
	usual := "dash bash busybox"
	if testing.Short() {
		usual = "dash"
	}
	return strings.Fields(cmp.Or(os.Getenv("DL_TEST_SH"), usual))
}

func TestRemove(t *testing.T) {
	const conflict = `git switch -qc side; echo side >file; git commit -qam side; git switch -q x; echo x >file; git commit -qam x; `
	const fetchOne = `git init -q build/dep; cd build/dep; git fetch -q --depth 1 ~/lib main; git checkout -q FETCH_HEAD`
	// An empty want means that the worktree is removed.
	for i, c := range []struct{ name, work, want string }{
		{"clean", `mkdir -p build/cache; touch build/cache/.git build/HEAD`, ""},
		{"merge", conflict + `! git merge side; git checkout HEAD file`, "operation: git merge"},
		{"cherry-pick", conflict + `! git cherry-pick side`, "operation: git cherry-pick"},
		{"revert", `git revert --no-commit HEAD`, "operation: git revert"},
		{"am", conflict + `git format-patch -1 --stdout side >~/patch; ! git am ~/patch`, "operation: git am"},
		{"bisect", `git bisect start`, "operation: git bisect"},
		{"operation in a submodule", `git -C lib bisect start`, `operation: git bisect \(in lib\)`},
		{"assume-unchanged", `git update-index --assume-unchanged file; echo more >>file`, "changes: file"},
		{"marked edit after a missing file", `git update-index --skip-worktree .gitignore file; rm .gitignore; echo more >>file`, "changes: file$"},
		{"marked and untouched", `git update-index --skip-worktree file`, ""},
		{"sparse checkout", `git sparse-checkout set --no-cone /lib /.gitmodules`, ""},
		{"ignored submodule", `git config submodule.lib.ignore all; touch lib/new`, "untracked: lib/new"},
		{"submodule's notes", `git -C lib notes add -m note`, `commits: \w+ Notes .* \(in lib\)`},
		{"submodule's worktree", `git -C lib worktree add -q --detach ~/apart; touch ~/apart/new`, "untracked: /.*/apart/new"},
		{"stash of a submodule that is gone", `echo more >>lib/file; git -C lib stash -q; git submodule -q deinit lib`, `stash: .* \(in lib\)`},
		{"stash under a new name", `git branch -m y; echo more >>file; git stash -q`, "stash: .* WIP on y"},
		{"ref of the worktree's own", `git commit -q --allow-empty -m kept; git update-ref refs/worktree/a HEAD; git reset -q HEAD~`, `commits: \w+ kept`},
		{"ignored clone", `git clone -q ~/lib build/lib`, ""},
		{"ignored clone with a commit", `git clone -q ~/lib 'build/a b'; git -C 'build/a b' commit -q --allow-empty -m work`, `work \(in build/a b\)`},
		{"ignored bare repository", `git init -q --bare build/bare; git -C lib push -q ../build/bare HEAD:refs/heads/a`, `first \(in build/bare\)`},
		{"ignored mirror", `git clone -q --mirror ~/lib build/mirror`, ""},
		{"ignored bare clone with a worktree", `git clone -q --bare ~/lib build/bare; git -C build/bare worktree add -q ~/apart; git -C ~/apart commit -q --allow-empty -m work`, `work \(in build/bare\)`},
		{"shallow fetch of one commit", fetchOne, ""},
		{"commit on a shallow fetch", fetchOne + `; git commit -q --allow-empty -m work`, `commits: \w+ work \(in build/dep\)$`},
		{"edit outside a sparse checkout", `git sparse-checkout set --no-cone /lib /.gitmodules; echo mine >file`, "changes: file"},
		{"ignored worktree of a lost repository", `git -C ~/lib worktree add -q --detach "$PWD/build/w"; mv ~/lib ~/gone`, "not a git repository"},
		{"new file outside a sparse checkout", `git sparse-checkout set --sparse-index in; mkdir out; touch out/new`, "untracked: out/"},
		{"submodule updated over a commit", `git -C lib commit -q --allow-empty -m work; git submodule -q update`, `reflog: \w+ work \(in lib\)$`},
		{"detached commit left behind", `git switch -q --detach; git commit -q --allow-empty -m work; git switch -q x`, `reflog: \w+ work$`},
		{"commit that the branch's log keeps", `git commit -q --allow-empty -m work; git reset -q HEAD~`, ""},
		{"annotated tag in a submodule", `git -C lib tag -m text v1`, `tags: v1 \(in lib\)$`},
		{"annotated tag that was pushed", `git -C lib tag -m text v1; git -C lib push -q origin v1`, ""},
		{"checkout cut short", `rm file "$(git rev-parse --git-path index)"`, ""},
	} {
		// The cases take turns with the shells, which keeps the test quick.
		shell := shells()[i%len(shells())]
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, shell)
			f.run(f.tree, c.work)
			f.checkRemoval(c.want)
		})
	}
}

// checkRemoval removes the worktree. want matches the refusal, or is empty if there must be none.
func (f *fixture) checkRemoval(want string) {
	f.t.Helper()
	removal, err := branchX.Remove(f.t.Context(), f, false)
	var got string
	if err != nil {
		got = err.Error()
	} else if removal.Any() {
		got = removal.String()
	}
	_, err = os.Stat(f.tree)
	if removed := err != nil; removed != (want == "") || removed != (got == "") || !regexp.MustCompile(want).MatchString(got) {
		f.t.Errorf("removed is %v, and the answer is %q; want %q", removed, got, want)
	}
}

func TestRemoveWithNewGit(t *testing.T) {
	for _, c := range []struct{ name, work, want string }{
		{"clean", `:`, ""},
		{"cherry-pick", `git switch -qc side; echo side >file; git commit -qam side; git switch -q x; echo x >file; git commit -qam x; ! git cherry-pick side`, "operation: git cherry-pick\n"},
		{"revert", `git revert --no-commit HEAD`, "operation: git revert\n"},
		{"submodule updated over a commit", `git -C lib commit -q --allow-empty -m work; git submodule -q update`, `reflog: \w+ work \(in lib\)$`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFixtureAfter(t, shells()[0], newGit(t))
			f.run(f.tree, c.work)
			f.checkRemoval(c.want)
		})
	}
}

func TestMovedWorktreeWithNewGit(t *testing.T) {
	for work, want := range map[string]string{
		`git switch -q --detach; git commit -q --allow-empty -m detached`: "detached",
		`git revert --no-commit HEAD`:                                     "git revert",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			f := newFixtureAfter(t, shells()[0], newGit(t))
			f.run(f.tree, work+`; grep -q '^gitdir: \.\./' .git; mv "$PWD" ~/moved`)
			if removal, err := branchX.Remove(t.Context(), f, false); err != nil || !strings.Contains(removal.String(), want) {
				t.Errorf("Remove gave %+v, %v", removal, err)
			}
			if _, err := branchX.Ensure(t.Context(), f); err == nil || !strings.Contains(err.Error(), "still holds work") {
				t.Errorf("Ensure gave %v", err)
			}
		})
	}
}

func TestRemoveAVanishedWorktree(t *testing.T) {
	for work, want := range map[string]int{
		`git commit -q --allow-empty -m 'on the branch'`:                    0,
		`git switch -q --detach; git commit -q --allow-empty -m detached`:   1,
		`git -C lib commit -q --allow-empty -m 'only the submodule has it'`: 1,
	} {
		t.Run(work, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, shells()[0])
			f.run(f.tree, work+`; rm -rf "$PWD"`)
			if removal, err := branchX.Remove(t.Context(), f, false); err != nil || len(removal.Unsaved) != want {
				t.Errorf("got %+v, %v; want %d unsaved", removal, err, want)
			}
		})
	}
}

func TestEnsureAfterAMove(t *testing.T) {
	for work, refused := range map[string]bool{
		`git commit -q --allow-empty -m 'on the branch'`:                              false,
		`git switch -q --detach; git commit -q --allow-empty -m detached`:             true,
		`git -C lib commit -q --allow-empty -m 'only the submodule has it'`:           true,
		`echo more >>file; GIT_EDITOR='echo break >' git rebase -qi --autostash HEAD`: true,
	} {
		t.Run(work, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, shells()[0])
			f.run(f.tree, work+`; mv "$PWD" ~/moved`)
			checkout, err := branchX.Ensure(t.Context(), f)
			if checkout.Made == refused || refused != (err != nil && strings.Contains(err.Error(), "still holds work")) {
				t.Errorf("got %+v, %v; want refused to be %v", checkout, err, refused)
			}
		})
	}
}

// With ControlPersist, git push leaves an ssh master behind in the worktree.
func TestAnSSHMasterIsNoUser(t *testing.T) {
	t.Parallel()
	f := newFixture(t, shells()[0])
	master := exec.CommandContext(t.Context(), needs.Program(t, "cat"))
	master.Args[0], master.Dir = "ssh: /run/socket [mux]", f.tree
	_, err := master.StdinPipe()
	if err = cmp.Or(err, master.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = master.Wait() }) // the context has killed it
	if removal, err := branchX.Remove(t.Context(), f, false); err != nil || removal.Any() {
		t.Errorf("got %+v, %v; want it removed", removal, err)
	}
}

func TestEnsureAfterACrash(t *testing.T) {
	const noIndex = `index=$(git rev-parse --git-path index); mv "$index" "$index.lock"; `
	for i, c := range []struct{ name, crash, status string }{
		{"files missing or cut", noIndex + `rm .gitignore; printf te >file`, ""},
		{"work done since", noIndex + `: >.gitignore; echo mine >file; touch new`, " M file\n?? new\n"},
		{"before the first file", `touch "$PWD.unfinished"; dir=$(git rev-parse --git-dir); rm -rf "$dir/index" "$dir/modules" file lib .git?*; printf '%040d\n' 0 >"$dir/HEAD"`, ""},
		{"before the submodules", `git submodule -q deinit lib; touch "$PWD.unfinished"`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, shells()[i%len(shells())])
			f.run(f.tree, c.crash)
			if _, err := branchX.Ensure(t.Context(), f); err != nil {
				t.Fatal(err)
			}
			if got := f.run(f.tree, `test -e lib/file; test ! -e "$PWD.unfinished"; git status --short`); got != c.status {
				t.Errorf("the status is %q, want %q", got, c.status)
			}
		})
	}
}

func TestUsers(t *testing.T) {
	for _, shell := range shells() {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, shell)
			f.startSleepIn(f.tree + "/lib")
			removal, err := branchX.Remove(t.Context(), f, false)
			if err != nil || len(removal.Users) != 1 || removal.Users[0].Name != "sleep" {
				t.Errorf("got %+v, %v; want one user, sleep", removal, err)
			}
		})
	}
}

// TestUsersWithoutProc takes the way that a Mac does, through lsof and ps.
func TestUsersWithoutProc(t *testing.T) {
	t.Parallel()
	needs.Program(t, "lsof")
	f := newFixture(t, shells()[0])
	f.startSleepIn(f.tree)
	removal, err := branchX.Remove(t.Context(), remote.RunnerFunc(func(ctx context.Context, cmd remote.Command) error {
		cmd.Argv[2] = strings.ReplaceAll(cmd.Argv[2], "/proc/self/", "/nowhere/")
		return f.Run(ctx, cmd)
	}), false)
	if err != nil || len(removal.Users) != 1 || removal.Users[0].Name != "sleep" {
		t.Errorf("got %+v, %v; want one user, sleep", removal, err)
	}
}

func TestErrorCodes(t *testing.T) {
	t.Parallel()
	f := newFixture(t, shells()[0])
	for _, c := range []struct {
		change, branch string
		want           remote.Code
	}{
		{`git tag v1`, "v1", BadBranch},
		{`true`, "x/below", GitFailed},
		{`touch .git/dl.lock`, "x", Locked},
		{`rm -rf .git; git init -q`, "x", Disowned},
		{`rm -rf .git`, "x", NoRepository},
	} {
		f.run(f.home+"/api", c.change)
		_, err := Worktree{Branch: c.branch}.Ensure(t.Context(), f)
		if failure, ok := errors.AsType[*remote.Error](err); !ok || failure.Code != c.want {
			t.Errorf("after %s: got %#v, want the code %q", c.change, err, c.want)
		}
	}
}
