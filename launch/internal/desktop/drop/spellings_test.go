package drop

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode"

	"aid/launch/internal/localhost"
)

func TestPasteNamesItsFiles(t *testing.T) {
	var paths, got []string
	dir := t.TempDir()
	for _, name := range []string{"a.png", "Screenshot at 9.41\u202fAM.png", `it's "$(x)" \ #1?`, "two\nlines &'", "\x1b[201~\r"} {
		paths = append(paths, filepath.Join(dir, name))
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	text := Paste(paths)
	for _, file := range Files(text, localhost.Machine{}) {
		got = append(got, file.Path)
	}
	if !slices.Equal(got, paths) || strings.ContainsFunc(text, unicode.IsControl) {
		t.Errorf("%q names %q", text, got)
	}
	windows := []string{`C:\My Pictures\a.png`, `\\wsl$\Debian\b.png`}
	if got := splitWindows(Paste(windows)); !slices.Equal(got, windows) {
		t.Errorf("got %q", got)
	}
}
