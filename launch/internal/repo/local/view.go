package local

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"aid/launch/internal/repo/git"
	"aid/sshhop/environ"
)

// View shows changes from a workspace with this machine's git. It keeps their objects in a
// folder of its own, so it adds nothing to a repository, and needs none.
type View struct {
	git    Git
	folder string
	// within is the repository whose settings apply, or nil.
	within *Repository
}

// NewView makes an empty view. within may be nil. The caller must close the view.
func NewView(g Git, within *Repository) (*View, error) {
	folder, err := os.MkdirTemp(environ.Get(g.environ, "TMPDIR"), "dl-diff-")
	return &View{git: g, folder: folder, within: within}, err
}

// Close deletes the objects.
func (v *View) Close() { _ = os.RemoveAll(v.folder) }

// Store takes the pack of git.ReadChanges.
func (v *View) Store(ctx context.Context, there git.State, pack io.Reader) error {
	if v.within != nil && v.within.Format == there.Format {
		v.git = v.within.git.with("GIT_OBJECT_DIRECTORY="+v.folder, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+strconv.Quote(filepath.Join(v.within.Common, "objects")))
	} else {
		if _, err := v.git.run(ctx, "init", "--quiet", "--bare", "--template=", "--object-format="+cmp.Or(there.Format, "sha1"), v.folder); err != nil {
			return err
		}
		v.git = v.git.with("GIT_DIR=" + v.folder)
	}
	return v.git.feed(ctx, pack, "index-pack", "--stdin")
}

// UseRepository is for changes whose objects are in the repository itself.
func (v *View) UseRepository() { v.git = v.within.git }

// Show runs git diff on these streams, with its pager and colours. Any paths start from the user's directory, as git's do.
func (v *View) Show(changes git.State, stat bool, paths []string, stdin, stdout, stderr *os.File) error {
	args := []string{"diff"}
	if stat {
		args = append(args, "--stat")
	}
	g := v.git
	if len(paths) > 0 && v.within != nil {
		g.dir = filepath.Join(v.within.Top, v.within.Subdirectory)
	}
	// Ctrl-C reaches the pager from the terminal, and is the pager's to act on.
	cmd := g.command(context.Background(), slices.Concat(args, []string{changes.Before, changes.After, "--"}, paths)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, stderr
	err := cmd.Run()
	// git dies of SIGPIPE if the pager is left early.
	if exited, ok := errors.AsType[*exec.ExitError](err); ok && (!exited.Exited() || exited.ExitCode() == 128+int(syscall.SIGPIPE)) {
		return nil
	}
	return err
}
