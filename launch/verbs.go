package launch

import (
	"context"
	"fmt"

	"aid/launch/internal/fault"
	"aid/sshhop"
)

// Up makes or starts the workspace and the worktree for --branch, and saves
// --env and --env-file for them.
func Up(ctx context.Context, c Caller, req Request) error {
	return runVerb(ctx, c, req, func(j *job, ctx context.Context) error {
		vars, err := j.variablesToSave(nil)
		if err != nil {
			return err
		}
		if j.ws.pod != nil && j.podIsWhole() {
			if err := j.withPod(ctx, j.start); err != nil {
				return err
			}
		}
		if err := j.enter(ctx); err != nil {
			return err
		}
		j.recent().Touch(j.recentName())
		if len(vars) == 0 {
			return nil
		}
		return j.save(ctx, vars)
	})
}

// Stop stops a devpod workspace.
func Stop(ctx context.Context, c Caller, req Request, force bool) error {
	return changePod(ctx, c, req, "stop", force, (*job).stop)
}

// Restart stops a devpod workspace and starts it again.
func Restart(ctx context.Context, c Caller, req Request, force bool) error {
	return changePod(ctx, c, req, "restart", force, func(j *job, ctx context.Context) error {
		if err := j.checkDevcontainer(); err != nil {
			return err
		}
		if err := j.stop(ctx); err != nil {
			return err
		}
		if !j.podIsWhole() {
			return j.buildIfNeeded(ctx)
		}
		return j.start(ctx)
	})
}

// Recreate builds a new container for a devpod workspace. Its folder stays.
func Recreate(ctx context.Context, c Caller, req Request, force bool) error {
	return changePod(ctx, c, req, "recreate", force, (*job).build)
}

// Disconnect closes the shared connections to the request's workspace, or with
// no workspace all of them.
func Disconnect(ctx context.Context, c Caller, req Request) error {
	report := func(inUse int, err error) error {
		if inUse > 0 {
			c.UI.Note(fmt.Sprintf("%d still in use; each connection closes when its last command ends", inUse))
		}
		return err
	}
	if req.Workspace != "" {
		return runVerb(ctx, c, req, func(j *job, ctx context.Context) error { return report(j.disconnect(ctx)) })
	}
	if dir := c.runDir(); dir != "" {
		return verbError(report(sshhop.Disconnect(dir, "")))
	}
	return nil
}

func (j *job) disconnect(ctx context.Context) (inUse int, err error) {
	dir := j.runDir()
	if err := j.open(ctx); err != nil || dir == "" {
		return 0, err
	}
	account := j.hop.Account()
	j.closeHop()
	return sshhop.Disconnect(dir, account)
}

// changePod runs a verb that ends whatever runs in a devpod workspace.
func changePod(ctx context.Context, c Caller, req Request, verb string, force bool, change func(*job, context.Context) error) error {
	return runVerb(ctx, c, req, func(j *job, ctx context.Context) error {
		switch {
		case j.ws.pod == nil:
			return fault.New(fault.Failed, "cannot %s %s: it is not a devpod workspace", verb, j.Workspace).
				WithHint("dl ls shows each workspace's kind")
		case j.branch() != "":
			return fault.New(fault.Usage, "%s acts on a whole workspace, not on a worktree", verb).WithHint("leave out --branch")
		}
		return j.withPod(ctx, func(ctx context.Context) error {
			if j.ws.pod.record == nil {
				return j.noSuchPod(j.ws.pod.id)
			}
			if !force {
				if err := j.guard(ctx, verb); err != nil {
					return err
				}
			}
			if _, err := j.disconnect(ctx); err != nil {
				return err
			}
			return change(j, ctx)
		})
	})
}

func (j *job) stop(ctx context.Context) error {
	// With some providers it is an error to stop what does not run.
	now, err := j.podState(ctx)
	if err != nil || now.Down() {
		return err
	}
	cli, err := j.devpodCLI()
	if err != nil {
		return err
	}
	return j.slowly("stopping "+j.ws.pod.id, func() error { return cli.Stop(ctx, j.ws.pod.id) })
}
