package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/here"
	"aid/launch/internal/program"
	"aid/launch/internal/repo/clone"
	"aid/sshhop/environ"
)

// engine drives devpod for one workspace: it builds, starts and stops it. The
// caller of a method that changes the workspace holds the workspace's lock.
type engine struct {
	r     *Resolver
	store devpod.Store
	found
}

// program is a helper on this machine. Its Path is empty if it is not installed.
func (r *Resolver) program(name string) program.Program {
	// A git hook sets these, and they would point git at the hook's repository.
	inHook := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}
	env := environ.Without(r.Here.Environ, append(inHook, r.Hop.Private...)...)
	return program.Program{Path: environ.LookPath(env, name), Environ: env}
}

func (r *Resolver) clones() clone.Store {
	store := clone.Store{Root: r.Here.DataDir(), Git: r.program("git")}
	if r.Hop.Batch {
		// Having no terminal is not enough: these ask in a window.
		store.Git.Environ = append(store.Git.Environ, "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never")
	} else if r.OnTerminal {
		store.Asking = r.Hop.Asking
	}
	return store
}

func (e engine) cli() (devpod.CLI, error) {
	cli := devpod.CLI{Program: e.r.program("devpod"), Store: e.store, Log: e.r.UI.Note}
	if cli.Program.Path == "" {
		return cli, fault.New(fault.NoLaunch, "devpod is not installed").
			WithHint("install it from https://github.com/skevetter/devpod/releases, then run: devpod provider add docker")
	}
	return cli, nil
}

// stateFile is one of dl's empty files about the workspace: a lock or a flag.
func (e engine) stateFile(kind string) string {
	return e.r.Here.StatePath("devpod.v1", e.store.Context, e.id+"."+kind)
}

// state asks devpod, which takes half a second and starts nothing.
func (e engine) state(ctx context.Context) (devpod.State, error) {
	cli, err := e.cli()
	if err != nil || e.record == nil {
		return devpod.NotFound, err
	}
	defer e.r.UI.Progress("checking " + e.id)()
	return cli.Status(ctx, e.id)
}

// hasCopy reports whether the workspace works on a copy of its folder, elsewhere.
func (e engine) hasCopy() bool { return e.store.HasCopy(e.record) }

// lacksClone reports whether the workspace's folder is a clone that dl has yet to make.
func (e engine) lacksClone() bool {
	return e.repo != nil && !here.Exists(e.folder) && e.folder == e.r.clones().Dir(*e.repo)
}

// isWhole reports whether the workspace's last build finished. devpod's own
// record of that outlives a failed rebuild, so dl flags each build that it begins.
func (e engine) isWhole() bool {
	built := e.store.Built(e.id)
	if e.record == nil || built == nil || e.lacksClone() && !e.hasCopy() {
		return false
	}
	begun, err := os.Stat(e.stateFile("building"))
	return err != nil || built.Finished.After(begun.ModTime())
}

func (e engine) buildIfNeeded(ctx context.Context) error {
	switch {
	case e.isWhole():
		return nil
	case e.record == nil:
		// A first build needs no explanation.
	case e.lacksClone():
		e.r.UI.Warn("the clone of " + e.id + " is gone; making it anew")
	case here.Exists(e.stateFile("building")):
		e.r.UI.Warn("the last build of " + e.id + " did not finish; building it again")
	default:
		return fault.New(fault.NoLaunch, "%s is half-built: its devpod up never finished", e.id).WithHint("rebuild it: dl recreate devpod:" + e.id)
	}
	return e.build(ctx)
}

// build makes the workspace's container, in place of any that it has.
func (e engine) build(ctx context.Context) error {
	if e.lacksClone() {
		if err := e.clone(ctx); err != nil {
			return err
		}
	}
	devcontainer, err := e.devcontainer()
	if err != nil {
		return err
	}
	flag := e.stateFile("building")
	if err := os.WriteFile(flag, nil, 0o600); err != nil {
		return err
	}
	if err := e.up(ctx, "building ", devpod.Up{Devcontainer: devcontainer, Recreate: e.record != nil}); err != nil {
		return err
	}
	return os.Remove(flag)
}

