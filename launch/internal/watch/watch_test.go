package watch

import (
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// checkout makes a repository with the ignored folder out, in which git tracks one file.
func checkout(t *testing.T) (c Checkout, sh func(script string)) {
	git, err := exec.LookPath("git")
	if err != nil {
		t.Skip(err)
	}
	home, _ := filepath.EvalSymlinks(t.TempDir())
	c = Checkout{Top: home + "/api", Git: git, Also: []string{".env"}, Environ: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}}
	sh = func(script string) {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "sh", "-ec", "mkdir -p api; cd api; "+script)
		cmd.Dir, cmd.Env = home, c.Environ
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
	}
	sh(`git init -q; git config user.name me; git config user.email me@example.com
		mkdir -p src/deep out/kept deps/a; printf '%s\n' out deps/ '*.log' .env >.gitignore
		touch src/deep/f out/kept/f deps/a/f .env; git add .; git add --force out/kept/f; git commit -qm first`)
	return c, sh
}

func TestEachChangeIsReported(t *testing.T) {
	t.Parallel()
	for name, budget := range map[string]int{"by the system": systemBudget(), "by sweeping": 0} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, sh := checkout(t)
			reports, ended := make(chan struct{}, 100), make(chan error, 1)
			go func() { ended <- c.watch(t.Context(), budget, func() { reports <- struct{}{} }) }()
			for _, script := range []string{
				":", "echo >>src/deep/f", "chmod +x src/deep/f", "mkdir -p new/er", "touch new/er/f", "mv new moved", "mkdir moved/er/still", "touch moved/er/still/f",
				"echo >>out/kept/f", "echo >>.env", "git commit -q --allow-empty -m empty", "git reset -q --soft HEAD~", "echo out >.gitignore", "echo >>deps/a/f",
			} {
				if testing.Short() && budget == 0 && script == "mv new moved" {
					break
				}
				sh(script)
				select {
				case <-reports:
				case <-time.After(time.Minute):
					t.Fatalf("no report after: %s", script)
				}
				for len(reports) > 0 {
					<-reports
				}
			}
			sh("rm -rf ../api")
			if err := <-ended; !errors.Is(err, ErrGone) {
				t.Errorf("got %v for a checkout that was removed", err)
			}
		})
	}
}

func TestWhatGitIgnoresCostsNothing(t *testing.T) {
	t.Parallel()
	c, sh := checkout(t)
	w := c.newWatcher(math.MaxInt)
	defer w.folders.close()
	w.addTrees(t.Context(), []string{c.Top})
	for folder, want := range map[string]bool{"src/deep": true, "out/kept": true, "deps": false, "deps/a": false, ".git/objects": false} {
		if _, got := w.folders.costs[filepath.Join(c.Top, folder)]; got != want {
			t.Errorf("%s: watched is %v", folder, got)
		}
	}
	sh("touch server.log; mkdir out/more")
	log := c.Top + "/server.log"
	w.touched[log], w.touched[c.Top+"/out/more"] = true, true
	if w.digest(t.Context()) {
		t.Error("ignored files were reported")
	}
	for _, path := range []string{log, c.Top + "/.git/dl-scratch.1"} {
		if w.mayMatter(path, false) {
			t.Errorf("a write to %s would start git", path)
		}
	}
}
