package testscripts

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/terminal"
)

const pasteStart, pasteEnd = "\x1b[200~", "\x1b[201~"

// recorded is a session whose command keeps all of its input, and the pane that shows it.
type recorded struct {
	t    *testing.T
	s    *sandbox.Sandbox
	pane *terminal.Terminal
	// seen is how much of the input has been checked.
	seen int
}

func startRecorded(t *testing.T, holder string) *recorded {
	r := &recorded{t: t, s: newSandbox(t, usualHop)}
	check(t, useHolder(r.s, holder))
	const recorder = `stty raw -echo; exec 3>input; printf '\033[?2004hrecording'; exec cat >&3`
	check(t, r.s.Command("dl", "box", "--detach", "--name", "job", "--", "sh", "-c", recorder).Run())
	t.Cleanup(func() {
		r.s.Link.Up()
		check(t, r.s.Command("dl", "end", "box", "job").Run())
	})
	r.attach()
	return r
}

func (r *recorded) attach() {
	pane, err := terminal.Start(r.s.Command("dl", "attach", "box", "job"))
	check(r.t, err)
	r.t.Cleanup(pane.Close)
	r.pane = pane
	r.expect("recording")
}

func (r *recorded) expect(pattern string) {
	r.t.Helper()
	_, err := r.pane.Expect(pattern)
	check(r.t, err)
}

func (r *recorded) press(keys string) { check(r.t, r.pane.Type(keys)) }

func (r *recorded) goOffline() {
	r.s.Link.Down()
	r.expect("lost the connection")
}

// await returns the input that has not been checked, once there is enough of it.
func (r *recorded) await(enough func(string) bool) (got string) {
	r.t.Helper()
	if !procs.Eventually(func() bool {
		all, _ := os.ReadFile(r.s.Remote + "/input")
		got = string(all[r.seen:])
		return enough(got)
	}) {
		r.t.Fatalf("the command got only %d bytes, which end in %q", len(got), got[max(len(got)-100, 0):])
	}
	return got
}

// got checks the command's next input.
func (r *recorded) got(want string) {
	r.t.Helper()
	if got := r.await(func(got string) bool { return len(got) >= len(want) }); got != want {
		r.t.Fatalf("the command got %d bytes, %.200q, want %d, %.200q", len(got), got, len(want), want)
	}
	r.seen += len(want)
}

func (r *recorded) openPaste() {
	r.t.Helper()
	r.press(pasteStart + "some\rtext")
	r.got(pasteStart + "some\rtext")
}

// TestCutsInsidePastes takes through a real dl, holder and link what the tests of the outbox try with many more seeds.
func TestCutsInsidePastes(t *testing.T) {
	t.Parallel()
	r, random := startRecorded(t, ownHolder), rand.New(rand.NewPCG(27, 1))
	size := 9 << 20
	if testing.Short() {
		size = 1 << 20
	}
	var text strings.Builder
	for text.Len() < size {
		fmt.Fprintf(&text, "%d 漢🙂é\r", text.Len())
	}
	paste := pasteStart + text.String() + pasteEnd
	const cuts = 4
	// The holder closes a paste whose dl is away for 20 s, as it can be on a machine that is busy enough.
	cutAt := time.Now()
	arrived := func(n int) {
		if got := r.await(func(got string) bool { return len(got) >= n || strings.HasSuffix(got, pasteEnd) }); got != paste &&
			strings.HasSuffix(got, pasteEnd) && time.Since(cutAt) >= 20*time.Second {
			t.Skip("the return took too long")
		}
	}
	at := 0
	for n := range cuts {
		// Each cut comes while some of the paste is on its way, and some more is pasted offline.
		arrived(at - 3)
		cut := at + 100 + random.IntN(size/cuts/2)
		r.press(paste[at:cut])
		arrived(at + 1)
		cutAt = time.Now()
		r.goOffline()
		at = (n + 1) * size / cuts
		r.press(paste[cut:at])
		r.s.Link.Up()
	}
	r.press(paste[at:])
	arrived(len(paste))
	r.got(paste)
}

func TestAPasteIsWholeOrClosed(t *testing.T) {
	t.Parallel()
	overBothHolders(t, func(t *testing.T, holder string) {
		if holder == tmuxHolder {
			need(t, "tmux")
		}
		r := startRecorded(t, holder)
		r.goOffline()
		r.press("offline\r" + pasteStart + "head\r")
		r.s.Link.Up()
		r.expect("your paste did not arrive")
		r.press("tail\r" + pasteEnd + "a")
		r.got("a")

		r.openPaste()
		check(t, r.pane.Signal(syscall.SIGTERM))
		r.expect("your paste was cut short")
		r.got(pasteEnd)

		r.attach()
		r.openPaste()
		first := r.pane
		r.attach()
		r.got(pasteEnd)
		_, err := first.Expect("your paste was cut short")
		check(t, err)

		r.openPaste()
		if holder == tmuxHolder {
			r.goOffline()
			r.s.Link.Up()
			r.got(pasteEnd)
		} else {
			check(t, r.s.Command("dl", "send", "box", "job", "--key", "x").Run())
			r.got(pasteEnd + "x")
		}
		r.expect("your paste was cut short")
		r.press("tail\r" + pasteEnd + "b")
		r.got("b")

		if holder == ownHolder {
			r.openPaste()
			check(t, r.pane.Signal(syscall.SIGKILL))
			r.attach()
			r.press("c")
			r.got(pasteEnd + "c")
		}
	})
}
