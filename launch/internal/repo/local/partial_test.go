package local

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"aid/launch/internal/localhost"
)

// git warns, or fetches, when it looks for a missing object among the promised ones. That takes minutes in a large repository.
func TestPartialCloneDoesNotSearchForUnknownCommits(t *testing.T) {
	installed, _ := exec.LookPath("git")
	for name, path := range map[string]string{"installed": installed, "newest": os.Getenv("DL_TEST_NEW_GIT")} {
		t.Run(name, func(t *testing.T) {
			if path == "" {
				t.Skip("there is no such git")
			}
			checkUnknownCommit(t, path)
		})
	}
}

func checkUnknownCommit(t *testing.T, git string) {
	dir := t.TempDir()
	env := []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + dir + "/bin:" + os.Getenv("PATH")}
	setUp := exec.Command("sh", "-ec", `git init -q origin; echo text >origin/file; git -C origin add .
		git -C origin -c user.name=me -c user.email=me@example.com commit -qm first
		git clone -q --filter=blob:none -u 'git -c uploadpack.allowFilter=true upload-pack' --no-checkout "file://$PWD/origin" clone
		mkdir bin; printf '#!/bin/sh\nexec "%s" "$@" 2>>~/said\n' "$0" >bin/git; chmod +x bin/git`, git)
	setUp.Dir, setUp.Env = dir, env
	if out, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	g, err := NewGit(localhost.Machine{Environ: env, Dir: dir + "/clone"})
	if err != nil {
		t.Fatal(err)
	}
	r, err := Open(t.Context(), g)
	if err != nil {
		t.Fatal(err)
	}
	h, unknown := r.History(), strings.Repeat("1", 40)
	head := h.Resolve(t.Context(), "HEAD")
	if _, err := h.Differences(t.Context(), head, unknown); err == nil || h.Contains(t.Context(), head, unknown) {
		t.Error("an unknown commit was found")
	}
	if commits, err := h.Commits(t.Context(), []string{head}, unknown); err != nil || len(commits) != 1 {
		t.Errorf("got the commits %v, and %v", commits, err)
	}
	if paths, err := h.Paths(t.Context(), head); err != nil || len(paths) != 1 {
		t.Errorf("got the paths %v, and %v", paths, err)
	}
	if o := r.Objects(); o.CheckWhole(t.Context(), []string{head}) != nil || o.CheckWhole(t.Context(), []string{head, unknown}) == nil {
		t.Error("CheckWhole is wrong about one of the two")
	}
	if said, _ := os.ReadFile(dir + "/said"); len(said) > 0 {
		t.Errorf("git said: %s", said)
	}
}
