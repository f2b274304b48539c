package workspace

import (
	"cmp"
	"context"
	"time"

	"aid/launch/internal/devpod"
	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/guard"
	"aid/launch/internal/localhost"
	"aid/launch/internal/state"
	"aid/sshhop"
)

// podIdle is how long a shared connection to a container outlives its last
// command. It is short because the engine counts a connection as activity.
const podIdle = 2 * time.Minute

// pod is a workspace of devpod or Devsy, which may not exist yet.
type pod struct {
	named
	source source
	// stores are those that may have it. A new one goes into the first.
	stores []devpod.Store
	driver
	// dir is the directory in ID.devpod:dir.
	dir string
}

// pod looks up the workspace for s, whichever engine has it.
func (n named) pod(s source) (pod, error) {
	return pod{named: n, source: s, stores: n.stores()}.reload()
}

// podByID looks up a workspace that must exist in store.
func (n named) podByID(store devpod.Store, id string) (pod, error) {
	return pod{named: n, source: idSource(id), stores: []devpod.Store{store}}.reload()
}

// reload looks the workspace's source up again in the engines' records. Its id and its
// engine may change.
func (p pod) reload() (_ pod, err error) {
	p.driver, err = p.resolver.locate(p.source, p.stores)
	p.lending = p.lends()
	return p, err
}

func (p pod) Info() Info {
	info := p.named.Info()
	info.Origin, info.Folder = p.describe(p.store.Engine), p.folder
	if !p.config.Defined {
		info.recent = p.Address()
		// A path is long, and a URL may hold a token. Only owner/repo is shown as typed.
		if p.repo == nil || p.repo.URL != "" {
			info.Label = cmp.Or(p.id, p.origin())
		}
	}
	return info
}

func (p pod) Address() string { return p.address() }

func (p pod) FolderInside() string {
	if built := p.store.Built(p.id); built != nil {
		return built.Folder
	}
	return ""
}

func (p pod) Dirs(dir string) []string { return nonEmpty(p.dir, dir) }

func (p pod) Scope(_ *sshhop.Hop, _, branch string) env.Scope {
	// The account includes the origin, since deleting a workspace frees its id for another source.
	account := p.store.Engine.Name + ":" + p.store.Context + "/" + devpod.FirstID(p.id, p.origin()) + " " + p.origin()
	dir := env.Dir(p.Dirs(p.config.OwnDir)...)
	return env.Scope{Account: account, Dir: dir, BranchDir: dir, Branch: branch}
}

func (p pod) Open(ctx context.Context) (*sshhop.Hop, error) {
	user := "root"
	if built := p.store.Built(p.id); built != nil {
		user = built.User
	}
	cli, _ := p.cli() // Login reports a missing engine
	dest := sshhop.Destination{
		Host:         p.store.Engine.Alias(p.id),
		User:         user,
		Stdio:        cli.Stdio(p.id, user),
		StdioForward: func(ctx context.Context, port int) string { return cli.ForwardOf(ctx, p.id, port) },
	}
	limited, err := p.limitLending(&dest)
	if err != nil {
		return nil, err
	}
	return limited.open(ctx, dest, podIdle)
}

func (p pod) Login(ctx context.Context, hop *sshhop.Hop, pty bool) error {
	if _, err := p.cli(); err != nil {
		return err
	}
	if err := p.checkConnect(ctx); err != nil {
		return err
	}
	return p.login(ctx, hop, p.Info().Label, pty)
}

func (p pod) Identify(ctx context.Context) (Container, error) { return p.identify(ctx) }

// identify asks a repository for its default branch, if the workspace's id depends on that.
func (p pod) identify(ctx context.Context) (_ pod, err error) {
	if p.id != "" {
		return p, nil
	}
	repo := *p.repo
	defer p.resolver.UI.Progress("looking up " + repo.Key())()
	if repo.Branch, err = p.resolver.clones().AskDefault(ctx, repo); err != nil {
		return p, err
	}
	p.source = repoSource(repo)
	return p.reload()
}

