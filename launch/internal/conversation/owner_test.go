package conversation

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// said is a turn that records its directory, as claude's do.
func said(dir, text string) string {
	return `{"type":"user",` + cwdField(dir) + `,"text":"` + text + "\"}\n"
}

func labelOf(id, dir string) string {
	return `{"type":"relocated","sessionId":"` + id + `","relocatedC` + strings.TrimPrefix(cwdField(dir), `"c`) + "}\n"
}

// twins returns two pairs whose directories share claude's folder on each side.
func twins(t *testing.T) (work, private Pair, mine, theirs side) {
	return twinsNamed(t, "工作", "私人")
}

func twinsNamed(t *testing.T, workName, privateName string) (work, private Pair, mine, theirs side) {
	p, mine, theirs := newPair(t)
	at := func(name string) Pair {
		p := p
		p.Machine.Dir, p.There = filepath.Join(mine.home, name), filepath.Join(theirs.home, name)
		must(t, os.Mkdir(p.Machine.Dir, 0o700))
		must(t, os.Mkdir(p.There, 0o700))
		return p
	}
	work, private = at(workName), at(privateName)
	mine.dir, theirs.dir = work.Machine.Dir, work.There
	return work, private, mine, theirs
}

const first, second = firstID + ".jsonl", secondID + ".jsonl"

func TestOnlyMineIsSent(t *testing.T) {
	for name, others := range map[string]func(work, private string) string{
		"begun there":           func(_, private string) string { return said(private, "secret") },
		"after a cd":            func(work, private string) string { return said(private, "secret") + said(work, "cd") },
		"moved there":           func(work, private string) string { return said(work, "secret") + labelOf(secondID, private) },
		"pulled with no label":  func(_, private string) string { return said("/far", "one") + said(private, "secret") },
		"pulled, not continued": func(_, private string) string { return said("/far", "secret") + labelOf(secondID, private) },
	} {
		t.Run(name, func(t *testing.T) {
			work, private, mine, theirs := twins(t)
			mine.add(mine.project(second), others(mine.dir, private.Machine.Dir), 0)
			send(t, work, "claude", NoneHere)
			mine.add(mine.project(first), said(mine.dir, "one")+said(private.Machine.Dir, "cd"), time.Hour)
			equal(t, send(t, work, "claude", Sent), firstID)
			equal(t, len(theirs.all("secret")), 0)
			equal(t, send(t, private, "claude", Sent), secondID)
			equal(t, send(t, work, "claude", AlreadyThere), firstID)
		})
	}
}

func TestOnlyMineComesBack(t *testing.T) {
	work, private, mine, theirs := twins(t)
	theirs.add(theirs.project(first), said(work.There, "one"), time.Hour)
	theirs.add(theirs.project(secondID+"/tool-results/a"), "secret", 0)
	theirs.add(theirs.project(second), said(private.There, "secret"), 0)
	// A release without labels sent this one.
	theirs.add(theirs.project("8"+first[1:]), said(private.Machine.Dir, "secret"), 0)
	equal(t, fetch(t, work).ID, firstID)
	equal(t, len(mine.all("secret")), 0)
	send(t, private, "claude", NoneHere)
}

func TestPathsThatJSONEscapes(t *testing.T) {
	work, private, mine, theirs := twinsNamed(t, `a"b\n\`, `a"b\n"`)
	// Each starts with a message that quotes the other's field.
	quoting := func(dir string) string {
		return `{"type":"user","text":` + strings.TrimSpace(string(jsonLine(cwdField(dir)))) + "}\n"
	}
	theirs.add(theirs.project(first), quoting(private.There)+said(work.There, "one"), time.Hour)
	theirs.add(theirs.project(second), quoting(work.There)+said(private.There, "secret"), 0)
	theirs.add(theirs.project(secondID+"/tool-results/a"), "secret", 0)
	equal(t, fetch(t, work).ID, firstID)
	equal(t, len(mine.all("secret")), 0)
	equal(t, fetch(t, private).ID, secondID)
}

func TestMineIsFoundBehindAHundredOthers(t *testing.T) {
	work, private, _, theirs := twins(t)
	theirs.add(theirs.project(first), said(work.There, "one"), time.Hour)
	for i := range 100 {
		theirs.add(theirs.project(fmt.Sprintf("%08d", i)+first[8:]), said(private.There, "secret"), 0)
	}
	equal(t, fetch(t, work).ID, firstID)
}

// One id can be in both directories, as after claude --resume ID in the other.
func TestAnothersIsNotAddedTo(t *testing.T) {
	t.Run("here", func(t *testing.T) {
		work, private, mine, theirs := twins(t)
		start := said(private.Machine.Dir, "one")
		mine.add(mine.project(first), start, time.Hour)
		theirs.add(theirs.project(first), start+labelOf(firstID, work.There)+said(work.There, "two"), 0)
		got := fetch(t, work)
		equal(t, got.Parted, false)
		equal(t, read(mine.project(first)), start)
		equal(t, read(mine.project(got.ID+".jsonl")), read(theirs.project(first))+labelOf(got.ID, mine.dir))
		equal(t, send(t, work, "claude", AlreadyThere), firstID)
	})
	t.Run("there", func(t *testing.T) {
		work, private, mine, theirs := twins(t)
		start := said(private.There, "one")
		theirs.add(theirs.project(first), start, 0)
		mine.add(mine.project(first), start+labelOf(firstID, mine.dir)+said(mine.dir, "two"), time.Hour)
		id := send(t, work, "claude", Sent)
		equal(t, read(theirs.project(first)), start)
		equal(t, read(theirs.project(id+".jsonl")), read(mine.project(first))+labelOf(id, work.There))
	})
}

// A label does not part the two sides, so a conversation keeps its id however often it moves.
func TestLabelStaysLast(t *testing.T) {
	p, _, mine, theirs := twins(t)
	for _, text := range []string{"one", "two"} {
		theirs.add(theirs.project(first), said(theirs.dir, text), 0)
		equal(t, fetch(t, p).ID, firstID)
		equal(t, read(mine.project(first)), read(theirs.project(first))+labelOf(firstID, mine.dir))
	}
	equal(t, send(t, p, "claude", AlreadyThere), firstID)
	for _, text := range []string{"three", "four"} {
		mine.add(mine.project(first), said(mine.dir, text), 0)
		equal(t, send(t, p, "claude", Sent), firstID)
		equal(t, read(theirs.project(first)), read(mine.project(first))+labelOf(firstID, theirs.dir))
	}
	equal(t, fetch(t, p).ID, "")
	theirs.add(theirs.project(first), said(theirs.dir, "five"), 0)
	equal(t, fetch(t, p).ID, firstID)
	equal(t, read(mine.project(first)), read(theirs.project(first))+labelOf(firstID, mine.dir))
}
