package conversation

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"aid/agents"
	"aid/launch/internal/remote"
)

// costs is a line that claude adds as it ends.
const costs = `{"type":"cost-state"}` + "\n"

// open records, as claude does, that a process has a conversation open.
func (s side) open(pid int, id string) {
	s.add(fmt.Sprintf("%s/.claude/sessions/%d.json", s.home, pid), fmt.Sprintf(`{"pid":%d,"sessionId":%q}`, pid, id), 0)
}

// handedOver returns a pair that both have the named conversation, of one turn.
func handedOver(t *testing.T) (p Pair, mine, theirs side, name string) {
	p, mine, theirs = newPair(t)
	name = firstID + ".jsonl"
	mine.add(mine.project(name), turn("one"), time.Hour)
	send(t, p, "claude", Sent)
	return p, mine, theirs, name
}

func TestOpenHereIsNotAddedTo(t *testing.T) {
	p, mine, theirs, name := handedOver(t)
	mine.open(os.Getpid(), firstID)
	for _, text := range []string{"two", "three"} {
		theirs.add(theirs.project(name), turn(text), 0)
		got := fetch(t, p)
		equal(t, got.Open, true)
		equal(t, read(mine.project(name)), turn("one"))
		equal(t, read(mine.project(got.ID+".jsonl")), read(theirs.project(name)))
	}
	equal(t, len(mine.all(turn("one"))), 2) // the second pull made no third copy
}

func TestOpenThereIsNotAddedTo(t *testing.T) {
	p, mine, theirs, name := handedOver(t)
	theirs.open(os.Getpid(), firstID)
	mine.add(mine.project(name), turn("two"), 0)
	id := send(t, p, "claude", Sent)
	equal(t, read(theirs.project(name)), turn("one"))
	equal(t, read(theirs.project(id+".jsonl")), turn("one")+turn("two"))

	// The agent there ends, which makes its own file the latest.
	theirs.add(theirs.project(name), costs, -time.Minute)
	equal(t, send(t, p, "claude", AlreadyThere), id)
}

func TestKilledAgentHasNothingOpen(t *testing.T) {
	p, mine, theirs, name := handedOver(t)
	ended := exec.Command("true")
	must(t, ended.Run())
	mine.open(ended.Process.Pid, firstID)
	theirs.open(ended.Process.Pid, firstID)
	mine.add(mine.project(name), turn("two"), 0)
	equal(t, send(t, p, "claude", Sent), firstID)
	theirs.add(theirs.project(name), turn("three"), 0)
	equal(t, fetch(t, p).ID, firstID)
}

// An agent that only ends has not gone on, so its side never wins over one with more turns.
func TestEndingIsNotGoingOn(t *testing.T) {
	t.Run("there", func(t *testing.T) {
		p, mine, theirs, name := handedOver(t)
		mine.add(mine.project(name), turn("two"), time.Minute)
		theirs.add(theirs.project(name), costs, 0)
		equal(t, fetch(t, p).ID, "")
		id := send(t, p, "claude", Sent)
		equal(t, read(theirs.project(id+".jsonl")), turn("one")+turn("two"))
		equal(t, read(theirs.project(name)), turn("one")+costs)
	})
	t.Run("here", func(t *testing.T) {
		p, mine, theirs, name := handedOver(t)
		theirs.add(theirs.project(name), turn("two"), time.Minute)
		mine.add(mine.project(name), costs, 0)
		equal(t, send(t, p, "claude", AlreadyThere), firstID)
		got := fetch(t, p)
		equal(t, got.Parted, false)
		equal(t, read(mine.project(got.ID+".jsonl")), turn("one")+turn("two"))
	})
}

func TestPullKilledAsItWrote(t *testing.T) {
	p, mine, theirs := newPair(t)
	text := rolloutText(firstID, theirs.dir, nil)
	theirs.add(theirs.rollout(firstID), text, 0)
	mine.add(mine.rollout(firstID), text[:len(text)-9], 0)
	must(t, fetch(t, p).Err)
	equal(t, read(mine.rollout(firstID)), text)
}

