package session

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"aid/launch/internal/localhost"
)

func tab(m localhost.Machine, address string) string { return strings.Join(LastSeen(m, address), " ") }

func TestAListingServesTabAndTheNextGuess(t *testing.T) {
	a, host := newAccount(t, listing(working("b"), ended("a"), lost("c"), damaged("d")), listing(working("b"), ended("a")), listing(idle("e")))
	m := a.opts.Machine
	_, _ = a.List(t.Context(), nil)
	wantEqual(t, "Tab", tab(m, "box"), "a b c d")
	wantEqual(t, "Tab at another address", tab(m, "other"), "")
	wantEqual(t, "the guess by another spelling", Names(host.open(m, "me@box").seen.running()), "b")

	_ = a.End(t.Context(), "b")
	wantEqual(t, "Tab after an end", tab(m, "box"), "a c d")
	_, _ = a.List(t.Context(), nil)
	wantEqual(t, "Tab after another listing", tab(m, "box"), "e")

	_, _ = Open(Options{Machine: m, UI: host, Route: Route{Address: "box"}}).List(t.Context(), nil)
	wantEqual(t, "Tab once the workspace is stopped", tab(m, "box"), "")
}

func TestLaunchesAtOnceKeepEachOthersSessions(t *testing.T) {
	m, host := testMachine(t), &fakeHost{t: t}
	host.open(m, "box").seen.add(working("gone"))
	var launches sync.WaitGroup
	var caches []*seenCache
	for range 4 {
		cache := &host.open(m, "box").seen
		cache.load()
		caches = append(caches, cache)
	}
	for i, cache := range caches {
		launches.Go(func() { cache.replace([]Session{working(fmt.Sprint("s", i))}) })
	}
	launches.Wait()
	wantEqual(t, "Tab", tab(m, "box"), "s0 s1 s2 s3")
}

func TestTheFilesOfTheFirstReleaseAreRead(t *testing.T) {
	a, _ := newAccount(t, listing(working("new")))
	m := a.opts.Machine
	for name, text := range map[string]string{
		"holders.v1/2228dab4b369fbbadd578f6b42c0751c.sessions":   `{"format":2,"holder":"dl","id":"x","name":"job","dir":"/"}` + "\n" + `{"format":2,"id`,
		"session-names.v1/26f8567f2569182294c3fa5b9f9cb227/job":  "",
		"session-names.v1/26f8567f2569182294c3fa5b9f9cb227/done": "",
	} {
		path := m.StatePath(name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	wantEqual(t, "Tab", tab(m, "box"), "done job")
	wantEqual(t, "the guess", Names(a.seen.running()), "job")
	_, _ = a.List(t.Context(), nil)
	wantEqual(t, "Tab after a listing", tab(m, "box"), "new")
}

func TestTabOffersNoNameThatCouldDriveATerminal(t *testing.T) {
	a, _ := newAccount(t, listing(damaged("a\x1b[2J"), working("b")))
	_, _ = a.List(t.Context(), nil)
	wantEqual(t, "Tab", tab(a.opts.Machine, "box"), "b")
}
