package drop

import (
	"errors"
	"os"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"aid/launch/internal/localhost"
)

func dropped(t *testing.T, path string) File {
	t.Helper()
	file, ok := inspect(path)
	if !ok {
		t.Fatalf("%s is not found", path)
	}
	return file
}

func link(t *testing.T, target, path string) string {
	t.Helper()
	check(t, os.Symlink(target, path))
	return path
}

func TestRead(t *testing.T) {
	home := t.TempDir()
	machine := localhost.Machine{Environ: []string{"HOME=" + home}}
	for _, folder := range []string{home + "/.ssh", home + "/dotfiles", machine.StatePath()} {
		check(t, os.MkdirAll(folder, 0o700))
	}
	link(t, "dotfiles", home+"/.aws")
	check(t, os.Link(write(t, home+"/.netrc", "text"), home+"/hard"))
	check(t, syscall.Mkfifo(home+"/fifo.png", 0o600))
	check(t, os.Truncate(write(t, home+"/large", ""), MaxSize+1))
	plain, env := write(t, home+"/a.log", "text"), write(t, home+"/.env", "text")
	key := "-----BEGIN OPENSSH PRIVATE KEY-----\n" + strings.Repeat("A", 70)
	cases := map[string]error{
		plain: nil, link(t, plain, home+"/b.log"): nil, write(t, home+"/empty", ""): nil,

		env: ErrSecret, link(t, env, home+"/c.log"): ErrSecret, link(t, plain, home+"/prod.env"): ErrSecret,
		write(t, home+"/.ssh/config", "text"): ErrSecret, link(t, ".ssh", home+"/s") + "/config": ErrSecret,
		write(t, home+"/.ssh/a.png", png): ErrSecret, write(t, home+"/notes.txt", key): ErrSecret,
		write(t, home+"/dotfiles/config", "text"): ErrSecret, home + "/hard": ErrSecret,
		write(t, machine.StatePath("saved"), "text"): ErrSecret,

		home: ErrFolder, home + "/fifo.png": ErrSpecial, "/dev/zero": ErrSpecial, home + "/large": ErrTooLarge,
	}
	if runtime.GOOS == "linux" {
		cases["/proc/self/environ"] = ErrSpecial
	}
	for path, want := range cases {
		if content, err := dropped(t, path).Read(machine); !errors.Is(err, want) || err != nil && content != nil {
			t.Errorf("%s: got %q and %v, want %v", path, content, err, want)
		}
	}

	file := dropped(t, plain)
	write(t, plain, "text, and more")
	if content, err := file.Read(machine); string(content) != "text" {
		t.Errorf("a file that has grown gives %q and %v", content, err)
	}
	check(t, os.Rename(env, plain))
	if _, err := file.Read(machine); !errors.Is(err, ErrChanged) {
		t.Errorf("a file that was replaced gives %v", err)
	}
}

func TestIn(t *testing.T) {
	dir := t.TempDir()
	check(t, os.MkdirAll(dir+"/api/sub", 0o700))
	inside, beside := write(t, dir+"/api/sub/a", ""), write(t, dir+"/api-b", "")
	for _, checkout := range []string{dir + "/api", link(t, "api", dir+"/linked")} {
		for path, want := range map[string]string{
			inside: "sub/a", dir + "/linked/sub/a": "sub/a", dir + "/api/sub/": "sub", dir + "/api": ".", dir + "/linked": ".",
			beside: "", dir: "", dir + "/api/..": "", dir + "/api/../api-b": "",
		} {
			if got, ok := dropped(t, path).In(checkout); got != want || ok != (want != "") {
				t.Errorf("%s in %s: got %q, want %q", path, checkout, got, want)
			}
		}
	}
	for path, want := range map[string]string{link(t, inside, dir+"/to"): "sub/a", link(t, beside, dir+"/api/from"): "from"} {
		if got, _ := dropped(t, path).In(dir + "/api"); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
