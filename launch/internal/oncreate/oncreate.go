// Package oncreate runs the user's on_create line once in a copy or worktree.
//
// A file in that checkout's git folder records that a line has succeeded. Until it is there, each launch
// with a line runs it, under a lock. So no kill can leave a place that passes for ready and is not.
package oncreate

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"

	"aid/launch/internal/activity"
	"aid/launch/internal/desktop"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/plan"
	"aid/launch/internal/repo/git"
	"aid/sshhop"
	"aid/sshhop/shellword"
	"aid/sshhop/shlib"
)

var (
	//go:embed locate.sh
	locateScript string
	//go:embed run.sh
	runScript string
	//go:embed follow.sh
	followScript string
)

// ErrNotStarted is the cause of the error for a launch that is known to have ended before its command.
var ErrNotStarted = errors.New("the command was not started")

// Hook is one launch's part in on_create.
type Hook struct {
	// Line is empty for a launch that only waits for another's.
	Line string
	// InSession has the launch's session run it, so that it outlives the connection.
	InSession bool

	Hop *sshhop.Hop
	// Label names the place to the user.
	Label string
	// Step reports that the line is running, until done is called.
	Step   func(msg string) (done func())
	Output io.Writer
	// Login is git's, which submodules and private dependencies need.
	Login desktop.GitLogin

	// mended means that the line has run, or has been left to the session.
	mended bool
}

// Place is where a launch starts. The zero value is a directory that dl has not made.
type Place struct {
	// Top is the folder of the copy or worktree, unless that is only Presumed to be there.
	Top            string
	Made, Presumed bool
}

// Need is that the place be ready. Its check comes before the search for the command, which the line may provide.
func (h *Hook) Need(at Place) plan.Need {
	need := plan.Need{Kind: plan.OnCreate}
	switch {
	case at.Presumed:
		// Mending the worktree finds its folder, and the next plan goes on from there.
		need.Script = h.check(git.EnteredTop, plan.Worktree)
	case at.Top == "":
	case !h.mended:
		need.Script, need.Unmet, need.ForwardsSignals = h.check(shellword.Quote(at.Top), plan.OnCreate), at.Made && h.Line != "", true
		need.Mend = func(ctx context.Context, r plan.Refusal) error {
			if h.mended = true; h.InSession {
				return nil
			}
			return h.run(ctx, at.Top, r)
		}
	case h.InSession:
		need.Script = h.inSession(at.Top)
	}
	return need
}

// LeftToSession reports whether the place was not ready, so that a new session begins with on_create. h may be nil.
func (h *Hook) LeftToSession() bool { return h != nil && h.InSession && h.mended }

// check declines for want of kind unless the folder that the shell word top names is ready. It starts no process.
func (h *Hook) check(top string, kind plan.Kind) plan.Script {
	ready := `[ -e "$dl_hook.done" ]`
	if h.Line == "" {
		ready = `[ ! -L "$dl_hook.lock" ]`
	}
	return plan.Script{Library: []string{shlib.Compact(locateScript)}, Enter: "dl_locate_hook " + top + " && " + ready + " || " + kind.Decline()}
}

func (h *Hook) argv(top string) []string {
	return []string{"/bin/sh", "-c", shlib.Compact(git.LockFunctions()+locateScript+runScript) + `run "$@"`, git.JobName, top, h.Line}
}

// run runs the line over the launch's own connection.
func (h *Hook) run(ctx context.Context, top string, r plan.Refusal) error {
	defer h.Step("running on_create")()
	login, lend, end := h.Login.ToCommand(ctx)
	defer end()
	job := plan.Plan{Argv: h.argv(top), Dirs: []string{top}, Env: r.Plan.Env, Timeout: r.Plan.Timeout, Scripts: []plan.Script{login}}
	switch status, err := h.Hop.Run(ctx, job.Command(), sshhop.Streams{Stdout: h.Output, Stderr: h.Output, Signals: r.Signals, Started: lend}); {
	case err != nil || status == 0:
		return err
	case status > 128:
		return h.unfinished(status)
	default:
		return h.unfinished(fault.NoLaunch)
	}
}

// inSession has a session run the line ahead of its command, and leave the files that follow.sh reads.
// The title tells the holder that the command has yet to start.
func (h *Hook) inSession(top string) plan.Script {
	const setTitle = `printf '\033]2;%s\007' `
	login := h.Login.SessionSetup(holder.Folder)
	return plan.Script{
		SetupLibrary: login.SetupLibrary,
		Before: login.Setup + fmt.Sprintf("trap : INT\n%s\n%s %s/on-create.v1.log\ndl_status=$?\n%s\n[ $dl_status = 0 ] || exit %d",
			setTitle+shellword.Quote(activity.PreparingTitle), shellword.Line(h.argv(top)), holder.Folder, setTitle+"''", fault.NoLaunch),
		Setup: "true >" + holder.Folder + "/on-create.v1.over",
	}
}

// Follow shows the output of a session's on_create, and returns once its command has started. inFolder makes a
// command run in the session's folder, and isNew says that this launch has started it. The session does not depend on this.
func (h *Hook) Follow(ctx context.Context, inFolder func(sshhop.Command) sshhop.Command, isNew bool) error {
	defer h.Step("running on_create")()
	cmd := inFolder(sshhop.Command{Argv: []string{"sh", "-c", shlib.Compact(followScript), "dl-follow", fmt.Sprint(isNew)}})
	process, err := h.Hop.Start(ctx, cmd, sshhop.Streams{Stdout: h.Output, Stderr: h.Output})
	if err != nil {
		return err
	}
	// An older session may be attached to, and keeps that attach's relay.
	if isNew {
		defer h.Login.ToSession(ctx, inFolder)()
	}
	switch status, err := process.Wait(); {
	case err != nil || status == 0:
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case status == fault.NotFound:
		return fault.New(status, "%w in %s: it is not found, even after on_create", ErrNotStarted, h.Label).WithHint("check its name, and the PATH there")
	default:
		return h.unfinished(fault.NoLaunch)
	}
}

func (h *Hook) unfinished(code int) error {
	return fault.New(code, "on_create did not finish in %s, so %w", h.Label, ErrNotStarted).
		WithHint("the next launch runs it again; --no-on-create starts without it")
}
