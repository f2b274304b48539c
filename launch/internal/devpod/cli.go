package devpod

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/program"
	"aid/sshhop/environ"
)

const (
	statusTimeout = time.Minute
	logTail       = 15
)

// CLI runs devpod's commands in one context. It passes the context and the provider
// as flags, because devpod 0.6.15 ignores the variables that choose them.
type CLI struct {
	Program program.Program
	Store   Store
	// Log is given the last lines of devpod's log when a command fails.
	Log func(line string)
}

// State is what devpod status says of a workspace.
type State string

// The states that matter here. A workspace whose container is gone is NotFound.
const (
	Running  State = "Running"
	Stopped  State = "Stopped"
	NotFound State = "NotFound"
)

// Down reports whether no container runs. A workspace that is busy is not down.
func (s State) Down() bool { return s == Stopped || s == NotFound }

// Up says what devpod up is to do.
type Up struct {
	ID string
	// Folder is empty for a workspace whose source is not a folder here.
	Folder       string
	Devcontainer string
	Recreate     bool
	// KeepIDE keeps the IDE that the user chose for the workspace, by not passing --ide,
	// which devpod would store.
	KeepIDE bool
}

// Stdio is the command that serves SSH for a workspace. It starts a stopped one.
func (c CLI) Stdio(id, user string) []string {
	return []string{c.Program.Path, "ssh", "--stdio", "--context", c.Store.Context, "--user", user, id}
}

// Up creates or starts a workspace.
func (c CLI) Up(ctx context.Context, up Up) error {
	args := []string{cmp.Or(up.Folder, up.ID), "--id", up.ID}
	if up.KeepIDE {
		args = append(args, "--open-ide=false")
	} else {
		args = append(args, "--ide", "none")
	}
	if provider := environ.Get(c.Program.Environ, providerVariable); provider != "" {
		args = append(args, "--provider", provider)
	}
	if up.Devcontainer != "" {
		args = append(args, "--devcontainer-path", up.Devcontainer)
	}
	if up.Recreate {
		args = append(args, "--recreate")
	}
	_, err := c.run(ctx, "up", up.ID, args...)
	return err
}

// Status asks for a workspace's state, without starting it.
func (c CLI) Status(ctx context.Context, id string) (State, error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	out, err := c.run(ctx, "status", id, id, "--output", "json")
	if errors.Is(err, context.DeadlineExceeded) {
		return "", fault.New(fault.NoLaunch, "devpod gave no status for %s within %v", id, statusTimeout).
			WithHint("check that its provider answers: " + c.Store.Typed("status "+id))
	}
	if err != nil {
		return "", err
	}
	var status struct{ State State }
	if json.Unmarshal([]byte(out[max(0, strings.Index(out, "{")):]), &status) != nil {
		return "", fault.New(fault.NoLaunch, "cannot read devpod's status for %s", id).
			WithHint("see what it says: " + c.Store.Typed("status "+id) + " --output json")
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
	lack := c.diagnose(failure)
	// When Docker is down, up says only "exit status 1". status says why.
	if lack == nil && verb == "up" {
		if _, why, _ := c.try(ctx, "status", id); why != nil {
			lack = c.diagnose(why)
		}
	}
	if lack != nil {
		return "", lack
	}
	log := messages(failure.Stdout + "\n" + cmp.Or(failure.Stderr, failure.Error()))
	for _, line := range log[max(0, len(log)-logTail):] {
		c.Log(line)
	}
	return "", fault.New(fault.NoLaunch, "devpod %s failed for %s", verb, id).
		WithHint("the end of its log is above; " + c.Store.Typed(verb+" "+id) + " --debug shows more")
}

func (c CLI) try(ctx context.Context, verb string, args ...string) (string, *program.RunError, error) {
	out, err := c.Program.Output(ctx, slices.Concat([]string{verb}, args, []string{"--context", c.Store.Context, "--log-output", "json"})...)
	failure, _ := errors.AsType[*program.RunError](err)
	return out, failure, err
}

// messages returns the lines of a log that may be JSON, plain text or both.
func messages(log string) []string {
	var lines []string
	for line := range strings.Lines(log) {
		var entry struct{ Message string }
		if json.Unmarshal([]byte(line), &entry) == nil && entry.Message != "" {
			line = entry.Message
		}
		lines = append(lines, strings.FieldsFunc(line, func(r rune) bool { return r == '\n' || r == '\r' })...)
	}
	return lines
}

// NoDocker is the error for a machine without Docker's client.
func NoDocker() *fault.Error {
	return fault.New(fault.NoLaunch, "docker is not installed").WithHint("install it, as with: sudo apt install docker.io")
}

// diagnose recognises the failures of a machine that is not set up for devpod, and
// returns nil for any other. It reads only devpod's last message, since earlier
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
		return fault.New(fault.NoLaunch, "devpod has no provider").WithHint("add one: " + c.Store.Typed("provider add docker"))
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
