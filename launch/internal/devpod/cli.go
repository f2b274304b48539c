package devpod

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/program"
	"aid/sshhop/environ"
	"aid/sshhop/shellword"
)

const statusTimeout = time.Minute

// CLI runs an engine's commands in one context. It passes the context and the provider
// as flags, because devpod 0.6.15 ignores the variables that choose them.
type CLI struct {
	Program program.Program
	Store   Store
	Log     Log
}

// State is what an engine says of a workspace.
type State string

// The states that matter here. A workspace whose container is gone is NotFound.
const (
	Running  State = "Running"
	Stopped  State = "Stopped"
	NotFound State = "NotFound"
)

// Down reports whether no container runs. A workspace that is busy is not down.
func (s State) Down() bool { return s == Stopped || s == NotFound }

// Up says what up is to do.
type Up struct {
	ID string
	// Folder is empty for a workspace whose source is not a folder here.
	Folder       string
	Devcontainer string
	Recreate     bool
	// User is the one that the devcontainer file names, if any.
	User string
	// Scratch is the path of a file that Up may write.
	Scratch string
	// Withheld means that the program's environment is that of [Store.Withhold].
	Withheld bool
}

// Stdio is the command that serves SSH for a workspace. It starts a stopped one.
func (c CLI) Stdio(id, user string) []string {
	return append([]string{c.Program.Path}, c.Store.Engine.command("ssh", "--stdio", "--context", c.Store.Context, "--user", user, id)...)
}

// Up creates or starts a workspace. ws is its record, or nil for a new one.
func (c CLI) Up(ctx context.Context, ws *Workspace, up Up) error {
	args, err := c.upArgs(ws, up)
	if err != nil {
		return err
	}
	log := transcript{show: c.Log.Latest}
	if c.Log.Whole {
		log.show = c.print
	}
	watched := c
	watched.Program.Watch = log.add
	_, failure, err := watched.try(ctx, "up", args...)
	if failure == nil {
		return err
	}
	// What a step of the devcontainer file says of Docker is not about this machine's.
	if log.failedStep == "" {
		if lack := c.diagnoseUp(ctx, up.ID, failure); lack != nil {
			return lack
		}
	}
	if failure.Stderr == "" {
		log.add(failure.Error())
	}
	if !c.Log.Whole {
		c.printTail(log)
	}
	failed := c.failedUp(up, log.failedStep)
	if up.Withheld && !strings.Contains(failure.Stderr, "parsing devcontainer.json") {
		failed.Hint += "\nhint: " + WithheldHint
	}
	return failed
}

// failedUp is the error for an up that failed, in a step of the devcontainer file if that is not "".
func (c CLI) failedUp(up Up, step string) *fault.Error {
	if step == "" {
		return c.failed("up", up.ID)
	}
	shell := "ssh " + up.ID
	if up.User != "" {
		shell += " --user " + shellword.Quote(up.User)
	}
	return fault.New(fault.NoLaunch, "%s failed in %s", step, up.ID).
		WithHint("its output is above, and the next launch builds again; to mend it, open a shell in that container: " + c.Store.Typed(shell))
}

func (c CLI) upArgs(ws *Workspace, up Up) ([]string, error) {
	engine := c.Store.Engine
	args := append([]string{cmp.Or(up.Folder, up.ID), "--id", up.ID}, engine.upFlags...)
	// The engine would store --ide in place of the one that the user has chosen.
	if ws != nil && ws.IDE.Name != "" && ws.IDE.Name != "none" {
		args = append(args, engine.skipIDE)
	} else {
		args = append(args, "--ide", "none")
	}
	if provider := environ.Get(c.Program.Environ, engine.variable("PROVIDER")); provider != "" {
		args = append(args, "--provider", provider)
	}
	if up.Devcontainer != "" {
		args = append(args, "--devcontainer-path", up.Devcontainer)
	}
	if up.Withheld {
		// The alias that the engine writes into the ssh config lends everything to whoever uses it.
		args = append(args, "--configure-ssh=false")
	}
	if up.Recreate {
		args = append(args, "--recreate")
	}
	// No command should start before postCreateCommand has installed what it needs. The
	// project's own waitFor overrides this one. Only Docker's provider takes the flag.
	if engine.defersPostCreate && c.Store.providerOf(ws) == "docker" {
		return append(args, "--extra-devcontainer-path", up.Scratch), os.WriteFile(up.Scratch, []byte(`{"waitFor": "postCreateCommand"}`), 0o600)
	}
	return args, nil
}

