package git

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aid/launch/internal/remote"
)

// contents reads each file and link under dir, with no help from git.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.Readlink(path)
		if err != nil {
			var data []byte
			data, err = os.ReadFile(path)
			text = string(data)
		}
		files[strings.TrimPrefix(path, dir+"/")] = entry.Type().String() + text
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// checkKept removes dir by remove, and checks that just the files in want were kept, as they were.
func checkKept(t *testing.T, dir string, remove func() (Removal, error), want ...string) Removal {
	t.Helper()
	before := contents(t, dir)
	maps.DeleteFunc(before, func(name, _ string) bool { return !slices.Contains(want, name) })
	removal, err := remove()
	if _, missing := os.Stat(dir); err != nil || removal.Any() || missing == nil || (removal.KeptIn == "") != (len(want) == 0) {
		t.Fatalf("got %+v, %v; want it removed, and %q kept", removal, err, want)
	}
	if len(want) > 0 {
		if kept := contents(t, removal.KeptIn); len(before) != len(want) || !maps.Equal(kept, before) {
			t.Errorf("kept %q; want %q, which were %q", kept, want, before)
		}
	}
	return removal
}

func (f *fixture) removeTree() (Removal, error) { return branchX.Remove(f.t.Context(), f, false) }

func TestKeepsWhatGitCannotGiveBack(t *testing.T) {
	const work = `git config filter.strip.clean 'sed /^output/d'; git config filter.strip.smudge cat
		printf '%s\n' '*.ipynb filter=strip' '*.bat eol=crlf' >.gitattributes; printf '%s\n' build '.env*' node_modules >.gitignore
		printf 'code\noutput\n' >ran.ipynb; echo code >fresh.ipynb; printf 'a\r\nb\r\n' >dos.bat; printf 'a\r\nb\n' >mixed.bat
		ln -s file link; echo text >'a "b" \c'; git add . 2>/dev/null; git commit -qm more; git push -q origin x

		mkdir -p build/cache/deep build/odd web/node_modules/left; touch build/cache/CACHEDIR.TAG build/cache/deep/a web/node_modules/left/a
		echo shot >build/shot.png; ln -s /nowhere build/link; echo odd >'build/odd/-a\n *'; echo break >'build/odd/line
'
		echo same | tee ~/api/.env >.env; echo old >~/api/.env.edited; echo new >.env.edited; ln -s a .env.link; ln -s a ~/api/.env.link
		echo only >.env.only; ln -s "$PWD/.env.only" ~/api/.env.only
		echo log >>"$(git -C lib rev-parse --git-path info/exclude)"; echo log >lib/log
		git clone -q ~/origin build/clone; echo key >build/clone/build; chmod -R a-w build/odd`
	for _, shell := range shells() {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, shell)
			f.run(f.tree, work)
			removal := checkKept(t, f.tree, f.removeTree, "ran.ipynb", "mixed.bat", "build/shot.png", "build/link", `build/odd/-a\n *`, "build/odd/line\n",
				".env.edited", ".env.only", "lib/log", "build/clone/build")
			dated := filepath.Dir(removal.KeptIn)
			if info, err := os.Stat(dated); err != nil || info.Mode().Perm() != 0o700 || filepath.Dir(dated) != f.home+"/.local/share/dl/removed.v1" {
				t.Errorf("%s is not a private folder in removed.v1: %v, %v", dated, info, err)
			}
		})
	}
}

func TestKeepingAcrossFileSystems(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	// Here ln makes no hard link, and at first the disk is full too.
	f.run(f.tree, `echo key >build; printf '#!/bin/sh\n[ "$1" = -s ] && exec /bin/ln "$@"\n' >~/bin/ln
		printf '#!/bin/sh\n: >"$3"; exit 1\n' >~/bin/cp; chmod +x ~/bin/ln ~/bin/cp`)
	before := contents(t, f.tree)
	_, err := f.removeTree()
	if failure, ok := errors.AsType[*remote.Error](err); !ok || failure.Code != CannotKeep {
		t.Errorf("got %v, want the code %q", err, CannotKeep)
	}
	if !maps.Equal(contents(t, f.tree), before) || len(contents(t, f.home+"/.local/share/dl/removed.v1")) > 0 {
		t.Error("the failure has changed the worktree, or left files behind")
	}
	f.run(f.home, `rm bin/cp`)
	checkKept(t, f.tree, f.removeTree, "build")
}

