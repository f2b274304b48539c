package testscripts

// How TestHereAtRandom runs a command, and kills it or cuts its link halfway.

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"aid/testscripts/internal/procs"
)

// cutPlan says how to stop a command: after a call of git or mv with this word, once skip such calls have passed.
type cutPlan struct {
	how, word string
	skip      int
}

var noCut cutPlan

func (c cutPlan) String() string {
	if c == noCut {
		return "no cut"
	}
	return fmt.Sprintf("%s after %s number %d", c.how, c.word, c.skip+1)
}

const (
	killDL  = "kill dl"
	killJob = "kill the job"
	cutLink = "cut the link"
)

// anyCut returns noCut a third of the time. Many commands end before the call that a cut waits for.
func (w *twoSides) anyCut() cutPlan {
	plan := cutPlan{
		how:  pick(w.random, killDL, killJob, killJob, cutLink),
		word: pick(w.random, "write-tree", "pack-objects", "unpack-objects", "read-tree", "checkout-index", "update-ref", "update-ref", "merge-tree", "mv", "mv", "mv"),
		skip: pick(w.random, 0, 0, 1, 2, 3),
	}
	return pick(w.random, noCut, plan, plan)
}

// setTrap puts pause.sh before git and mv on both sides. It returns the folder of that script's
// files, and a function that takes it away. These are links, since a program that this process
// had just written could still be open in a child of another test, and so fail to start.
func (w *twoSides) setTrap(plan cutPlan) (dir string, remove func()) {
	pause, err := filepath.Abs("testdata/here/pause.sh")
	dir = w.s.Short + "/cut"
	check(w.t, errors.Join(err, os.Mkdir(dir, 0o700), os.WriteFile(dir+"/trap", []byte(plan.word+"\n"), 0o600)))
	for i := range plan.skip {
		check(w.t, os.Mkdir(fmt.Sprint(dir, "/skip.", i), 0o700))
	}
	links := map[string]string{dir + "/system": w.s.Dir + "/system"}
	for _, bin := range []string{w.s.Work + "/bin", w.s.Remote + "/.local/bin"} {
		links[bin+"/git"], links[bin+"/mv"], links[bin+"/cut.d"] = pause, pause, dir
	}
	for link, target := range links {
		check(w.t, os.Symlink(target, link))
	}
	return dir, func() {
		for link := range links {
			check(w.t, os.Remove(link))
		}
		check(w.t, os.RemoveAll(dir))
	}
}

// runAndCut runs a line in the checkout until nothing of it is left. It returns the line's
// status, its stderr, and the plan if it came to be carried out.
func (w *twoSides) runAndCut(line string, plan cutPlan) (status int, said string, done cutPlan) {
	var trap string
	if plan != noCut {
		var remove func()
		trap, remove = w.setTrap(plan)
		defer remove()
	}
	if !strings.Contains(line, "&&") {
		line = "exec " + line
	}
	var stderr sharedText
	cmd := w.s.Command("sh", "-c", line)
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = w.top(w.here), &stderr, &syscall.SysProcAttr{Setpgid: true}
	check(w.t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	limit := time.After(timeLimit)
	for running := true; running || w.jobsRun(); {
		select {
		case <-ended:
			running = false
		case <-limit:
			w.t.Fatalf("%s still runs after %v: %q", line, timeLimit, w.s.Processes())
		case <-time.After(20 * time.Millisecond):
		}
		if said := stderr.String(); running && strings.HasSuffix(line, syncLine) && (strings.Contains(said, "in sync with") || strings.Contains(said, "paused")) {
			_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
		}
		if hit, err := os.ReadFile(trap + "/hit"); plan != noCut && err == nil {
			group, err := strconv.Atoi(strings.TrimSpace(string(hit)))
			check(w.t, err)
			switch done = plan; plan.how {
			case killDL:
				_ = cmd.Process.Kill() // it may have ended, and left its job to finish
			case killJob:
				_ = syscall.Kill(-group, syscall.SIGKILL) // dl may have ended it
			case cutLink:
				w.s.Link.Reset()
			}
			check(w.t, os.Remove(trap+"/hit"))
		}
	}
	return procs.Status(cmd.ProcessState), stderr.String(), done
}

// sharedText is a strings.Builder that can be read while it is written.
type sharedText struct {
	mu   sync.Mutex
	text strings.Builder
}

func (s *sharedText) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(data)
}

func (s *sharedText) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

// jobsRun reports whether a job of dl's, or a program that one has started, runs on either side.
func (w *twoSides) jobsRun() bool {
	return slices.ContainsFunc(w.s.Processes(), func(p procs.Process) bool {
		dir := p.Dir()
		inCheckout := strings.HasPrefix(dir, w.top(w.here)) || strings.Contains(dir, "/copies.v1/")
		return slices.Contains(p.Argv(), "dl-git") || inCheckout && !slices.Contains(p.Argv(), "--internal-keeper")
	})
}