// diagnoseUp is diagnose for up, which says only "exit status 1" when Docker is down. status says why.
func (c CLI) diagnoseUp(ctx context.Context, id string, failure *program.RunError) *fault.Error {
	if lack := c.diagnose(failure); lack != nil {
		return lack
	}
	if _, why, _ := c.try(ctx, "status", id); why != nil {
		return c.diagnose(why)
	}
	return nil
}

// Status asks for a workspace's state, without starting it.
func (c CLI) Status(ctx context.Context, id string) (State, error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	engine := c.Store.Engine
	out, err := c.run(ctx, "status", id, id, engine.resultFlag, "json")
	if errors.Is(err, context.DeadlineExceeded) {
		return "", fault.New(fault.NoLaunch, "%s gave no status for %s within %v", engine.Title, id, statusTimeout).
			WithHint("check that its provider answers: " + c.Store.Typed("status "+id))
	}
	if err != nil {
		return "", err
	}
	var status struct{ State State }
	if json.Unmarshal([]byte(out[max(0, strings.Index(out, "{")):]), &status) != nil {
		return "", fault.New(fault.NoLaunch, "cannot read %s's status for %s", engine.Title, id).
			WithHint("see what it says: " + c.Store.Typed("status "+id) + " " + engine.resultFlag + " json")
	}
	return status.State, nil
}

// Stop stops a running workspace.
func (c CLI) Stop(ctx context.Context, id string) error {
	_, err := c.run(ctx, "stop", id, id)
	return err
}

// Delete removes a workspace's container and record, and leaves a local folder alone.
func (c CLI) Delete(ctx context.Context, id string) error {
	_, err := c.run(ctx, "delete", id, id)
	return err
}

func (c CLI) run(ctx context.Context, verb, id string, args ...string) (string, error) {
	out, failure, err := c.try(ctx, verb, args...)
	if failure == nil {
		return out, err
	}
	if lack := c.diagnose(failure); lack != nil {
		return "", lack
	}
	var log transcript
	for line := range strings.Lines(failure.Stdout + "\n" + cmp.Or(failure.Stderr, failure.Error())) {
		log.add(line)
	}
	c.printTail(log)
	return "", c.failed(verb, id)
}

func (c CLI) try(ctx context.Context, verb string, args ...string) (string, *program.RunError, error) {
	out, err := c.Program.Output(ctx, append(c.Store.Engine.command(verb, args...), "--context", c.Store.Context, "--log-output", "json")...)
	failure, _ := errors.AsType[*program.RunError](err)
	return out, failure, err
}

func (c CLI) print(line string) { c.Log.Print(c.Store.Engine.Name + ": " + line) }

func (c CLI) printTail(log transcript) {
	for _, line := range log.tail {
		c.print(line)
	}
}

func (c CLI) failed(verb, id string) *fault.Error {
	return fault.New(fault.NoLaunch, "%s %s failed for %s", c.Store.Engine.Name, verb, id).
		WithHint("the end of its log is above; " + c.Store.Typed(verb+" "+id) + " --debug shows more")
}

// NoDocker is the error for a machine without Docker's client.
func NoDocker() *fault.Error {
	return fault.New(fault.NoLaunch, "docker is not installed").WithHint("install it, as with: sudo apt install docker.io, or on a Mac Docker Desktop")
}

// diagnose recognises the failures of a machine that is not set up for the engine, and
// returns nil for any other. It reads only the engine's last message, since earlier
// lines may come from a container and concern the Docker inside it.
func (c CLI) diagnose(failure *program.RunError) *fault.Error {
	log := strings.TrimSpace(failure.Stderr)
	if last := log[strings.LastIndex(log, "\n")+1:]; json.Valid([]byte(last)) {
		log = strings.Join(messages(last), "\n")
	}
	log = strings.ToLower(log)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(log, phrase) })
	}
	switch {
	case says("no default provider", "no provider found"):
		return fault.New(fault.NoLaunch, "%s has no provider", c.Store.Engine.Title).WithHint("add one: " + c.Store.typed("provider add docker"))
	case says("install docker:", `"docker": executable file not found`):
		return NoDocker()
	case says("permission denied while trying to connect to the docker"):
		return fault.New(fault.NoLaunch, "docker refuses this user").
			WithHint("run: sudo usermod -aG docker $USER, then log in again")
	case says("cannot connect to the docker daemon", "failed to connect to the docker api"):
		return fault.New(fault.NoLaunch, "docker is not running").
			WithHint("start it: sudo systemctl start docker, or on macOS: open -a Docker")
	}
	return nil
}
