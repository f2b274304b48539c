package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/filename"
	"aid/launch/internal/localhost"
	"aid/launch/internal/program"
	"aid/launch/internal/repo/clone"
	"aid/sshhop/environ"
)

// driver runs the engine for one workspace: it builds, starts and stops it. The
// caller of a method that changes the workspace holds the workspace's lock.
type driver struct {
	r     *Resolver
	store devpod.Store
	found
	// lending means that the container is given the user's credentials.
	lending bool
}

// program is a helper on this machine. Its Path is empty if it is not installed.
func (r *Resolver) program(name string) program.Program {
	// A git hook sets these, and they would point git at the hook's repository.
	inHook := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}
	env := environ.Without(r.Machine.Environ, append(inHook, r.Hop.Private...)...)
	return program.Program{Path: environ.LookPath(env, name), Environ: env}
}

func (r *Resolver) clones() clone.Store {
	store := clone.Store{Root: r.Machine.DataDir(), Git: r.program("git")}
	if r.Hop.Batch {
		// Having no terminal is not enough: these ask in a window.
		store.Git.Environ = append(store.Git.Environ, "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	} else if r.OnTerminal {
		store.Asking = r.Hop.Asking
	}
	return store
}

func (d driver) cli() (devpod.CLI, error) {
	engine := d.store.Engine
	cli := devpod.CLI{Program: d.r.program(engine.Name), Store: d.store, Log: d.r.BuildLog}
	switch {
	case cli.Program.Path != "":
		return cli, nil
	case d.record != nil:
		return cli, d.store.Stranded(d.id)
	default:
		return cli, engine.NotInstalled()
	}
}

// address spells the workspace by its engine and its id.
func (d driver) address() string { return d.store.Engine.Address(d.id) }

// stateFile is one of dl's own files about the workspace, such as a lock or a flag.
func (d driver) stateFile(kind string) string {
	return d.r.Machine.StatePath(d.store.Engine.Name+".v1", d.store.Context, d.id+"."+kind)
}

// state asks the engine, which takes half a second and starts nothing.
func (d driver) state(ctx context.Context) (devpod.State, error) {
	cli, err := d.cli()
	if err != nil || d.record == nil {
		return devpod.NotFound, err
	}
	defer d.r.UI.Progress("checking " + d.id)()
	return cli.Status(ctx, d.id)
}

// hasCopy reports whether the workspace works on a copy of its folder, elsewhere.
func (d driver) hasCopy() bool { return d.store.HasCopy(d.record) }

// warnIfStopsWhenIdle is for a persistent session, whose work the provider does not count as activity.
func (d driver) warnIfStopsWhenIdle() {
	if after, remedy := d.store.IdleStop(d.record); after != "" {
		d.r.UI.Warn("the provider " + d.record.Provider.Name + " stops " + d.id + " " + after + " after its last connection, even while a session works there" +
			"\nhint: to prevent that, run this and then dl restart: " + remedy)
	}
}

// lacksClone reports whether the workspace's folder is a clone that dl has yet to make.
func (d driver) lacksClone() bool {
	return d.repo != nil && !localhost.Exists(d.folder) && d.folder == d.r.clones().Dir(*d.repo)
}

func (d driver) buildState() buildState {
	facts := buildFacts{recorded: d.record != nil, result: d.store.Built(d.id), lacksClone: d.lacksClone()}
	facts.needsClone = facts.lacksClone && !d.hasCopy()
	if flag, err := os.Stat(d.stateFile("building")); err == nil {
		facts.begun = flag.ModTime()
	}
	return facts.state()
}

// isWhole reports whether the workspace's last build finished.
func (d driver) isWhole() bool { return d.buildState() == whole }

func (d driver) buildIfNeeded(ctx context.Context) error {
	switch d.buildState() {
	case whole:
		return nil
	case notMade:
		// A first build needs no explanation.
	case cloneGone:
		d.r.UI.Warn("the clone of " + d.id + " is gone; making it anew")
	case interrupted:
		d.r.UI.Warn("the last build of " + d.id + " did not finish; building it again")
	case halfBuilt:
		return fault.New(fault.NoLaunch, "%s is half-built: its %s up never finished", d.id, d.store.Engine.Name).
			WithHint("rebuild it: dl recreate " + d.address())
	}
	return d.build(ctx)
}

// build makes the workspace's container, in place of any that it has.
func (d driver) build(ctx context.Context) error {
	if d.lacksClone() {
		if err := d.clone(ctx); err != nil {
			return err
		}
	}
	devcontainer, err := d.devcontainer()
	if err != nil {
		return err
	}
	file := cmp.Or(devcontainer, d.lastDevcontainer())
	if err := d.checkBuild(ctx, file); err != nil {
		return err
	}
	if d.pull().Name != "" && localhost.Exists(filepath.Join(d.folder, file)) {
		devcontainer = file // the engine must not choose another than the one that was checked
	}
	flag := d.stateFile("building")
	if err := os.WriteFile(flag, nil, 0o600); err != nil {
		return err
	}
	defer d.watchFolder(file).finish()
	up := devpod.Up{Devcontainer: devcontainer, Recreate: d.record != nil, User: devpod.ReadDevcontainer(filepath.Join(d.folder, file)).User()}
	if err := d.up(ctx, "building ", up); err != nil {
		return err
	}
	return os.Remove(flag)
}

func (d driver) clone(ctx context.Context) error {
	done := d.r.UI.Progress("cloning " + d.repo.Key())
	made, err := d.r.clones().Make(ctx, *d.repo)
	done()
	if made.NewBranch {
		d.r.UI.Note(d.repo.Branch + " is a new branch, from the default branch of " + d.repo.Key())
	}
	for _, warning := range made.Warnings {
		d.r.UI.Warn(warning)
	}
	return err
}

// start makes sure that a workspace that was built runs.
func (d driver) start(ctx context.Context) error {
	now, err := d.state(ctx)
	if err != nil {
		return err
	}
	switch startStepFor(now, d.hasCopy()) {
	case alreadyRuns:
		return nil
	case rebuild:
		return d.build(ctx)
	}
	if err := d.checkStart(ctx); err != nil {
		return err
	}
	return d.up(ctx, "starting ", devpod.Up{})
}

func (d driver) up(ctx context.Context, doing string, up devpod.Up) error {
	cli, err := d.cli()
	if err != nil {
		return err
	}
	// Left to itself, devpod up would download Docker and install it.
	if docker := d.store.Docker(d.record); docker != "" && d.r.program(docker).Path == "" {
		return devpod.NoDocker()
	}
	d.removeOldLogin(ctx)
	if !d.lending {
		if cli.Program.Environ, err = d.r.withhold(d.store, cli.Program.Environ); err != nil {
			return err
		}
	}
	up.ID, up.Withheld = d.id, !d.lending
	if localhost.Exists(d.folder) {
		up.Folder = d.folder
	}
	up.Scratch = d.stateFile("extra.json")
	defer d.r.UI.Progress(doing + d.id)()
	return cli.Up(ctx, d.record, up)
}

func (d driver) stop(ctx context.Context) error {
	// With some providers it is an error to stop what does not run.
	if now, err := d.state(ctx); err != nil || now.Down() {
		return err
	}
	cli, _ := d.cli() // state has found it
	defer d.r.UI.Progress("stopping " + d.id)()
	return cli.Stop(ctx, d.id)
}

// delete removes the container and the engine's record of it.
func (d driver) delete(ctx context.Context) error {
	cli, err := d.cli()
	if err != nil {
		return err
	}
	defer d.r.UI.Progress("removing " + d.id)()
	return cli.Delete(ctx, d.id)
}

// devcontainer is the file that --devcontainer names, relative to the folder.
func (d driver) devcontainer() (string, error) {
	file := d.r.Devcontainer
	switch {
	case file == "":
		return "", nil
	case !strings.Contains(file, "/") && !strings.HasSuffix(file, ".json"):
		file = filepath.Join(".devcontainer", file, "devcontainer.json")
	case filepath.IsAbs(file):
		if resolved, err := filename.Real(file); err == nil {
			file = resolved
		}
		file, _ = filepath.Rel(d.folder, file)
	}
	if d.folder == "" {
		return filepath.Clean(file), nil
	}
	if localhost.IsDir(filepath.Join(d.folder, file)) {
		file = filepath.Join(file, "devcontainer.json")
	}
	if !localhost.Exists(filepath.Join(d.folder, file)) {
		return "", fault.New(fault.Usage, "there is no %s in %s", file, d.folder).
			WithHint("give a folder's name under .devcontainer, or a path from the project's root")
	}
	return filepath.Clean(file), nil
}

// lastDevcontainer is the file that the engine goes by unless it is given another.
func (d driver) lastDevcontainer() string {
	if d.record != nil && d.record.Devcontainer != "" {
		return filepath.Clean(d.record.Devcontainer)
	}
	return devpod.DefaultFile(d.folder)
}

// checkDevcontainer refuses a workspace that was built from another file than the one asked for.
func (d driver) checkDevcontainer() error {
	asked, err := d.devcontainer()
	if err != nil || asked == "" || d.record == nil {
		return err
	}
	if d.lastDevcontainer() == asked {
		return nil
	}
	return fault.New(fault.NoLaunch, "%s was not built from %s", d.id, asked).
		WithHint("rebuild it: dl recreate " + d.address() + " --devcontainer " + asked)
}
