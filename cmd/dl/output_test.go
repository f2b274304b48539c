package main

import (
	"os"
	"path/filepath"
	"testing"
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
