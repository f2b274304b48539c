package launch

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/repo/clone"
	"aid/launch/internal/state"
	"aid/sshhop"
)

func (j *job) devpodCLI() (devpod.CLI, error) {
	cli := devpod.CLI{Program: j.program("devpod"), Context: j.ws.pod.store.Context, Log: j.UI.Note}
	if cli.Program.Path == "" {
		return cli, fault.New(fault.NoLaunch, "devpod is not installed").
			WithHint("install it from https://github.com/skevetter/devpod/releases, then run: devpod provider add docker")
	}
	return cli, nil
}

func (j *job) podDestination() (sshhop.Destination, error) {
	p, user := j.ws.pod, "root"
	if built := p.store.Built(p.id); built != nil {
		user = built.User
	}
	cli, err := j.devpodCLI()
	return sshhop.Destination{
		Host:         p.id + ".devpod",
		User:         user,
		Stdio:        cli.Stdio(p.id, user),
		ForwardAgent: j.ws.ForwardAgent == nil || *j.ws.ForwardAgent,
	}, err
}

// podState costs one status call, and starts nothing.
func (j *job) podState(ctx context.Context) (devpod.State, error) {
	cli, err := j.devpodCLI()
	if err != nil || j.ws.pod.record == nil {
		return devpod.NotFound, err
	}
	defer j.UI.Progress("checking " + j.ws.pod.id)()
	return cli.Status(ctx, j.ws.pod.id)
}

// podFile is one of dl's empty files about the workspace: a lock or a flag.
func (j *job) podFile(kind string) string {
	return j.statePath("devpod.v1", j.ws.pod.store.Context, j.ws.pod.id+"."+kind)
}

// enterPod connects to a devpod workspace. For one that is built that is all it
// does, since connecting starts one that is stopped.
func (j *job) enterPod(ctx context.Context) error {
	if _, err := j.devpodCLI(); err != nil {
		return err
	}
	if err := j.identify(ctx); err != nil {
		return err
	}
	j.markInUse(ctx, j.podFile("used"))
	if !j.podIsWhole() {
		if err := j.withPod(ctx, j.buildIfNeeded); err != nil {
			return err
		}
	}
	if err := j.checkDevcontainer(); err != nil {
		return err
	}
	err := j.connect(ctx)
	if stage := fault.StageOf(err); stage != sshhop.StageProxy && stage != sshhop.StageNetwork {
		return err
	}
	// The container may be gone, or on a machine that only devpod up starts.
	if err := j.withPod(ctx, j.start); err != nil {
		return err
	}
	j.closeHop()
	return j.connect(ctx)
}

// withPod runs change while no other dl changes the workspace.
func (j *job) withPod(ctx context.Context, change func(context.Context) error) error {
	id := j.ws.pod.id
	done := j.UI.Progress("waiting for another dl to finish with " + id)
	unlock, err := state.Lock(ctx, j.podFile("lock"))
	done()
	if err != nil {
		return err
	}
	// Meanwhile it may have been built or removed, or another source may have taken its id.
	if err = j.resolve(); err == nil {
		err = j.identify(ctx)
	}
	if err == nil && j.ws.pod != nil && j.ws.pod.id != id {
		unlock()
		return j.withPod(ctx, change)
	}
	defer unlock()
	switch {
	case err != nil:
		return err
	case j.ws.pod == nil:
		return j.noSuchPod(id)
	}
	return change(ctx)
}

// podIsWhole reports whether the workspace's last build finished. devpod's own
// record of that outlives a failed rebuild, so dl flags each build that it begins.
func (j *job) podIsWhole() bool {
	p := j.ws.pod
	built := p.store.Built(p.id)
	if p.record == nil || built == nil || j.lacksClone() && !p.hasCopy() {
		return false
	}
	begun, err := os.Stat(j.podFile("building"))
	return err != nil || built.Finished.After(begun.ModTime())
}

func (j *job) lacksClone() bool {
	p := j.ws.pod
	return p.repo != nil && !exists(p.folder) && p.folder == j.clones().Dir(*p.repo)
}

