package filecopy

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aid/launch/internal/localhost"
	"aid/launch/internal/remote"
	"aid/testscripts/needs"
)

// fixture has two folders that stand for two machines, each with a home, and runs the real scripts in them.
type fixture struct {
	*testing.T
	dir string
	// shell runs the scripts there, and prelude comes before each.
	shell, prelude string
	said           []string
	// detail is called as a file's bytes are copied. It may be nil.
	detail func()
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t, dir: t.TempDir(), shell: cmp.Or(os.Getenv("DL_TEST_SH"), "/bin/sh")}
	t.Cleanup(func() { f.sh("chmod -R u+rwx .") })
	f.sh("mkdir here there home bin")
	return f
}

// overTars runs test with each tar there. BusyBox also supplies the shell and the other tools.
func overTars(t *testing.T, test func(*fixture)) {
	for _, name := range []string{"tar", "bsdtar", "busybox"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := needs.Program(t, name)
			f := newFixture(t)
			if f.sh("ln -s " + program + " bin/tar"); name == "busybox" {
				f.sh("for tool in sh find xargs awk mv ln cp tr ls mktemp du rm chmod; do ln -s " + program + " bin/$tool; done")
				f.shell = f.dir + "/bin/sh"
			}
			test(f)
		})
	}
}

func (f *fixture) sh(line string) string {
	f.Helper()
	cmd := exec.Command("sh", "-ec", "umask 022; "+line)
	cmd.Dir = f.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.Fatalf("%s: %v: %s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f *fixture) Warn(msg string)        { f.said = append(f.said, msg) }
func (f *fixture) Note(msg string)        { f.said = append(f.said, msg) }
func (f *fixture) Progress(string) func() { return func() {} }
func (f *fixture) Detail(string) {
	if f.detail != nil {
		f.detail()
	}
}

func (f *fixture) copier(line Line, options Options) Copier {
	return Copier{Line: line, Options: options, UI: f, Machine: localhost.Machine{
		Dir: f.dir + "/here", Environ: []string{"HOME=" + f.dir + "/home", "PATH=" + os.Getenv("PATH")},
	}}
}

// Run runs a script there.
func (f *fixture) Run(ctx context.Context, cmd remote.Command) error {
	start := `cd "$0/there" && PATH=$0/bin:$PATH exec "$@"`
	cmd.Argv = append([]string{"sh", "-c", start, f.dir, f.shell, "-c", f.prelude + cmd.Argv[2]}, cmd.Argv[3:]...)
	return f.copier(Line{}, Options{}).runHere(ctx, cmd)
}

// cp copies to there or from there, and returns all that it has said, with the error last. It fails the test if litter is left.
func (f *fixture) cp(up bool, options Options, words ...string) string {
	f.Helper()
	f.said = nil
	c := f.copier(Line{IsUpload: up, Sources: words[:len(words)-1], Destination: words[len(words)-1]}, options)
	var err error
	var listing *Listing
	if !up {
		err = c.Download(f.Context(), f, "box")
	} else if listing, err = c.List(f.Context()); err == nil {
		err = c.Upload(f.Context(), f, listing, "box")
	}
	if err != nil {
		f.said = append(f.said, "error: "+err.Error())
	}
	if litter := f.sh("find . -name '.dl-cp.*' ! -name .dl-cp.leftover"); litter != "" {
		f.Fatalf("%q left %s", words, litter)
	}
	return strings.Join(f.said, "\n")
}

// ends returns the folders of the sources and of the destination.
func ends(up bool) (from, to string) {
	if up {
		return "here", "there"
	}
	return "there", "here"
}

// tree describes all that is below a folder, with times or without.
func (f *fixture) tree(folder string, times bool) map[string]string {
	f.Helper()
	found, top := map[string]string{}, filepath.Join(f.dir, folder)
	err := filepath.Walk(top, func(file string, info fs.FileInfo, err error) error {
		if err != nil || file == top {
			return err
		}
		text := info.Mode().String()
		if target, err := os.Readlink(file); err == nil {
			text = "-> " + target
		} else if times {
			text += fmt.Sprint(" ", info.ModTime().Unix())
		}
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(file)
			text += " " + string(data)
		}
		found[file[len(top)+1:]] = text
		return nil
	})
	if err != nil {
		f.Fatal(err)
	}
	return found
}

func (f *fixture) same(what string, got, want map[string]string) {
	f.Helper()
	if !maps.Equal(got, want) {
		f.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func (f *fixture) says(got, want string) {
	f.Helper()
	if !strings.Contains(got, want) || want == "" && got != "" {
		f.Errorf("got %q, want %q", got, want)
	}
}
