package testscripts

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"aid/testscripts/internal/sandbox"
)

const (
	// seedsPerDeal is how many seeds have all the kinds of repository between them.
	seedsPerDeal = 4
	// roundsPerSeed is how many times a seed works, and then runs a command drawn at random.
	roundsPerSeed = 8
)

// TestHereAtRandom works at random on both sides of a copy, and runs dl with random cuts. It
// judges each command by the bytes on both disks. DL_TEST_SEEDS sets how many seeds are tried,
// and DL_TEST_DL names another build of dl to try.
func TestHereAtRandom(t *testing.T) {
	t.Parallel()
	need(t, "git")
	usual := seedsPerDeal
	if testing.Short() {
		usual = 1
	}
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("DL_TEST_SEEDS"), strconv.Itoa(usual)))
	check(t, err)
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			w := newTwoSides(t, seed)
			if seed%3 == 2 {
				w.becomeSubmodule()
			}
			steps := w.begin(kindsOf(seed))
			for left := roundsPerSeed; left > 0; left-- {
				// Often only one side works, so that there is something to send or to follow.
				for _, at := range pick(w.random, []*side{w.here}, []*side{w.there}, []*side{w.here, w.there}, nil) {
					for range 1 + w.random.IntN(4) {
						w.work(at)
					}
				}
				now := (len(steps) + left - 1) / left
				for _, step := range steps[:now] {
					step(w)
				}
				steps = steps[now:]
				w.anyCommand()
			}
			w.finish()
		})
	}
}

// kindsOf deals each kind to one of every seedsPerDeal seeds. After the first deal, a seed
// also draws some more.
func kindsOf(seed int) (kinds []repoKind) {
	deal, extra := rand.New(rand.NewPCG(1, uint64(seed/seedsPerDeal))), rand.New(rand.NewPCG(2, uint64(seed)))
	for i, place := range deal.Perm(len(repoKinds)) {
		if place%seedsPerDeal == seed%seedsPerDeal || seed >= seedsPerDeal && extra.IntN(5) == 0 {
			kinds = append(kinds, repoKinds[i])
		}
	}
	return kinds
}

// twoSides is a checkout, its copy, and what the test knows of the work in them.
type twoSides struct {
	t           *testing.T
	s           *sandbox.Sandbox
	random      *rand.Rand
	here, there *side
	// submodule is "" unless the checkout is one. Then it is its path, and dl runs in the superproject.
	submodule string
	// sendFlags go on each send, and lineEnds are what a line may end with.
	sendFlags, lineEnds []string
	// written numbers the lines, so that each is unique.
	written int
	// alive has the lines that neither side has deleted.
	alive stringSet
	// local has those that need not reach the other side, such as ignored ones.
	local stringSet
	// rewritten has the commits that either side has replaced.
	rewritten stringSet
	// canFollow means that all work since the last send was there, and only added to it.
	canFollow bool
}

// side is one machine. Its dir is the checkout, or the copy.
type side struct {
	name, home, dir string
	// stashed has the lines that were put away on this side.
	stashed stringSet
}

// hasRepository is false also for the empty folder of a submodule.
func (s *side) hasRepository() bool { return s.dir != "" && pathExists(s.dir+"/.git") }

type stringSet map[string]bool

func newTwoSides(t *testing.T, seed int) *twoSides {
	// The time limit of newSandbox is for a whole test. A busy machine needs more for
	// so many commands, so here each has a limit of its own.
	s, err := sandbox.New(programs, sandbox.InProcess, t.TempDir())
	check(t, err)
	t.Cleanup(func() {
		if t.Failed() {
			s.Signal(syscall.SIGKILL)
		}
		check(t, s.Close())
	})
	s.Env = append(s.Env, "GIT_CONFIG_NOSYSTEM=1")
	if other := os.Getenv("DL_TEST_DL"); other != "" {
		check(t, os.Symlink(other, s.Work+"/bin/dl"))
	}
	check(t, errors.Join(
		configureGit(s),
		os.WriteFile(s.Remote+"/.bashrc", []byte("export GIT_CONFIG_NOSYSTEM=1\n"), 0o600),
		os.WriteFile(s.Remote+"/.bash_profile", []byte(". ~/.profile; . ~/.bashrc\n"), 0o600),
		os.Mkdir(s.Home+"/api", 0o700),
	))
	return &twoSides{
		t: t, s: s, random: rand.New(rand.NewPCG(16, uint64(seed))), lineEnds: []string{"\n"},
		here:  &side{name: "here", home: s.Home, dir: s.Home + "/api", stashed: stringSet{}},
		there: &side{name: "there", home: s.Remote, stashed: stringSet{}},
		alive: stringSet{}, local: stringSet{}, rewritten: stringSet{},
	}
}

