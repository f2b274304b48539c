package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestOutputDisarmsControlCharacters(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	out := newOutput(file, file)
	out.Warn("a\x1b]0;title\a")
	out.Step("only with -v")
	out.Progress("too quick to show")()
	if err := out.table([][]string{{"NAME", "KIND"}, {"two\nlines\x1b", "a\tb"}}); err != nil {
		t.Fatal(err)
	}
	const want = "dl: warning: a?]0;title?\nNAME        KIND\ntwo lines?  a b\n"
	if got, _ := os.ReadFile(file.Name()); string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutputWaitsForRoomInANonBlockingPipe(t *testing.T) {
	var fds [2]int
	if err := syscall.Pipe(fds[:]); err != nil {
		t.Fatal(err)
	}
	r, w := os.NewFile(uintptr(fds[0]), "r"), os.NewFile(uintptr(fds[1]), "w")
	defer r.Close()
	if err := syscall.SetNonblock(fds[1], true); err != nil {
		t.Fatal(err)
	}
	text := strings.Repeat("x", 4<<20)
	go func() {
		defer w.Close()
		_ = newOutput(w, w).print(text) // a failure shows in what is read
	}()
	if got, _ := io.ReadAll(r); len(got) != len(text) {
		t.Errorf("%d of %d bytes arrived", len(got), len(text))
	}
}

func TestProgressFitsTheTerminal(t *testing.T) {
	step := slowStep{msg: "building api", detail: "装置 is being fetched"}
	for width, want := range map[int]string{
		80: "dl: building api (12s): 装置 is being fetched",
		29: "dl: building api (12s): 装",
		20: "dl: buildi (12s)",
	} {
		if got := step.line(12*time.Second, width); got != want {
			t.Errorf("at width %d: got %q, want %q", width, got, want)
		}
	}
}