func TestInterruptLeavesNothingArchived(t *testing.T) {
	p, mine, _ := newPair(t)
	codex := filepath.Join(mine.home, "codex")
	must(t, os.WriteFile(codex, []byte("#!/bin/sh\necho $1 >>calls\n"), 0o700))
	row, _ := agents.Builtin().Find("codex")
	row.Command = []string{codex}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	must(t, p.register(ctx, row, firstID))
	equal(t, read(filepath.Join(mine.home, "calls")), "archive\nunarchive\n")
}

func TestSubdirectories(t *testing.T) {
	p, mine, theirs := newPair(t)
	const sub = `web/a "b" \n\`
	must(t, os.MkdirAll(filepath.Join(mine.dir, sub), 0o700))
	must(t, os.Symlink(mine.home, filepath.Join(mine.dir, "out")))
	for i, name := range []string{sub, "out", "only-there", "../sibling"} {
		at := side{t, theirs.home, filepath.Join(theirs.dir, name)}
		must(t, os.MkdirAll(at.dir, 0o700))
		id := fmt.Sprint(i) + firstID[1:]
		at.add(at.project(id+".jsonl"), turn("before")+`{"type":"user",`+cwdField(at.dir)+"}\n", 0)
		at.add(at.rollout(id), rolloutText(id, at.dir, nil), 0)
	}
	results := p.Fetch(t.Context(), agents.Builtin())
	equal(t, len(results), 2)
	here := side{t, mine.home, filepath.Join(mine.dir, sub)}
	for _, got := range results {
		must(t, got.Err)
		equal(t, got.Dir, here.dir)
	}
	equal(t, strings.Join(mine.all("before"), " "), here.project(results[0].ID+".jsonl"))
	equal(t, headerOf(fileOf("", read(mine.rollout(results[1].ID)))).Cwd, here.dir)
}

// TestCutSend ends the script's input early, as a cut link or a killed dl does.
func TestCutSend(t *testing.T) {
	p, _, theirs, name := handedOver(t)
	row, _ := agents.Builtin().Find("claude")
	old, grown := turn("one"), turn("one")+turn("two")
	input, _ := io.ReadAll(encode([]put{{fileOf(name, grown), listed{name: name, size: len(old), sum: fileOf(name, old).data.sum()}, len(old)}}))
	for cut := len(input) % 9; cut <= len(input); cut += 9 {
		equal(t, read(theirs.project(name)), old)
		_ = p.withStore(row, func(s store) error {
			return p.talk(t.Context(), s, query{}, func(d *remote.Stream, _ listing) error {
				d.Finish(bytes.NewReader(input[:cut]))
				_, err := io.Copy(io.Discard, d)
				return err
			})
		})
		left, _ := os.ReadDir(theirs.project(""))
		equal(t, len(left), 1)
	}
	equal(t, read(theirs.project(name)), grown)
}

func TestSendsAtOnce(t *testing.T) {
	p, mine, theirs := newPair(t)
	row, _ := agents.Builtin().Find("codex")
	text := rolloutText(firstID, mine.dir, nil)
	mine.add(mine.rollout(firstID), text, time.Hour)
	var all sync.WaitGroup
	for _, branch := range []string{"one", "two", "three"} {
		p := p
		p.There = filepath.Join(theirs.home, branch)
		must(t, os.Mkdir(p.There, 0o700))
		all.Go(func() {
			if got, err := p.Send(t.Context(), row); err != nil || got.Outcome != Sent {
				t.Errorf("%s: got %+v and %v", branch, got, err)
			}
		})
	}
	all.Wait()
	equal(t, read(theirs.rollout(firstID)), text)
	equal(t, len(theirs.all("Continued from")), 3)
}
