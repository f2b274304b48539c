package drop

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"aid/launch/internal/localhost"
)

const png = "\x89PNG\r\n\x1a\n and the rest"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	check(t, os.WriteFile(path, []byte(content), 0o700))
	return path
}

func paths(files []File) []string {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
}

func TestNames(t *testing.T) {
	dir := t.TempDir()
	for _, c := range []struct{ name, content, want string }{
		{"Screenshot 2026-01-02 at 3.04.05\u202fPM.png", png, "Screenshot-2026-01-02-at-3-04-05-PM.png"},
		{"really a photo.PNG", "\xff\xd8\xff\xe0", "really-a-photo.jpg"},
		{"-rf $(x); it's.pdf", "%PDF-1.7", "rf-x-it-s.pdf"},
		{`it's "my" app.log`, "text", "it-s-my-app.log"},
		{"text.png", "text", "text.png"},
		{"src.tar.gz", "text", "src.tar.gz"},
		{"Makefile", "text", "Makefile"},
		{".bashrc", "text", "bashrc"},
		{"a.b c;d", "text", "a-b-c-d"},
		{"図.png", png, "file.png"},
		{strings.Repeat("abc ", 50) + ".png", png, strings.Repeat("abc-", 11) + "abc.png"},
	} {
		path := write(t, filepath.Join(dir, c.name), c.content)
		if got := Files(path, localhost.Machine{}); len(got) != 1 || got[0].Name != c.want || got[0].Image != (c.content != "text") {
			t.Errorf("got %+v, want %s", got, c.want)
		}
	}
}

func TestOtherPastes(t *testing.T) {
	dir := t.TempDir()
	image := write(t, dir+"/a.png", png)
	t.Chdir(dir)
	for _, paste := range []string{
		"", " \r", "''", "a.png", "./a.png", "~/a.png", `C:\a.png`,
		"look at " + image, image + " is wrong", image + "\rand more", image + " a.png", "'" + image, image + "\x00",
		dir + "/missing.png", image + " " + dir + "/missing.png",
		"file://elsewhere.invalid" + image, "file://" + image + "?x", "http://localhost" + image,
		strings.Repeat(image+" ", MaxPaste/len(image)+1),
	} {
		if files := Files(paste, localhost.Machine{Dir: dir, Environ: []string{"HOME=" + dir}}); files != nil {
			t.Errorf("%.100q is taken for a drop of %d files", paste, len(files))
		}
	}
}

func TestMayStart(t *testing.T) {
	for prefix, want := range map[string]bool{
		"": true, "/": true, "\r '/": true, `"`: true, "fil": true, "file:///a": true, "C": true, `"C:\U`: true, `\\wsl$`: true,
		"fix": false, "he": false, "C:x": false, "{": false, "~/": false, "'a'": false, "\x1b": false, `\\server`: false,
	} {
		if got := MayStart([]byte(prefix)); got != want {
			t.Errorf("MayStart(%q) = %v, want %v", prefix, got, want)
		}
	}
}

func TestWindowsPaths(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/wslpath", "#!/bin/sh\n"+`printf '%s\n' "${0%/*}/${2#*\\me\\}"`)
	spaced, plain := write(t, dir+"/it's here.png", png), write(t, dir+"/b.png", png)
	wsl := localhost.Machine{Environ: []string{"PATH=" + dir, "WSL_DISTRO_NAME=Debian"}}
	for paste, want := range map[string][]string{
		`C:\Users\me\b.png`:                       {plain},
		`"C:\Users\me\it's here.png" d:\me\b.png`: {spaced, plain},
		`\\wsl.localhost\Debian\home\me\b.png`:    {plain},
		`"\\wsl$\Debian\home\me\it's here.png" `:  {spaced},
		`C:\Users\me\missing.png`:                 nil,
		`C:\me\b.png \\server\me\b.png`:           nil,
	} {
		if got := paths(Files(paste, wsl)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", paste, got, want)
		}
		if got := Files(paste, localhost.Machine{Environ: wsl.Environ[:1]}); got != nil {
			t.Errorf("%s: got %v outside WSL", paste, got)
		}
	}
}

// terminals spell one path as the terminals do.
var terminals = map[string]func(string) string{
	"backslashes":   func(p string) string { return regexp.MustCompile(`[^\w/.]`).ReplaceAllString(p, `\$0`) },
	"single quotes": func(p string) string { return "'" + strings.ReplaceAll(p, "'", `'\''`) + "'" },
	"double quotes": func(p string) string { return `"` + regexp.MustCompile("[\"\\\\$`]").ReplaceAllString(p, `\$0`) + `"` },
	"spaces only":   func(p string) string { return strings.ReplaceAll(p, " ", `\ `) },
	"Spell":         Spell,
	"unescaped":     func(p string) string { return p },
	"URL":           func(p string) string { return (&url.URL{Scheme: "file", Path: p}).String() },
}

// A drop of any files, in any terminal's spelling, is read back as those files. With one
// more word in it, it is no drop.
func TestSpellingsRoundTrip(t *testing.T) {
	dir := t.TempDir()
	pieces := []string{"a", "Z9", " ", "  ", "'", `"`, `\`, "$x", "`", "(", "*", "%20", "#", "?", "&", ";", ".", "-", "é", "図", "\u202f"}
	safeName := regexp.MustCompile(`^\w[\w-]{0,47}\.png$`)
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(from ...string) string { return from[random.IntN(len(from))] }
		var dropped []string
		for i := range 1 + random.IntN(3) {
			name := ""
			for range random.IntN(8) {
				name += pick(pieces...)
			}
			dropped = append(dropped, write(t, fmt.Sprintf("%s/%s%d-%d.png", dir, name, seed, i), png))
		}
		separator, end := pick(" ", "\r", "\n", "\r\n"), pick("", " ", "\r")
		for terminal, spell := range terminals {
			var words []string
			for _, path := range dropped {
				words = append(words, spell(path))
			}
			paste := strings.Join(words, separator) + end
			files := Files(paste, localhost.Machine{})
			if !slices.Equal(paths(files), dropped) || slices.ContainsFunc(files, func(f File) bool { return !safeName.MatchString(f.Name) }) {
				t.Fatalf("seed %d, %s: %q gives %+v, want %q", seed, terminal, paste, files, dropped)
			}
			for n := range paste {
				if !MayStart([]byte(paste[:n])) {
					t.Fatalf("seed %d, %s: %q is said to start no drop", seed, terminal, paste[:n])
				}
			}
			paste = strings.Join(slices.Insert(words, random.IntN(len(words)+1), pick("and", "a.png", dir+"/missing")), separator)
			if files := Files(paste, localhost.Machine{}); files != nil {
				t.Fatalf("seed %d, %s: %q gives %+v", seed, terminal, paste, files)
			}
		}
	}
}
