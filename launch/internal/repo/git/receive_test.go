package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// firstSend makes a copy of the repository in dir, with its tags, and returns the copy's folder.
func (f *fixture) firstSend(dir string) (string, error) {
	snapshot := f.run(dir, `git commit-tree -m files -p "$(git commit-tree -m staged -p HEAD HEAD:)" HEAD:`)
	d := Delivery{
		Snapshot: Snapshot{ID: strings.TrimSpace(snapshot), Branch: "main"}, Token: "token",
		Format: strings.TrimSpace(f.run(dir, "git rev-parse --show-object-format")),
	}
	for line := range strings.Lines(f.run(dir, "git for-each-ref --format='%(refname) %(objectname)' refs/tags")) {
		words := strings.Fields(line)
		d.Refs = append(d.Refs, Ref{Name: words[0], ID: words[1]})
	}
	f.run(dir, "echo "+d.Snapshot.ID+" | git pack-objects -q --revs --all --stdout >~/pack")
	pack, err := os.Open(f.home + "/pack")
	if err != nil {
		f.t.Fatal(err)
	}
	defer pack.Close()
	d.Pack, d.To = pack, d.Snapshot

	r := Copy{Repository: "api-1", Name: "main"}.Receive(f.t.Context(), f, ".")
	defer func() { _ = r.stream.Wait() }() // Deliver has returned its error
	if _, err := r.State(); err != nil {
		return "", err
	}
	state, err := r.Deliver(d)
	return state.Dir, err
}

// The list of tags is longer than a pipe holds, and has characters of two bytes.
func TestTagsArriveWithoutAFileEach(t *testing.T) {
	check := func(t *testing.T, f *fixture) {
		t.Helper()
		f.env.Environ = append(f.env.Environ, "LC_ALL=C.UTF-8")
		want := f.run(f.home+"/lib", `awk -v id="$(git rev-parse HEAD)" 'BEGIN { for (i = 0; i < 3000; i++) print id, "refs/tags/é/v" i }' >.git/packed-refs
			git tag -am release v1; git show-ref --tags --dereference`)
		dir, err := f.firstSend(f.home + "/lib")
		if err != nil {
			t.Fatal(err)
		}
		if got := f.run(dir, `git show-ref --tags --dereference; git fsck --no-dangling; find .git -path '*/tags/*' -type f`); got != want {
			t.Errorf("the copy has %d bytes of tags and their files, want %d", len(got), len(want))
		}
	}
	for _, shell := range shells() {
		t.Run(filepath.Base(shell), func(t *testing.T) {
			t.Parallel()
			check(t, newFixture(t, shell))
		})
	}
	for _, format := range []string{"files", "reftable"} {
		t.Run("the newest git with "+format, func(t *testing.T) {
			t.Parallel()
			newest := os.Getenv("DL_TEST_NEW_GIT")
			if newest == "" {
				t.Skip("DL_TEST_NEW_GIT is not set")
			}
			f := newFixture(t, "sh")
			f.run(f.home, "ln -s '"+newest+"' bin/git; git config --global init.defaultRefFormat "+format)
			check(t, f)
		})
	}
}

func TestOldGitIsNamedForSHA256(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "sh")
	f.run(f.home, `git init -q --object-format=sha256 new; git -C new commit -q --allow-empty -m first
		printf '#!/bin/sh\n[ "$1" != version ] || exec echo git version 2.25.1\nexec "%s" "$@"\n' "$(command -v git)" >old; chmod +x old; mv old bin/git`)
	const want = `the host's git, version "2.25.1", is too old for this SHA-256 repository`
	if _, err := f.firstSend(f.home + "/new"); err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("got %v, want %s", err, want)
	}
	f.run(f.home, "rm bin/git")
	if _, err := f.firstSend(f.home + "/new"); err != nil {
		t.Fatalf("with a newer git: %v", err)
	}
}
