package testscripts

// The commands of dl that TestHereAtRandom runs, and what its user does with their advice.

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

type dlVerb int

const (
	sendVerb dlVerb = iota
	pullVerb
	undoVerb
	diffVerb
	removeVerb
	pruneVerb
	syncVerb
)

// commandRun is one run of a command.
type commandRun struct {
	verb dlVerb
	// cut is noCut if the command ended before the cut that was planned.
	cut           cutPlan
	status        int
	said          string
	before, after disks
	// mayDrop has the versions that the command need not keep.
	mayDrop stringSet
}

// delivered reports whether a send has made the copy follow the checkout.
func (r commandRun) delivered() bool {
	return r.verb == sendVerb && r.cut == noCut && r.status == 0 && !strings.Contains(r.said, "stays as it is") && !strings.Contains(r.said, "no new commit or edit")
}

// merged reports whether a send has left the copy with work of its own too.
func (r commandRun) merged() bool { return strings.Contains(r.said, "with the work") }

// command runs a line and checks it against the rules. If a cut leaves a change half made,
// it pulls, as a user would before working on, and returns that run.
func (w *twoSides) command(verb dlVerb, line string, cut cutPlan) commandRun {
	first := w.runOnce(verb, line, cut)
	last := first
	if w.halfLanded() {
		if last = w.runOnce(pullVerb, "dl pull box", noCut); w.halfLanded() {
			w.t.Fatal("the pull has not cleared up after the cut")
		}
	} else {
		w.checkEffect(first)
	}
	before, after := first.before, last.after
	if verb != undoVerb { // which is asked to bring the old state back
		w.checkHistory(w.here, before.here.commits, after.here.commits)
		w.checkLines(w.here, before.here, after.here, nil)
	}
	if w.there.hasRepository() && before.there.commits != nil {
		w.checkHistory(w.there, before.there.commits, after.there.commits)
		// The copy follows my checkout, also when I have put something away.
		w.checkLines(w.there, before.there, after.there, w.here.stashed)
	} else {
		// What only the copy had is now in a ref or a saved folder.
		maps.Copy(w.local, linesIn(before.there.checkout).without(linesIn(after.here.checkout)))
		w.rewritten = w.rewritten.without(after.here.commits)
	}
	w.canFollow = last.delivered() && !last.merged() || w.canFollow && verb != undoVerb && verb != syncVerb && first.cut == noCut
	return last
}

// runOnce runs a line, and checks the rules that hold even in the middle of a change.
func (w *twoSides) runOnce(verb dlVerb, line string, cut cutPlan) commandRun {
	r := commandRun{verb: verb, before: w.readDisks()}
	if verb == removeVerb || verb == pruneVerb {
		r.mayDrop = w.droppable(r.before)
	}
	r.status, r.said, r.cut = w.runAndCut(line, cut)
	w.t.Logf("%s (%v): %d\n%s", line, r.cut, r.status, r.said)
	if copies, _ := filepath.Glob(filepath.Join(w.there.home, ".local/share/dl/copies.v1/*/api", w.submodule, ".git")); len(copies) == 1 {
		w.there.dir = filepath.Dir(copies[0])
	}
	r.after = w.readDisks()
	w.checkVersions(r)
	w.checkSecrets(r)
	return r
}

// halfLanded reports whether a command was killed while it changed files or held the index.
func (w *twoSides) halfLanded() bool {
	return slices.ContainsFunc([]*side{w.here, w.there}, func(at *side) bool {
		return pathExists(at.dir+"/.git/dl.v1/landing.lock") || pathExists(at.dir+"/.git/dl.v1/landing")
	})
}

func (w *twoSides) send(cut cutPlan) commandRun {
	return w.command(sendVerb, "dl box --here "+strings.Join(w.sendFlags, " ")+" -- true", cut)
}

func (w *twoSides) push(cut cutPlan) commandRun {
	return w.command(sendVerb, "dl push box "+strings.Join(w.sendFlags, " "), cut)
}

// syncLine runs until it says that both sides are current, or that it has paused.
const syncLine = "dl sync box"

func (w *twoSides) pull(cut cutPlan) commandRun {
	return w.command(pullVerb, "dl pull box"+pick(w.random, "", "", " --rebase", " --apply"), cut)
}

// makeCopy sends until there is a copy, the first time perhaps with a cut.
func (w *twoSides) makeCopy() {
	for _, cut := range []cutPlan{w.anyCut(), noCut} {
		if !w.there.hasRepository() {
			w.send(cut)
		}
	}
	if !w.there.hasRepository() {
		w.t.Fatal("no copy was made")
	}
}

func (w *twoSides) removeAndRemake(cut cutPlan) {
	if w.random.IntN(2) == 0 {
		w.command(removeVerb, "dl rm box --here", cut)
	} else {
		w.command(diffVerb, "dl ls box", noCut)
		w.command(pruneVerb, "dl prune box >&2", cut)
	}
	w.makeCopy()
}

// pullAndUndo pulls, and runs the line that undoes it, sometimes after more work. Without
// that work, every byte must be as it was.
func (w *twoSides) pullAndUndo(cut cutPlan) {
	pulled, worksOn := w.pull(noCut), w.random.IntN(3) == 0
	line := lineAfter("to undo that: ", pulled.said)
	if line == "" {
		return
	}
	if worksOn {
		w.work(w.here)
	}
	undone := w.command(undoVerb, line, cut)
	if undone.verb != undoVerb {
		return
	}
	brought := linesIn(pulled.after.here.checkout).without(linesIn(pulled.before.here.checkout))
	w.checkLines(w.here, undone.before.here, undone.after.here, brought)
	// A file outside a sparse checkout may now be on the disk, as it is in the index.
	was, is := pulled.before.here, undone.after.here
	if !worksOn && undone.cut == noCut && (!maps.Equal(was.checkout, is.checkout) || !was.samePosition(is)) {
		w.t.Fatalf("the pull is not undone:\n%s", was.changesTo(is))
	}
}

func lineAfter(words, said string) string {
	_, rest, _ := strings.Cut(said, words)
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

var fileInTheWay = regexp.MustCompile(`would overwrite ([^\s,]+)`)

// takeAdvice does what a refusal asks for. It moves a file out of the way, or merges by hand
// and keeps both sides of each conflict. It reports whether it merged.
func (w *twoSides) takeAdvice(r commandRun) (merged bool) {
	if found := fileInTheWay.FindStringSubmatch(r.said); found != nil {
		w.do(map[dlVerb]*side{pullVerb: w.here, sendVerb: w.there}[r.verb], `rm -r "./$1"`, found[1])
		return false
	}
	line := lineAfter("to merge by hand: ", r.said)
	if line == "" {
		return false
	}
	w.t.Log(w.sh(w.here, `(cd "$2" && eval "$1") 2>&1 || :; id=merged; `+commitAll, line, w.top(w.here)))
	w.checkHistory(w.here, r.after.here.commits, w.commits(w.here))
	// That line keeps this side's own history, which the copy then follows, whatever it had rewritten.
	w.rewritten = w.rewritten.without(w.commits(w.here))
	return true
}
