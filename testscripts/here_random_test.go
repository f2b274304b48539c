package testscripts

import (
	"cmp"
	"crypto/sha1"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

// TestHereAtRandom works at random on both sides of a copy, and sends and pulls with random
// cuts. No transfer may make a version of a file unreachable, and in the end both sides
// must have every line that nobody deleted. DL_TEST_SEEDS sets how many seeds are tried.
func TestHereAtRandom(t *testing.T) {
	t.Parallel()
	need(t, "git", "/proc")
	seeds, err := strconv.Atoi(cmp.Or(os.Getenv("DL_TEST_SEEDS"), "4"))
	check(t, err)
	for seed := range seeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			w := newTwoSides(t, seed)
			for range 14 {
				// Often only one side works, so that there is something to send or to follow.
				for _, dir := range [][]string{{w.here}, {w.there}, {w.here, w.there}, nil}[w.random.IntN(4)] {
					for range 1 + w.random.IntN(4) {
						w.work(dir)
					}
				}
				if _, said := w.transfer(pick(w.random, "send", "pull"), w.random.IntN(2) == 0); w.random.IntN(4) > 0 {
					w.mergeByHand(said)
				}
			}
			w.converge()
		})
	}
}

// twoSides is a checkout and its copy. Each line that is written to a file is unique.
type twoSides struct {
	t           *testing.T
	s           *sandbox.Sandbox
	random      *rand.Rand
	here, there string
	written     int
	// alive has the lines that neither side has deleted.
	alive []string
}

// pausingGit stands before git on both sides. After the call that the file trap names, it
// writes its process group to the file hit, and waits until that has been removed.
const pausingGit = `#!/bin/sh
%[1]s "$@"
status=$?
if { read -r name <%[2]s/trap; } 2>/dev/null && case " $* " in (*" $name "*) ;; (*) false ;; esac; then
	if ! rmdir %[2]s/skip 2>/dev/null && mv %[2]s/trap %[2]s/sprung 2>/dev/null; then
		cut -d ' ' -f 5 /proc/$$/stat >%[2]s/hit.new && mv %[2]s/hit.new %[2]s/hit
		while [ -e %[2]s/hit ]; do sleep 0.01; done
	fi
fi
exit $status
`

func newTwoSides(t *testing.T, seed int) *twoSides {
	s := newSandbox(t, sandbox.InProcess)
	w := &twoSides{t: t, s: s, random: rand.New(rand.NewPCG(16, uint64(seed))), here: s.Work + "/api"}
	git, err := exec.LookPath("git")
	check(t, err)
	for _, bin := range []string{s.Work + "/bin", s.Remote + "/.local/bin"} {
		check(t, os.WriteFile(bin+"/git", fmt.Appendf(nil, pausingGit, git, s.Short), 0o700))
	}
	check(t, os.WriteFile(s.Work+"/bin/state", stateScript, 0o700))
	check(t, os.WriteFile(s.Home+"/.gitconfig", []byte("[user]\nname = dev\nemail = dev@example.com\n"), 0o600))
	w.sh(s.Work, "git init -q -b main api && cd api && git commit -q --allow-empty -m first")
	for range 6 {
		w.work(w.here)
	}
	w.there = strings.TrimSpace(w.sh(w.here, "dl box --here -- pwd"))
	return w
}

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func (w *twoSides) sh(dir, script string, args ...string) string {
	w.t.Helper()
	cmd := w.s.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		w.t.Fatalf("in %s: %s %q: %v\n%s%s", dir, script, args, err, out, &stderr)
	}
	return string(out)
}

