package launch

import (
	"cmp"
	"context"

	"aid/launch/internal/fault"
	"aid/launch/internal/job"
	"aid/launch/internal/repo/local"
	"aid/launch/internal/workspace"
	"aid/sshhop"
)

// runJobVerb runs a verb on the place that a line's [WS [NAME]] means, with a hop that is connected. The verb's
// target has the flags that lead there. If they came from a guess that the workspace then refutes,
// the verb's first command there fails, and the verb is called once more.
func runJobVerb(ctx context.Context, c Caller, req Request, scope job.Scope, verb func(context.Context, target, *sshhop.Hop) error) error {
	return runFinder(ctx, c, req, scope, func(ctx context.Context, f job.Finder, t target, hop *sshhop.Hop) error {
		return f.Run(ctx, func(way job.Way) error {
			t := t.along(way)
			err := verb(ctx, t, hop)
			if err == nil && t.flags.Here {
				t.remember(ctx, hop, t.checkout)
			}
			return err
		})
	})
}

// runFinder connects to the request's workspace, or with none to the one that has the checkout's copy.
func runFinder(ctx context.Context, c Caller, req Request, scope job.Scope, use func(context.Context, job.Finder, target, *sshhop.Hop) error) error {
	if err := req.CheckJob(); err != nil {
		return err
	}
	// Only rm and diff can do without a checkout, and they say so themselves.
	checkout, store, err := job.OpenStore(ctx, c.machine())
	if err != nil && req.Workspace == "" {
		return fault.New(fault.Usage, "the workspace is missing, and %w", err).WithHint("name it after the verb, or go to a checkout that has a copy")
	}
	if req.Workspace == "" {
		route, branch, err := store.OnlyCopy(valueOf(req.Flags.Branch), req.Flags.Here)
		if err != nil {
			return verbError(err)
		}
		if req.Workspace, req.Flags.Here = route.Address, true; branch != "" {
			req.Flags.Branch = &branch
		}
		req.Flags.SSHConfig, req.Flags.Transport = cmp.Or(req.Flags.SSHConfig, route.SSHConfig), cmp.Or(req.Flags.Transport, route.Transport)
	}
	return runVerb(ctx, c, req, func(ctx context.Context, t target) error {
		hop, err := connectToWork(ctx, t, req)
		if err != nil {
			return err
		}
		defer hop.Close()
		t.checkout = checkout
		return use(ctx, job.Finder{Line: jobLine(req, scope), Site: t.jobSite(hop, store)}, t, hop)
	})
}

func jobLine(req Request, scope job.Scope) job.Line {
	return job.Line{Name: req.Job, Scope: scope, Here: req.Flags.Here, HasBranch: req.Flags.Branch != nil, HasDirectory: req.HasDirectory() || req.Flags.Cwd != ""}
}

func (t target) jobSite(hop *sshhop.Hop, store job.Store) job.Account {
	return job.Account{
		Site: job.Site{Account: hop.Account(), Route: t.route()}, Name: t.ws.Info().Name, Store: store,
		Sessions: t.sessions(hop), ListMade: t.site(hop).ListMade,
	}
}

// along returns the target whose flags lead along way.
func (t target) along(way job.Way) target {
	t.flags.Here, t.flags.Cwd, t.through, t.found = t.flags.Here || way.Here, cmp.Or(way.Cwd, t.flags.Cwd), way.Through, way.Found
	if way.Branch != "" {
		t.flags.Branch = &way.Branch
	}
	return t
}

// remember records that the target is a copy of checkout, or for nil a worktree. The verbs that take no WS go by that.
func (t target) remember(ctx context.Context, hop *sshhop.Hop, checkout *local.Repository) {
	spelt := t.ws.Info().Name
	if workspace.IsContainer(t.ws) {
		spelt = t.ws.Address()
	}
	if err := job.StoreOf(t.caller.machine(), checkout).Remember(ctx, job.Site{Account: hop.Account(), Route: t.route()}, spelt, t.branch()); err != nil {
		t.caller.UI.Step("cannot record this place, so dl pull and dl prune will need the workspace's name: " + err.Error())
	}
}