func TestForceKeepsNothingAndOldFilesExpire(t *testing.T) {
	t.Parallel()
	f := newFixture(t, shells()[0])
	removed := f.home + "/.local/share/dl/removed.v1"
	f.run(f.tree, `echo key >build; mkdir `+removed+`; cd `+removed+`
		for days in 13 15; do mkdir 2001-01-01.$days; touch 2001-01-01.$days/file; done`)
	for _, days := range []int{13, 15} {
		if err := os.Chtimes(fmt.Sprint(removed, "/2001-01-01.", days), time.Time{}, time.Now().AddDate(0, 0, -days)); err != nil {
			t.Fatal(err)
		}
	}
	checkKept(t, f.tree, func() (Removal, error) { return branchX.Remove(t.Context(), f, true) })
	if got := slices.Collect(maps.Keys(contents(t, removed))); !slices.Equal(got, []string{"2001-01-01.13/file"}) {
		t.Errorf("removed.v1 has %q", got)
	}
}

// newCopy makes a copy by hand, as if it had been sent with what work leaves in it.
func (f *fixture) newCopy(work string) (dir string, remove func() (Removal, error)) {
	f.t.Helper()
	c := Copy{Repository: "api-1", Name: "main"}
	dir = f.home + "/.local/share/dl/copies.v1/api-1/main"
	f.run(f.home, `git clone -q origin `+dir+`; cd `+dir+`; mkdir .git/dl.v1; `+work)
	record := job{`open_checkout "$PWD/.git"; take_snapshot; git update-ref refs/dl/sent "$now"; echo "sent $now main" >.git/dl.v1/sent`, []string{"snapshot.sh"}}
	f.run(dir, "set +e\n"+record.script())
	return dir, func() (Removal, error) { return c.Remove(f.t.Context(), f, false) }
}

func TestKeepsTheFilesOfACopy(t *testing.T) {
	t.Parallel()
	f := newClone(t, shells()[0])
	dir, remove := f.newCopy(`git config filter.strip.clean 'sed /^output/d'; echo '*.ipynb filter=strip' >.gitattributes
		printf 'code\noutput\n' >ran.ipynb; echo sent >untracked; echo edited >file
		mkdir build; echo same >build/same; echo old >build/edited; ln -s a build/link; ln -s a build/moved
		mkdir .git/dl.v1/carried; cp -PR build .git/dl.v1/carried; echo new >build/edited; ln -sf b build/moved
		mkdir -p .git/dl.v1/saved.v1/a/files/node_modules; (cd .git/dl.v1/saved.v1/a/files; echo text >known; echo unique >node_modules/unique)`)
	checkKept(t, dir, remove, "ran.ipynb", "build/edited", "build/moved", ".git/dl.v1/saved.v1/a/files/node_modules/unique")
}

func TestRemoveACopy(t *testing.T) {
	const sparse = `mkdir in out; touch in/a out/a; git add .; git commit -qm more; git sparse-checkout set in`
	for _, c := range []struct{ name, sent, work, want string }{
		{"sparse", sparse + `; echo sent >in/a; touch in/new`, `:`, ""},
		{"edit outside the cone", sparse, `mkdir out; echo mine >out/a`, "changes: out/a"},
		{"new file outside the cone", sparse, `mkdir out; echo mine >out/new`, "untracked: out/"},
		{"commit that was reset", `:`, `git commit -q --allow-empty -m lost; git reset -q HEAD~`, " lost"},
		{"commit that a landing took back", `git update-ref -m dl HEAD "$(git commit-tree -p HEAD -m sent HEAD^{tree})"; git update-ref -m dl HEAD HEAD~`, `:`, ""},
		{"commit that was pulled once", `git commit -q --allow-empty -m pulled; git update-ref --create-reflog refs/dl/pulled HEAD; git reset -q HEAD~; git update-ref refs/dl/pulled HEAD`, `:`, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newClone(t, shells()[0])
			dir, remove := f.newCopy(c.sent)
			f.run(dir, c.work)
			if c.want == "" {
				checkKept(t, dir, remove)
			} else if removal, err := remove(); err != nil || !strings.Contains(removal.String(), c.want) {
				t.Errorf("got %+v, %v; want %q", removal, err, c.want)
			}
		})
	}
}