// Enter builds the workspace if it must, and connects. It need not ask whether the
// container runs, because connecting starts one that is stopped.
func (p pod) Enter(ctx context.Context, pty bool) (Entry, error) {
	if _, err := p.cli(); err != nil {
		return Entry{Workspace: p}, err
	}
	identified, err := p.identify(ctx)
	if err != nil {
		return Entry{Workspace: p}, err
	}
	release := identified.useLock().Share(ctx)
	identified.closeOtherLending(ctx)
	built, made, err := identified.ensureBuilt(ctx)
	entry := Entry{Workspace: built, Made: made, release: release}
	if err == nil {
		withoutLogin := built.removeOldLogin(ctx)
		if entry.Hop, err = built.connectOrStart(ctx, pty); err == nil && !withoutLogin {
			built.removeOldLoginInside(ctx, entry.Hop)
		}
	}
	if err == nil && p.resolver.ForSession {
		built.warnIfStopsWhenIdle()
	}
	if made != MadeContainerAndClone {
		built.warnIfPullMoved(ctx, entry.Hop)
	}
	return entry, err
}

// ensureBuilt returns the workspace as it is after any build, and what that made.
func (p pod) ensureBuilt(ctx context.Context) (pod, Made, error) {
	if p.isWhole() {
		return p, MadeNothing, p.checkDevcontainer()
	}
	locked, unlock, err := p.lock(ctx)
	if err != nil {
		return p, MadeNothing, err
	}
	defer unlock()
	before := presence{container: locked.record != nil, folder: !locked.lacksClone()}
	failed := locked.buildIfNeeded(ctx)
	built := locked
	if built.found, err = locked.reread(p.store); err != nil {
		return locked, MadeNothing, cmp.Or(failed, err)
	}
	made := madeBetween(before, presence{container: built.record != nil, folder: localhost.Exists(built.folder)})
	return built, made, cmp.Or(failed, built.checkDevcontainer())
}

func (p pod) connectOrStart(ctx context.Context, pty bool) (*sshhop.Hop, error) {
	hop, err := Connect(ctx, p, pty)
	if stage := fault.StageOf(err); stage != sshhop.StageProxy && stage != sshhop.StageNetwork {
		return hop, err
	}
	// The container may be gone, or on a machine that only the engine's up starts.
	if err := p.Start(ctx); err != nil {
		return nil, err
	}
	return Connect(ctx, p, pty)
}

// lock waits until no other dl is changing the workspace, and keeps them out until
// unlock is called. It returns the workspace as it is by then: it may have been
// built or removed meanwhile, or have lost its id to another source.
func (p pod) lock(ctx context.Context) (locked pod, unlock func(), err error) {
	for {
		done := p.resolver.UI.Progress("waiting for another dl to finish with " + p.id)
		unlock, err = state.Lock(ctx, p.stateFile("lock"))
		done()
		if err != nil {
			return p, nil, err
		}
		if locked, err = p.reload(); err == nil {
			locked, err = locked.identify(ctx)
		}
		if err == nil && locked.Address() == p.Address() {
			return locked, unlock, nil
		}
		unlock()
		if err != nil {
			return p, nil, err
		}
		// Its id or its engine has changed, so that was the wrong lock.
		p = locked
	}
}

func (p pod) useLock() guard.UseLock { return guard.UseLock(p.stateFile("used")) }

func (p pod) CheckExists() error {
	if p.record == nil {
		return p.resolver.noSuchPod(p.store, p.id)
	}
	return nil
}

func (p pod) CheckReady(ctx context.Context) error {
	now, err := p.state(ctx)
	switch info := p.Info(); {
	case err != nil:
		return err
	case p.record == nil:
		return fault.New(fault.Failed, "%s has no %s workspace yet", info.Label, p.store.Engine.Title).WithHint("run: dl up " + info.Name)
	case !p.isWhole():
		return fault.New(fault.Failed, "the last build of %s did not finish", p.id).WithHint("run: dl recreate " + info.Name)
	case now != devpod.Running:
		return fault.New(fault.Failed, "%s is not running: %s says %s", p.id, p.store.Engine.Title, now).WithHint("run: dl up " + info.Name)
	}
	return nil
}

func (p pod) Stopped(ctx context.Context) (bool, error) {
	now, err := p.state(ctx)
	return now.Down(), err
}

func (p pod) MayReconnect(ctx context.Context) error {
	cli, err := p.cli()
	now := devpod.NotFound
	if err == nil && p.store.Has(p.id) {
		now, err = cli.Status(ctx, p.id)
	}
	switch name := p.Info().Name; {
	case err == nil && now == devpod.Running:
		return nil
	case err == nil && now.Down():
		return &sshhop.Error{Stage: "stopped", Msg: name + " was stopped, and its sessions with it", Hint: "launch again to start it"}
	default:
		return &sshhop.Error{Stage: sshhop.StageNetwork, Msg: p.store.Engine.Title + " cannot tell whether " + name + " runs", Hint: "try: " + p.store.Typed("status "+p.id)}
	}
}