var (
	oddNames   = []string{"a", "b", "c d", "-rf", "é漢", "new\nline", `q"'\`, "*", ":(top)", "tab\t", "\xff", "$(x)"}
	uniqueLine = regexp.MustCompile(`line-\d+-`)
)

// work makes one change in a checkout.
func (w *twoSides) work(dir string) {
	name := func() string { return "./" + pick(w.random, "", "", "a/", "é漢/") + pick(w.random, oddNames...) }
	old := pick(w.random, append(filesIn(w.t, dir), name())...)
	w.written++
	line := fmt.Sprintf("line-%d-", w.written)
	// makeRoom does so for a file, even where a folder is or where its folder is a file.
	const makeRoom = `rm -rf "$2" 2>/dev/null || :; test -d "${2%/*}" && ! test -h "${2%/*}" || { rm -f "${2%/*}"; mkdir "${2%/*}"; }; `
	const ifFile = `test -f "$1" && ! test -h "$1" || exit 0; `
	script := pick(w.random,
		makeRoom+`echo $3 >"$2"`, makeRoom+`echo $3 >"$2"`,
		ifFile+`echo $3 >>"$1"`, ifFile+`{ echo $3; cat "$1"; } >../edit; cat ../edit >"$1"; rm ../edit`,
		ifFile+`mv "$1" ../moved; `+makeRoom+`mv ../moved "$2"`,
		ifFile+`rm "$1"`, ifFile+`chmod +x "$1"`, makeRoom+`ln -s "to-${3#line}" "$2"`,
		ifFile+`git --literal-pathspecs add -- "$1"`,
		`git add --all; git commit -q --allow-empty -m $3`, `git commit -q --allow-empty -m $3`,
		`git commit -q --allow-empty --amend -m $3`,
	)
	to := name()
	w.t.Logf("%s: %s %q %q %s", filepath.Base(filepath.Dir(dir)), strings.NewReplacer(makeRoom, "", ifFile, "").Replace(script), old, to, line)
	before := linesIn(w.t, dir)
	w.sh(dir, script, old, to, line)
	after := linesIn(w.t, dir)
	w.alive = slices.DeleteFunc(w.alive, func(l string) bool { return slices.Contains(before, l) && !slices.Contains(after, l) })
	if slices.Contains(after, line) {
		w.alive = append(w.alive, line)
	}
}

// filesIn lists the files and links of a checkout, each starting with "./".
func filesIn(t *testing.T, dir string) (files []string) {
	check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".git" {
			return fs.SkipDir
		} else if err == nil && !entry.IsDir() {
			files = append(files, "."+strings.TrimPrefix(path, dir))
		}
		return err
	}))
	return files
}

// textsIn returns the text of each file and link of a checkout.
func textsIn(t *testing.T, dir string) (texts []string) {
	for _, file := range filesIn(t, dir) {
		text, err := os.Readlink(filepath.Join(dir, file))
		if err != nil {
			data, err := os.ReadFile(filepath.Join(dir, file))
			check(t, err)
			text = string(data)
		}
		texts = append(texts, text)
	}
	return texts
}

func linesIn(t *testing.T, dir string) []string {
	return uniqueLine.FindAllString(strings.Join(textsIn(t, dir), "\n"), -1)
}

// versions returns the ids of all texts that either side can reach: in its files, its
// index, its refs and their logs.
func (w *twoSides) versions() (ids []string) {
	for _, dir := range []string{w.here, w.there} {
		for _, text := range textsIn(w.t, dir) {
			ids = append(ids, fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(text), text))))
		}
		ids = append(ids, strings.Fields(w.sh(dir, `git rev-list --objects --no-object-names --filter=object:type=blob --filter-provided-objects --all --reflog --indexed-objects`))...)
	}
	return ids
}

// transfer sends or pulls, perhaps with a cut, and checks what must hold after either.
// It returns dl's status and stderr.
func (w *twoSides) transfer(verb string, withCut bool) (int, string) {
	versions, here, there := w.versions(), w.sh(w.here, "state"), w.sh(w.there, "state")
	halfDone := w.halfLanded()
	cmd := w.s.Command("dl", "pull", "box")
	if verb == "send" {
		cmd = w.s.Command("dl", "box", "--here", "--", "true")
	}
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = w.here, &stderr, &syscall.SysProcAttr{Setpgid: true}
	cut := w.run(cmd, withCut)
	status := procs.Status(cmd.ProcessState)
	w.t.Logf("%s %s: %d\n%s", verb, cut, status, &stderr)

	reachable := w.versions()
	for _, id := range versions {
		if !slices.Contains(reachable, id) {
			w.t.Fatalf("the version %s is lost", id)
		}
	}
	hereNow, thereNow := w.sh(w.here, "state"), w.sh(w.there, "state")
	switch {
	case verb == "send" && hereNow != here:
		w.t.Fatalf("sending changed this side from\n%s\nto\n%s", here, hereNow)
	case halfDone || cut != "":
	case verb == "pull" && thereNow != there:
		w.t.Fatalf("pulling changed that side from\n%s\nto\n%s", there, thereNow)
	case status != 0 && (hereNow != here || thereNow != there):
		w.t.Fatal("a refusal changed something")
	case status != 0 && !regexp.MustCompile(`both sides (are ahead|have changed)`).MatchString(stderr.String()):
		w.t.Fatal("that is no reason to fail")
	case status == 0 && verb == "send" && !strings.Contains(stderr.String(), "is ahead") && thereNow != here:
		w.t.Fatalf("that side is\n%s\nand not\n%s", thereNow, here)
	}
	// A user who sees half of a change runs the transfer again before working on.
	if w.halfLanded() {
		return w.transfer("pull", false)
	}
	return status, stderr.String()
}

// halfLanded reports whether a transfer was killed while it changed files or held the index.
func (w *twoSides) halfLanded() bool {
	return slices.ContainsFunc([]string{w.here, w.there}, func(dir string) bool {
		_, err := os.Lstat(dir + "/.git/dl.v1/landing.lock")
		return err == nil
	})
}

// run runs dl until nothing of it is left. With withCut, it stops something after a random
// call of git, and says what.
func (w *twoSides) run(cmd *exec.Cmd, withCut bool) (cut string) {
	after := pick(w.random, "write-tree", "pack-objects", "unpack-objects", "read-tree", "read-tree", "read-tree", "update-ref", "update-ref", "merge-tree")
	kind, second := pick(w.random, "kill dl", "kill git", "kill git", "cut the link"), w.random.IntN(3) == 0
	if withCut {
		check(w.t, os.WriteFile(w.s.Short+"/trap", []byte(after+"\n"), 0o600))
		if second {
			check(w.t, os.MkdirAll(w.s.Short+"/skip", 0o700))
		}
	}
	check(w.t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for running := true; running || w.jobsRun(); {
		select {
		case <-ended:
			running = false
		case <-time.After(10 * time.Millisecond):
		}
		hit, err := os.ReadFile(w.s.Short + "/hit")
		if err != nil {
			continue
		}
		group, err := strconv.Atoi(strings.TrimSpace(string(hit)))
		check(w.t, err)
		switch cut = kind + " after " + after; kind {
		case "kill dl":
			_ = cmd.Process.Kill() // it may have ended, and left its job to finish
		case "kill git":
			check(w.t, syscall.Kill(-group, syscall.SIGKILL))
		default:
			w.s.Link.Reset()
		}
		check(w.t, os.Remove(w.s.Short+"/hit"))
	}
	check(w.t, errors.Join(os.RemoveAll(w.s.Short+"/trap"), os.RemoveAll(w.s.Short+"/skip")))
	return cut
}

func (w *twoSides) jobsRun() bool {
	return slices.ContainsFunc(w.s.Processes(), func(p procs.Process) bool { return p.Name == "git" || slices.Contains(p.Argv(), "dl-git") })
}

// mergeByHand runs the line for that, if dl has said one, and keeps both sides of each conflict.
func (w *twoSides) mergeByHand(said string) {
	if _, line, found := strings.Cut(strings.TrimSpace(said), "to merge by hand: "); found {
		w.t.Log(w.sh(w.here, `eval "$1" 2>&1 || :; git add --all; git commit -q --allow-empty -m merged`, line))
	}
}

// converge pulls and sends. Both sides must then be the same.
func (w *twoSides) converge() {
	_, said := w.transfer("pull", false)
	w.mergeByHand(said)
	if status, said := w.transfer("send", false); status != 0 || strings.Contains(said, "ahead") {
		w.t.Fatal("the last send was refused")
	}
	lines := linesIn(w.t, w.there)
	for _, line := range w.alive {
		if !slices.Contains(lines, line) {
			w.t.Errorf("%s is gone, though nobody deleted it", line)
		}
	}
}
