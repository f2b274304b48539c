package testscripts

// The rules to which TestHereAtRandom holds each of dl's commands.

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// checkVersions fails if a version of a file that could be had before the command no longer can.
func (w *twoSides) checkVersions(r commandRun) {
	for id, place := range r.before.versions {
		if r.after.versions[id] == "" && !r.mayDrop[id] {
			w.t.Fatalf("a version is lost: %s, which was in %s", id, place)
		}
	}
}

// droppable returns the versions that may go with the copy. One kind had been replaced already, and
// only the copy's reflogs and dl's refs there remember it. The others are a carried file as it
// came, and a file that git has checked out with CRLF.
func (w *twoSides) droppable(before disks) stringSet {
	needed := slices.Concat(w.blobs(w.here, "--all", "--reflog"), w.blobs(w.there, "--branches", "--tags", "--glob=refs/stas[h]"))
	ids := setOf(w.blobs(w.there, "--all", "--reflog")).without(setOf(needed))
	for path, file := range before.there.files {
		blob := rawFile{text: strings.ReplaceAll(file.text, "\r\n", "\n")}
		converted := file.text != blob.text && file.text == strings.ReplaceAll(blob.text, "\n", "\r\n") && before.versions[blob.id()] != ""
		ids[file.id()] = converted || path == ".env" && !uniqueLine.MatchString(file.text)
	}
	return ids
}

// checkSecrets fails if a canary is on the host, if a file that stays home has changed, or
// if a carried file is in a branch here.
func (w *twoSides) checkSecrets(r commandRun) {
	for place, text := range w.textsOnHost() {
		if strings.Contains(text, canary) {
			w.t.Fatalf("a canary has reached the host: %q in %s", text, place)
		}
	}
	for path, file := range r.before.here.files {
		staysHome := strings.Contains(file.text, canary) && !strings.HasSuffix(path, ".nb") || strings.Contains(file.text, carried)
		if staysHome && r.after.here.files[path] != file {
			w.t.Fatalf("%s has changed here, from %q to %q", path, file, r.after.here.files[path])
		}
	}
	if w.sendFlags == nil {
		return
	}
	if papers := w.filesUnder(w.here.home + "/papers"); len(papers) != 1 || !strings.HasPrefix(papers[".env"].text, canary) {
		w.t.Fatalf("dl has written through a link: %q", papers)
	}
	objects := w.objects(w.here.dir + "/.git")
	for _, id := range w.blobs(w.here, "--branches") {
		if strings.Contains(objects[id], carried) {
			w.t.Fatalf("a carried file is in a branch here: %q", objects[id])
		}
	}
}

// checkHistory fails if a side's branches have gained a commit that was rewritten.
func (w *twoSides) checkHistory(at *side, before, after stringSet) {
	for id := range after.without(before) {
		if w.rewritten[id] {
			w.t.Fatalf("a rewritten commit has come back %s: %s", at.name, w.git(at.dir+"/.git", "log", "-1", "--oneline", id))
		}
	}
}

// checkLines fails if a side has lost a line that nobody deleted, unless it is one of except.
func (w *twoSides) checkLines(at *side, before, after sideState, except stringSet) {
	for line := range linesIn(before.checkout).without(linesIn(after.checkout)).without(except) {
		if w.alive[line] {
			w.t.Fatalf("a line that nobody deleted is gone %s: %s\n%s", at.name, line, before.changesTo(after))
		}
	}
}

// refusals are the reasons for which each command may fail, if it is not cut.
var refusals = map[dlVerb]*regexp.Regexp{
	sendVerb:   regexp.MustCompile(`merge here, starting with|would overwrite`),
	pullVerb:   regexp.MustCompile(`to merge by hand: |would overwrite|was carried there|turns off the filter`),
	undoVerb:   regexp.MustCompile(`cannot undo that pull`),
	diffVerb:   regexp.MustCompile(`the pull would be refused`),
	pruneVerb:  regexp.MustCompile(`\z.`),
	removeVerb: regexp.MustCompile(`the copy on box has`),
}

// checkEffect fails if a command has changed the wrong side, or has not done what its status says.
func (w *twoSides) checkEffect(r commandRun) {
	before, after := r.before, r.after
	if r.verb == syncVerb { // which may change either side, and is interrupted
		if strings.Contains(r.said, "in sync with") && !strings.Contains(r.said, "paused") {
			w.checkArrived(after.here, after.there)
			w.checkArrived(after.there, after.here)
		}
		return
	}
	refused := r.status != 0 && r.cut == noCut
	if (refused || r.verb != pullVerb && r.verb != undoVerb) && !before.here.equal(after.here) {
		w.t.Fatalf("that should have changed nothing here:\n%s", before.here.changesTo(after.here))
	}
	removes := r.verb == removeVerb || r.verb == pruneVerb && (r.cut != noCut || strings.Contains(r.said, "removed the copy"))
	if (refused || r.verb != sendVerb && !removes) && !before.there.equal(after.there) {
		w.t.Fatalf("that should have changed nothing there:\n%s", before.there.changesTo(after.there))
	}
	switch {
	case refused && !refusals[r.verb].MatchString(r.said):
		w.t.Fatal("that is no reason to fail")
	case refused && w.canFollow && strings.Contains(r.said, "to merge by hand: "):
		w.t.Fatal("a conflict, though only the copy has changed")
	case removes && r.status == 0 && !strings.Contains(r.said, "kept the copy") && pathExists(w.there.dir):
		w.t.Fatal("the copy is still there")
	case r.verb == sendVerb && r.delivered():
		if here, there := after.here.plainPart(), after.there.plainPart(); !r.merged() && !here.equal(there) {
			w.t.Fatalf("the copy differs from the checkout:\n%s", here.changesTo(there))
		}
		w.checkArrived(after.here, after.there)
	case r.verb == sendVerb && r.status == 0 && r.cut == noCut:
		w.checkArrived(after.here, after.there)
	case r.verb == pullVerb && r.status == 0:
		w.checkArrived(after.there, after.here)
	}
}

// checkArrived fails if a line that nobody deleted, ignored or stashed is on the first side only.
func (w *twoSides) checkArrived(from, to sideState) {
	for line := range linesIn(from.checkout).without(linesIn(to.checkout)) {
		if w.isShared(line) {
			w.t.Fatalf("%s has not arrived:\n%s", line, from.changesTo(to))
		}
	}
}

// isShared reports whether both sides should come to have a line.
func (w *twoSides) isShared(line string) bool {
	return w.alive[line] && !w.local[line] && !w.here.stashed[line] && !w.there.stashed[line]
}

// plainPart is what a send must make the same on both sides. git may convert line ends.
func (s sideState) plainPart() sideState {
	s.files = fileSet{}
	for path, file := range s.checkout {
		if isPlain(path) {
			s.files[path] = rawFile{file.mode, strings.ReplaceAll(file.text, "\r", "")}
		}
	}
	return s
}

// changesTo describes how two states differ.
func (s sideState) changesTo(other sideState) string {
	var text strings.Builder
	all := fileSet{}
	maps.Copy(all, s.files)
	maps.Copy(all, other.files)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if s.files[path] != other.files[path] {
			fmt.Fprintf(&text, "%q: %q, then %q\n", path, s.files[path], other.files[path])
		}
	}
	if !s.samePosition(other) {
		fmt.Fprintf(&text, "%d commits, %s%sthen %d commits, %s%s", len(s.commits), s.head, s.index, len(other.commits), other.head, other.index)
	}
	return text.String()
}
