package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/clone"
	"aid/sshhop/shellword"
	"aid/sshhop/terminal"
)

// This file keeps a pull request, which anyone may have written, from reaching this machine
// through its devcontainer file, unless the user names that with --devcontainer.

func (d driver) pull() clone.Pull { return d.r.clones().PullOf(d.folder) }

// checkBuild refuses a build from file that the user must ask for. Each one is asked for
// anew, since the clone may have moved, and the container can write to it.
func (d driver) checkBuild(ctx context.Context, file string) error {
	if d.pull().Name == "" {
		return nil
	}
	if d.r.Devcontainer == "" {
		if doubt := d.doubt(ctx, file); doubt != "" {
			next := "add"
			if d.isWhole() {
				next = "run: dl recreate " + d.address()
			}
			return refusal(doubt, "to build from it, "+next, file)
		}
	}
	return os.WriteFile(d.stateFile("accepted"), []byte(d.fingerprint(file)), 0o600)
}

// checkStart is checkBuild for a start, at which the engine reads the file again and runs its
// initializeCommand. The file that was last accepted passes.
func (d driver) checkStart(ctx context.Context) error {
	if d.record == nil || d.pull().Name == "" {
		return nil
	}
	file := d.lastDevcontainer()
	now := d.fingerprint(file)
	if accepted, _ := os.ReadFile(d.stateFile("accepted")); string(accepted) == now {
		return nil
	}
	if asked, _ := d.devcontainer(); asked != file {
		if doubt := d.doubt(ctx, file); doubt != "" {
			return refusal(doubt, "to start it, run: dl up "+d.address(), file)
		}
	}
	_ = os.WriteFile(d.stateFile("accepted"), []byte(now), 0o600) // without it, the next start checks again
	return nil
}

// checkConnect is checkStart for a connection, which starts a container unless that runs.
func (d driver) checkConnect(ctx context.Context) error {
	refused := d.checkStart(ctx)
	if refused == nil {
		return nil
	}
	if now, err := d.state(ctx); err != nil || now == devpod.Running {
		return err
	}
	return refused
}

func refusal(doubt, next, file string) error {
	return fault.New(fault.NoLaunch, "%s", terminal.Printable(doubt)).
		WithHint("read that file, and what it runs; " + next + " --devcontainer " + shellword.Quote(terminal.Printable(file)))
}

// fingerprint changes with the file's path and text.
func (d driver) fingerprint(file string) string {
	resolved, _ := filepath.EvalSymlinks(filepath.Join(d.folder, file)) // an accepted file may be a link
	text, ok := devpod.ReadOwnFile(filepath.Dir(resolved), filepath.Base(resolved))
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %t %t %s", file, ok, d.lacksFile(file), text)))
}

// lacksFile reports whether the engine will find no file, and write one that names only an image.
func (d driver) lacksFile(file string) bool {
	return !localhost.Exists(filepath.Join(d.folder, file)) && !localhost.Exists(filepath.Join(d.folder, ".devcontainer"))
}

// doubt says why file may reach this machine, or returns "".
func (d driver) doubt(ctx context.Context, file string) string {
	pull := d.pull()
	if pull.ChangesDevcontainer {
		return pull.Name + " changes the devcontainer files, which can run commands on this machine"
	}
	if d.lacksFile(file) {
		return ""
	}
	review := devpod.ReviewFile(d.folder, file)
	if review.Reach != "" {
		return fmt.Sprintf("%s could reach this machine: %s %s", pull.Name, file, review.Reach)
	}
	// An image can ask for mounts and privileges, so the files that choose it must be the repository's own.
	generated := d.generated()
	for _, path := range nonEmpty(file, review.Dockerfile) {
		text, ok := devpod.ReadOwnFile(d.folder, path)
		isGenerated := path == generated.Name && string(text) == generated.Text
		if !ok || !isGenerated && !d.r.clones().DefaultBranchHad(ctx, d.folder, path, text) {
			return fmt.Sprintf("%s could reach this machine: its %s is not the default branch's", pull.Name, path)
		}
	}
	return ""
}