func (j *job) buildIfNeeded(ctx context.Context) error {
	switch p := j.ws.pod; {
	case j.podIsWhole():
		return nil
	case p.record == nil:
		j.foundFolder = !j.lacksClone()
		err := j.build(ctx)
		// A build that fails may leave a container, a clone or nothing.
		j.madePod = p.reload() == nil && p.record != nil || !j.foundFolder && exists(p.folder)
		return err
	case j.lacksClone():
		j.UI.Warn("the clone of " + p.id + " is gone; making it anew")
	case exists(j.podFile("building")):
		j.UI.Warn("the last build of " + p.id + " did not finish; building it again")
	default:
		return fault.New(fault.NoLaunch, "%s is half-built: its devpod up never finished", p.id).
			WithHint("rebuild it: dl recreate devpod:" + p.id)
	}
	return j.build(ctx)
}

// build makes the workspace's container, in place of any that it has.
func (j *job) build(ctx context.Context) error {
	p := j.ws.pod
	if j.lacksClone() {
		if err := j.clone(ctx); err != nil {
			return err
		}
	}
	devcontainer, err := j.devcontainer()
	if err != nil {
		return err
	}
	flag := j.podFile("building")
	if err := os.WriteFile(flag, nil, 0o600); err != nil {
		return err
	}
	if err := j.up(ctx, "building ", devpod.Up{Devcontainer: devcontainer, Recreate: p.record != nil}); err != nil {
		return err
	}
	return cmp.Or(os.Remove(flag), p.reload())
}

func (j *job) clone(ctx context.Context) error {
	repo := *j.ws.pod.repo
	var made clone.Result
	err := j.slowly("cloning "+repo.Key(), func() (err error) {
		made, err = j.clones().Make(ctx, repo)
		return err
	})
	if made.NewBranch {
		j.UI.Note(repo.Branch + " is a new branch, from the default branch of " + repo.Key())
	}
	for _, warning := range made.Warnings {
		j.UI.Warn(warning)
	}
	return err
}

// start makes sure that a workspace that was built runs.
func (j *job) start(ctx context.Context) error {
	switch now, err := j.podState(ctx); {
	case err != nil || now == devpod.Running:
		return err
	case now == devpod.NotFound && !j.ws.pod.hasCopy():
		// A copy outlives its container, and a rebuild would overwrite it.
		return j.build(ctx)
	}
	return j.up(ctx, "starting ", devpod.Up{})
}

func (j *job) up(ctx context.Context, doing string, up devpod.Up) error {
	p := j.ws.pod
	cli, err := j.devpodCLI()
	if err != nil {
		return err
	}
	// Left to itself, devpod up would download Docker and install it.
	if docker := p.store.Docker(p.record); docker != "" && !strings.Contains(docker, "/") && j.program(docker).Path == "" {
		return devpod.NoDocker()
	}
	if up.ID = p.id; exists(p.folder) {
		up.Folder = p.folder
	}
	up.KeepIDE = p.record != nil && p.record.IDE.Name != "" && p.record.IDE.Name != "none"
	return j.slowly(doing+p.id, func() error { return cli.Up(ctx, up) })
}

// devcontainer is the file that --devcontainer names, relative to the source.
func (j *job) devcontainer() (string, error) {
	file, folder := j.Flags.Devcontainer, j.ws.pod.folder
	switch {
	case file == "":
		return "", nil
	case !strings.Contains(file, "/") && !strings.HasSuffix(file, ".json"):
		file = filepath.Join(".devcontainer", file, "devcontainer.json")
	case filepath.IsAbs(file):
		if resolved, err := filepath.EvalSymlinks(file); err == nil {
			file = resolved
		}
		file, _ = filepath.Rel(folder, file)
	}
	if isDir(filepath.Join(folder, file)) && folder != "" {
		file = filepath.Join(file, "devcontainer.json")
	}
	if folder != "" && !exists(filepath.Join(folder, file)) {
		return "", fault.New(fault.Usage, "there is no %s in %s", file, folder).
			WithHint("give a folder's name under .devcontainer, or a path from the project's root")
	}
	return filepath.Clean(file), nil
}

// checkDevcontainer refuses to pass off a workspace as built from another file.
func (j *job) checkDevcontainer() error {
	p := j.ws.pod
	asked, err := j.devcontainer()
	if err != nil || asked == "" || p.record == nil {
		return err
	}
	used := p.record.Devcontainer
	if used == "" {
		used = ".devcontainer/devcontainer.json"
		if !exists(filepath.Join(p.folder, used)) {
			used = ".devcontainer.json"
		}
	}
	if filepath.Clean(used) == asked {
		return nil
	}
	return fault.New(fault.NoLaunch, "%s was not built from %s", p.id, asked).
		WithHint("rebuild it: dl recreate devpod:" + p.id + " --devcontainer " + asked)
}
