package git

import "testing"

// A launch may skip Ensure only where that would find the same directory, and do and say nothing.
func TestEnterIfReady(t *testing.T) {
	for _, shell := range shells() {
		for _, c := range []struct {
			name, change, from string
			ready              bool
		}{
			{"untouched", ":", "", true},
			{"from a subdirectory", `mkdir "a b" ~/api/"a b"`, "/a b", true},
			{"detached", "git switch -q --detach", "", true},
			{"subdirectory is missing", "mkdir ~/api/new", "/new", false},
			{"switched", "git switch -qc other", "", false},
			{"cut short", `: >"$PWD.unfinished"`, "", false},
			{"no index", `rm "$(git rev-parse --git-dir)/index"`, "", false},
			{"another job at work", "ln -s 1 ~/api/.git/dl.lock", "", false},
			{"cloned again", "rm -rf ~/api; git clone -q ~/origin ~/api", "", false},
			{"deleted", `rm -rf "$PWD"`, "", false},
		} {
			t.Run(shell+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				f := newFixture(t, shell)
				f.run(f.tree, c.change)
				want := "declined\n"
				if c.ready {
					want = f.tree + c.from + "\n"
				}
				enter, library := branchX.EnterIfReady()
				if got := f.run(f.home+"/api"+c.from, library+"\n"+enter+" && pwd || echo declined"); got != want {
					t.Errorf("got %q, want %q", got, want)
				}
			})
		}
	}
}

func TestEnterIfReadyWithNewGit(t *testing.T) {
	t.Parallel()
	f := newFixtureAfter(t, shells()[0], newGit(t))
	enter, library := branchX.EnterIfReady()
	for _, c := range []struct{ change, want string }{{":", f.tree}, {"git switch -q --detach", f.tree}, {"git switch -qc other", "declined"}} {
		f.run(f.tree, c.change)
		if got := f.run(f.home+"/api", library+"\n"+enter+" && pwd || echo declined"); got != c.want+"\n" {
			t.Errorf("after %s: got %q, want %q", c.change, got, c.want)
		}
	}
}

// On a Mac, the shell's own pwd keeps the case that was typed. A function stands for that here.
func TestAFolderTypedInAnotherCase(t *testing.T) {
	t.Parallel()
	f := newFixture(t, shells()[0])
	enter, library := branchX.EnterIfReady()
	const asTyped = `OSTYPE=darwin24; pwd() { command pwd "$@" | sed 's|/api|/API|'; }` + "\n"
	if got := f.run(f.home+"/api", asTyped+library+"\n"+enter+" && command pwd || echo declined"); got != f.tree+"\n" {
		t.Errorf("got %q, want %q", got, f.tree)
	}
}
