package clipboard

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"aid/launch/internal/localhost"
)

const (
	png   = "\x89PNG\r\n\x1a\n\x00\xff\r\n"
	jpeg  = "\xff\xd8\xff\xe0 a photo"
	limit = 1 << 16
)

// desktop is a platform, with a stand-in for its program. The stand-in prints the file
// "held" as the real one would print an image, and offers the types in the file "types".
type desktop struct{ name, goos, variable, program, script string }

var (
	macOS   = desktop{"macOS", "darwin", "", "osascript", `printf I; cat held`}
	wayland = desktop{"Wayland", "linux", "WAYLAND_DISPLAY=none", "wl-paste",
		`if [ "$1" = --list-types ]; then cat types; else echo "$3" >asked; cat held; fi`}
	x11 = desktop{"X11", "linux", "DISPLAY=:none", "xclip",
		`if [ "$5" = TARGETS ]; then cat types; else echo "$5" >asked; cat held; fi`}
	wsl = desktop{"WSL", "linux", "WSL_DISTRO_NAME=Debian", "powershell.exe", `printf I | cat - held | base64`}
)

// with returns the desktop's clipboard, and the folder in which its program runs.
func (d desktop) with(t *testing.T, types, held string) (Clipboard, string) {
	t.Helper()
	dir := t.TempDir()
	script := "#!/bin/sh\nPATH=/usr/bin:/bin\ncd \"${0%/*}\"\n" + d.script + "\n"
	// A shell writes the program: a file that this process had open for writing could be
	// inherited by another test's child, and would then be too busy to run.
	install := exec.Command("/bin/sh", "-c", `cat >"$0" && chmod +x "$0"`, filepath.Join(dir, d.program))
	install.Stdin = strings.NewReader(script)
	err := errors.Join(install.Run(),
		os.WriteFile(filepath.Join(dir, "types"), []byte(types), 0o600),
		os.WriteFile(filepath.Join(dir, "held"), []byte(held), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	machine := localhost.Machine{Environ: []string{"PATH=" + dir, d.variable, "TOKEN=secret"}}
	return find(d.goos, machine, []string{"TOKEN"}), dir
}

func (d desktop) running(script string) desktop {
	d.script = script
	return d
}

func TestImage(t *testing.T) {
	full := png + strings.Repeat("x", limit-len(png))
	for _, d := range []desktop{macOS, wayland, x11, wsl} {
		for _, c := range []struct {
			name, held, ext string
			err             error
		}{
			{"png", png, ".png", nil},
			{"jpeg", jpeg, ".jpg", nil},
			{"at the limit", full, ".png", nil},
			{"over the limit", full + "x", "", ErrTooLarge},
			{"empty", "", "", ErrNothing},
			{"text", "a password", "", ErrNothing},
			{"long text", "x" + full, "", ErrNothing},
			{"pdf", "%PDF-1.7", "", ErrNothing},
		} {
			t.Run(d.name+"/"+c.name, func(t *testing.T) {
				board, _ := d.with(t, "image/png\n", c.held)
				image, err := board.Read(t.Context(), limit)
				if !errors.Is(err, c.err) || image.Ext != c.ext || err == nil && string(image.Image) != c.held {
					t.Errorf("got %d bytes of %q and %v, want %q and %v", len(image.Image), image.Ext, err, c.ext, c.err)
				}
			})
		}
	}
}

func TestAsksForTheBestType(t *testing.T) {
	for _, d := range []desktop{wayland, x11} {
		for types, want := range map[string]string{
			"text/html\nimage/jpeg\nimage/png\n": "image/png",
			"image/webp\nimage/jpeg\n":           "image/jpeg",
			"image/webp\n":                       "image/webp",
			"TARGETS\nUTF8_STRING\ntext/plain\n": "",
		} {
			board, dir := d.with(t, types, png)
			_, err := board.Read(t.Context(), limit)
			asked, _ := os.ReadFile(filepath.Join(dir, "asked"))
			if strings.TrimSpace(string(asked)) != want || (err == nil) != (want != "") {
				t.Errorf("%s, offering %q: asked for %q and got %v, want %q", d.name, types, asked, err, want)
			}
		}
	}
}

func TestCopiedFiles(t *testing.T) {
	const tagged = `printf 'F/a b\000/c\000'`
	for _, c := range []struct {
		desktop
		held string
		want []string
	}{
		{macOS.running(tagged + "; echo"), "", []string{"/a b", "/c"}},
		{macOS.running("printf F"), "", nil},
		{wsl.running(tagged + " | base64"), "", []string{"/a b", "/c"}},
		{x11, "# copied\r\nfile:///a%20b\r\nfile://localhost/c\r\n", []string{"/a b", "/c"}},
		{wayland, "file:///a", []string{"/a"}},
		{wayland, "file:///a\nhttps://example.com/b", nil},
		{wayland, "file://elsewhere/a", nil},
		{wayland, "/a", nil},
	} {
		board, _ := c.with(t, "text/plain\ntext/uri-list\n", c.held)
		if held, err := board.Read(t.Context(), limit); !slices.Equal(held.Files, c.want) || errors.Is(err, ErrNothing) != (c.want == nil) {
			t.Errorf("%s, holding %q: got %q and %v, want %q", c.name, c.held, held.Files, err, c.want)
		}
	}
}

func TestFailedProgramGivesNoHalfImage(t *testing.T) {
	board, _ := wsl.running("printf I | cat - held | base64; exit 1").with(t, "", png)
	if _, err := board.Read(t.Context(), limit); !errors.Is(err, ErrNothing) {
		t.Errorf("got %v", err)
	}
}

func TestEndlessImageIsNotReadOn(t *testing.T) {
	board, _ := wsl.running("printf I | cat - held /dev/zero | base64").with(t, "", png)
	if _, err := board.Read(t.Context(), limit); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestPrivateVariablesAreWithheld(t *testing.T) {
	board, _ := wsl.running(`[ -z "$TOKEN" ] && [ -n "$WSL_DISTRO_NAME" ] && printf I | cat - held | base64`).with(t, "", png)
	if _, err := board.Read(t.Context(), limit); err != nil {
		t.Error(err)
	}
}

func TestImageThatKeepsArrivingIsAwaited(t *testing.T) {
	t.Parallel()
	board, _ := wsl.running("for _ in 1 2 3 4 5 6 7 8 9 10; do echo; sleep 0.2; done; printf I | cat - held | base64").with(t, "", png)
	if _, err := board.Read(t.Context(), limit); err != nil {
		t.Error(err)
	}
}

func TestHungProgramIsEnded(t *testing.T) {
	for name, hang := range map[string]string{"silent": "", "closed output": "printf I | cat - held | base64; exec >&-"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			board, dir := wsl.running("trap '' TERM\n"+hang+"\nsleep 600 & echo $$,$! >pids; wait").with(t, "", png)
			if _, err := board.Read(t.Context(), limit); !errors.Is(err, ErrTimedOut) {
				t.Errorf("got %v", err)
			}
			pids, err := os.ReadFile(filepath.Join(dir, "pids"))
			if err != nil {
				t.Fatal(err)
			}
			for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(10 * time.Millisecond) {
				states, _ := exec.Command("ps", "-o", "stat=", "-p", strings.TrimSpace(string(pids))).Output()
				if !bytes.ContainsAny(states, "RS") {
					return
				}
				if time.Now().After(deadline) {
					t.Fatalf("processes %s are left", pids)
				}
			}
		})
	}
}

func TestCancel(t *testing.T) {
	board, _ := wsl.running("sleep 600").with(t, "", "")
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := board.Read(ctx, limit); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFind(t *testing.T) {
	for _, c := range []struct{ goos, environ, installed, used, missing string }{
		{"linux", "", "xclip wl-paste", "", ""},
		{"linux", "DISPLAY=:0", "xclip wl-paste", "xclip", ""},
		{"linux", "DISPLAY=:0", "wl-paste", "", "xclip"},
		{"linux", "DISPLAY=:0 WAYLAND_DISPLAY=w", "xclip wl-paste", "wl-paste", ""},
		{"linux", "DISPLAY=:0 WAYLAND_DISPLAY=w", "xclip", "xclip", ""},
		{"linux", "DISPLAY=:0 WAYLAND_DISPLAY=w", "", "", "wl-paste"},
		{"linux", "WAYLAND_DISPLAY=w WSL_INTEROP=/run/x", "wl-paste powershell.exe", "powershell.exe", ""},
		{"linux", "WSL_DISTRO_NAME=Debian", "", "", "powershell.exe"},
		{"darwin", "DISPLAY=:0", "xclip osascript", "osascript", ""},
		{"darwin", "", "", "", "osascript"},
	} {
		dir := t.TempDir()
		for program := range strings.FieldsSeq(c.installed) {
			if err := os.WriteFile(filepath.Join(dir, program), nil, 0o700); err != nil {
				t.Fatal(err)
			}
		}
		board := find(c.goos, localhost.Machine{Environ: append(strings.Fields(c.environ), "PATH="+dir)}, nil)
		missing, hint := board.Missing()
		if used := strings.TrimPrefix(board.Program(), dir+"/"); used != c.used || missing != c.missing || (hint == "") != (missing == "") {
			t.Errorf("%+v: uses %q and misses %q, with the hint %q", c, used, missing, hint)
		}
		if _, err := board.Read(t.Context(), limit); !errors.Is(err, ErrNothing) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