func (e engine) clone(ctx context.Context) error {
	done := e.r.UI.Progress("cloning " + e.repo.Key())
	made, err := e.r.clones().Make(ctx, *e.repo)
	done()
	if made.NewBranch {
		e.r.UI.Note(e.repo.Branch + " is a new branch, from the default branch of " + e.repo.Key())
	}
	for _, warning := range made.Warnings {
		e.r.UI.Warn(warning)
	}
	return err
}

// start makes sure that a workspace that was built runs.
func (e engine) start(ctx context.Context) error {
	switch now, err := e.state(ctx); {
	case err != nil || now == devpod.Running:
		return err
	case now == devpod.NotFound && !e.hasCopy():
		// A copy outlives its container, and a rebuild would overwrite it.
		return e.build(ctx)
	}
	return e.up(ctx, "starting ", devpod.Up{})
}

func (e engine) up(ctx context.Context, doing string, up devpod.Up) error {
	cli, err := e.cli()
	if err != nil {
		return err
	}
	// Left to itself, devpod up would download Docker and install it.
	if docker := e.store.Docker(e.record); docker != "" && e.r.program(docker).Path == "" {
		return devpod.NoDocker()
	}
	up.ID = e.id
	if here.Exists(e.folder) {
		up.Folder = e.folder
	}
	up.KeepIDE = e.record != nil && e.record.IDE.Name != "" && e.record.IDE.Name != "none"
	defer e.r.UI.Progress(doing + e.id)()
	return cli.Up(ctx, up)
}

func (e engine) stop(ctx context.Context) error {
	// With some providers it is an error to stop what does not run.
	if now, err := e.state(ctx); err != nil || now.Down() {
		return err
	}
	cli, _ := e.cli() // state has found it
	defer e.r.UI.Progress("stopping " + e.id)()
	return cli.Stop(ctx, e.id)
}

// delete removes the container and devpod's record of it.
func (e engine) delete(ctx context.Context) error {
	cli, err := e.cli()
	if err != nil {
		return err
	}
	defer e.r.UI.Progress("removing " + e.id)()
	return cli.Delete(ctx, e.id)
}

// devcontainer is the file that --devcontainer names, relative to the folder.
func (e engine) devcontainer() (string, error) {
	file := e.r.Devcontainer
	switch {
	case file == "":
		return "", nil
	case !strings.Contains(file, "/") && !strings.HasSuffix(file, ".json"):
		file = filepath.Join(".devcontainer", file, "devcontainer.json")
	case filepath.IsAbs(file):
		if resolved, err := filepath.EvalSymlinks(file); err == nil {
			file = resolved
		}
		file, _ = filepath.Rel(e.folder, file)
	}
	if e.folder == "" {
		return filepath.Clean(file), nil
	}
	if here.IsDir(filepath.Join(e.folder, file)) {
		file = filepath.Join(file, "devcontainer.json")
	}
	if !here.Exists(filepath.Join(e.folder, file)) {
		return "", fault.New(fault.Usage, "there is no %s in %s", file, e.folder).
			WithHint("give a folder's name under .devcontainer, or a path from the project's root")
	}
	return filepath.Clean(file), nil
}

// checkDevcontainer refuses a workspace that was built from another file than the one asked for.
func (e engine) checkDevcontainer() error {
	asked, err := e.devcontainer()
	if err != nil || asked == "" || e.record == nil {
		return err
	}
	used := e.record.Devcontainer
	if used == "" {
		used = ".devcontainer/devcontainer.json"
		if !here.Exists(filepath.Join(e.folder, used)) {
			used = ".devcontainer.json"
		}
	}
	if filepath.Clean(used) == asked {
		return nil
	}
	return fault.New(fault.NoLaunch, "%s was not built from %s", e.id, asked).
		WithHint("rebuild it: dl recreate devpod:" + e.id + " --devcontainer " + asked)
}
