package workspace

import (
	"context"
	"strings"

	"aid/launch/internal/remote"
	"aid/launch/internal/repo/clone"
	"aid/launch/internal/spelling"
	"aid/sshhop"
)

// removeOldLogin takes the login out of a clone that an earlier release made, before the
// container starts. It reports false if that is still to be done inside: the workspace has
// a copy of the clone, or the clone belongs to the container's user.
func (d driver) removeOldLogin(ctx context.Context) (done bool) {
	if !d.r.clones().MayHoldLogin(d.folder) {
		return true
	}
	notice, err := clone.RemoveLogin(d.folder)
	if err != nil {
		return false
	}
	if notice != "" {
		d.r.UI.Warn(d.id + ": " + notice)
	}
	return !d.hasCopy() && clone.NoteWithoutLogin(ctx, d.folder) == nil
}

// removeOldLoginInside has the container's own git do what removeOldLogin could not.
func (d driver) removeOldLoginInside(ctx context.Context, hop *sshhop.Hop) {
	there := remote.Limited(hop, nil)
	url, err := remote.Output(ctx, there, remote.Program("git", "config", "--local", "--default", "", "remote.origin.url"))
	url = strings.TrimSpace(url)
	if clean, _ := spelling.WithoutLogin(url); err == nil && clean != url {
		const script = `git config remote.origin.url "$0" && git submodule --quiet sync --recursive && find .git -name FETCH_HEAD -exec rm {} +`
		_, err = remote.Output(ctx, there, remote.Program("sh", "-c", script, clean))
	}
	if err == nil {
		err = clone.NoteWithoutLogin(ctx, d.folder)
	}
	if err != nil && ctx.Err() == nil {
		d.r.UI.Warn("cannot take a login out of the remote's URL in " + d.id + ": " + err.Error() + "\nhint: look for one there: git remote -v")
	}
}
