package testscripts

// The ordinary work of TestHereAtRandom, and its record of which lines and commits are left.

import (
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

var (
	plainFolders = []string{"", "", "a/", "é漢/"}
	plainNames   = []string{"a", "b", "c d", "-rf", "é漢", "new\nline", `q"'\`, "*", ":(top)", "tab\t", oddBytes(), "$(x)"}
	uniqueLine   = regexp.MustCompile(`line-\d+-`)
)

// oddBytes is a name that is not UTF-8, where the disk takes one. That of a Mac does not.
func oddBytes() string {
	if runtime.GOOS == "darwin" {
		return "\x7f"
	}
	return "\xff"
}

// isPlain tells the files of ordinary work from those that a kind of repository adds.
func isPlain(path string) bool {
	return slices.ContainsFunc(plainFolders, func(folder string) bool {
		name, inside := strings.CutPrefix(path, folder)
		return inside && slices.Contains(plainNames, name)
	})
}

// Pieces of the scripts for do.
const (
	// addAll leaves out what no careful user would add, since dl may send what git tracks.
	// In cone mode, git would overlook the filters of a folder outside the cone.
	addAll    = `git -c core.sparseCheckoutCone=false add --all --sparse -- . ':!*.log' ':!*.env' ':!*_key' ':!*.private'; `
	commitAll = addAll + `git commit -q --allow-empty -m $id; `
	// makeRoom does so for the file $2, even where a folder is or where its folder is a file.
	makeRoom = `rm -rf "$2" 2>/dev/null || :; test -d "${2%/*}" && ! test -h "${2%/*}" || { rm -f "${2%/*}"; mkdir "${2%/*}"; }; `
	ifFile   = `test -f "$1" && ! test -h "$1" || exit 0; `
)

// work makes one ordinary change in a checkout.
func (w *twoSides) work(at *side) {
	name := func() string { return pick(w.random, plainFolders...) + pick(w.random, plainNames...) }
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(w.filesUnder(at.dir))), func(path string) bool { return !isPlain(path) })
	old := pick(w.random, append(files, name())...)
	w.do(at, pick(w.random,
		makeRoom+`line >"$2"`, makeRoom+`line >"$2"`, makeRoom+`line >"$2"`,
		ifFile+`line >>"$1"`, ifFile+`{ line; cat "$1"; } >~/edit; cat ~/edit >"$1"; rm ~/edit`,
		ifFile+`mv "$1" ~/moved; `+makeRoom+`mv ~/moved "$2"`,
		ifFile+`rm "$1"`, ifFile+`chmod +x "$1"`, makeRoom+`ln -s "to-$id" "$2"`,
		ifFile+`git --literal-pathspecs add --sparse -- "$1"`,
		commitAll, `git commit -q --allow-empty -m $id`,
	), "./"+old, "./"+name())
}

// do runs a script as a side's user, and records the lines that it writes and deletes.
func (w *twoSides) do(at *side, script string, args ...string) {
	w.t.Helper()
	for line := range w.edit(at, script, args...) {
		delete(w.alive, line)
	}
}

// putAway is do for a script after which the missing lines are in the stash.
func (w *twoSides) putAway(at *side, script string) {
	w.t.Helper()
	maps.Copy(at.stashed, w.edit(at, script))
	w.canFollow = false
}

// rewrite is do for a script that replaces commits.
func (w *twoSides) rewrite(at *side, script string) {
	w.t.Helper()
	before := w.commits(at)
	w.do(at, script)
	maps.Copy(w.rewritten, before.without(w.commits(at)))
	w.canFollow = false
}

// edit returns the lines that the script took out of the checkout. In the script, $id is a
// new number, and the function line prints a new line.
func (w *twoSides) edit(at *side, script string, args ...string) (gone stringSet) {
	w.t.Helper()
	w.written++
	line, end := fmt.Sprintf("line-%d-", w.written), pick(w.random, w.lineEnds...)
	short := strings.NewReplacer(makeRoom, "", ifFile, "", addAll, "git add --all; ").Replace(script)
	w.t.Logf("%s: %s %q %q", at.name, short, args, line+end)

	before := linesIn(w.checkout(at))
	w.sh(at, fmt.Sprintf("id=%d; line() { printf '%s'; }; %s", w.written, line+end, script), args...)
	after := w.checkout(at)
	for path, file := range after {
		if strings.Contains(file.text, line) {
			w.alive[line], w.local[line] = true, !isPlain(path) && !strings.HasPrefix(path, sharedFolder)
		}
	}
	w.canFollow = w.canFollow && at == w.there
	return before.without(linesIn(after))
}

func linesIn(files fileSet) stringSet {
	lines := stringSet{}
	for _, file := range files {
		maps.Copy(lines, setOf(uniqueLine.FindAllString(file.text, -1)))
	}
	return lines
}

func setOf(items []string) stringSet {
	set := stringSet{}
	for _, item := range items {
		set[item] = true
	}
	return set
}

func (s stringSet) without(other stringSet) stringSet {
	rest := maps.Clone(s)
	maps.DeleteFunc(rest, func(item string, _ bool) bool { return other[item] })
	return rest
}