// becomeSubmodule puts the checkout into a superproject. It keeps its own git folder, as its copy does.
func (w *twoSides) becomeSubmodule() {
	w.t.Log("the checkout is a submodule")
	w.sh(w.here, `git init -q -b main; git init -q -b main lib; git -C lib commit -q --allow-empty -m root; git submodule -q add ./lib lib; git commit -qm first`)
	w.submodule = "lib"
	w.here.dir += "/lib"
}

// top is the folder of a side's superproject, or else of its checkout.
func (w *twoSides) top(at *side) string { return strings.TrimSuffix(at.dir, "/"+w.submodule) }

// begin makes a repository of those kinds, and its copy. It returns their steps, shuffled.
func (w *twoSides) begin(kinds []repoKind) (steps []randomStep) {
	w.sh(w.here, "git init -q -b main; git commit -q --allow-empty -m first")
	for _, kind := range kinds {
		w.t.Log("kind:", kind.name)
		if kind.setUp != nil {
			kind.setUp(w)
		}
		steps = append(steps, kind.steps...)
	}
	w.do(w.here, commitAll)
	for range 6 {
		w.work(w.here)
	}
	w.makeCopy()
	w.random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
	return steps
}

// anyCommand runs one of dl's commands, perhaps with a cut.
func (w *twoSides) anyCommand() {
	cut := w.anyCut()
	switch pick(w.random, "send", "push", "push", "sync", "pull", "pull", "pull", "undo", "undo", "diff", "rm") {
	case "push":
		w.push(cut)
	case "sync":
		w.command(syncVerb, syncLine, cut)
	case "send":
		w.send(cut)
	case "pull":
		if pulled := w.pull(cut); w.random.IntN(4) > 0 {
			w.takeAdvice(pulled)
		}
	case "undo":
		w.pullAndUndo(cut)
	case "diff":
		w.command(diffVerb, pick(w.random, "dl diff box --here", "dl diff box --all", "dl pull box --dry-run"), cut)
	case "rm":
		if w.random.IntN(2) == 0 {
			w.pull(noCut)
		}
		w.removeAndRemake(cut)
	}
}

// finish brings both sides together. Each must then have every line that nobody deleted,
// and the copy must be one that dl rm lets go.
func (w *twoSides) finish() {
	w.converge()
	for _, at := range []*side{w.here, w.there} {
		lines := linesIn(w.checkout(at))
		for line := range w.alive {
			if !lines[line] && w.isShared(line) {
				w.t.Errorf("%s is not %s, though nobody deleted it", line, at.name)
			}
		}
	}
	w.sh(w.there, "git stash clear")
	if removal := w.command(removeVerb, "dl rm box --here", noCut); removal.status != 0 {
		w.t.Fatal("the copy cannot be removed, though all of its work is here")
	}
}

// converge pulls and sends, and does as dl advises, until the copy follows the checkout.
func (w *twoSides) converge() {
	for range 6 {
		if pulled := w.pull(noCut); pulled.status != 0 && !w.takeAdvice(pulled) {
			continue
		}
		sent := w.send(noCut)
		if sent.delivered() {
			return
		}
		w.takeAdvice(sent)
	}
	w.t.Fatal("the two sides do not come together")
}

// sh runs a script in a side's checkout, as that side's user, and returns its output.
func (w *twoSides) sh(at *side, script string, args ...string) string {
	w.t.Helper()
	cmd := w.s.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr, cmd.Env = at.dir, &stderr, append(cmd.Env, "HOME="+at.home)
	out, err := cmd.Output()
	if err != nil {
		w.t.Fatalf("%s: %s %q: %v\n%s%s", at.name, script, args, err, out, &stderr)
	}
	return string(out)
}

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }
