// Package own is dl's own holder, as dl sees it: it copies the holder to a
// workspace, starts sessions in it, and shows them.
//
// Unlike tmux, the holder passes every byte, so a session looks like a plain
// launch. Package daemon is the holder itself, wire the protocol between the two,
// and builds the copies that dl carries.
package own

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"aid/agents"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/holder/own/builds"
	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/plan"
	"aid/launch/internal/remote"
	"aid/launch/internal/transcript"
	"aid/sshhop/environ"
)

var (
	//go:embed own.sh
	holderScript string
	//go:embed create.sh
	createScript string
	//go:embed install.sh
	installScript string
	//go:embed end.sh
	endScript string
)

// The codes with which create.sh and install.sh fail.
const (
	codeNoBuild       remote.Code = "no-build"       // the reason is the build's name
	codeOtherPlatform remote.Code = "other-platform" // the reason is the platform
	codeCannotRun     remote.Code = "cannot-run"
	codeNoTools       remote.Code = "no-tools"
	codeDamaged       remote.Code = "damaged"
)

// Holder is dl's own holder.
type Holder struct {
	Store *holder.Store
	// Progress shows msg, with the time elapsed, until done is called.
	Progress func(msg string) (done func())
	// TakeTurns waits until no other dl on this machine is copying the holder to the workspace.
	TakeTurns func(context.Context) (done func())
}

// Name implements [holder.Holder].
func (Holder) Name() string { return "dl" }

// Drawback implements [holder.Holder].
func (Holder) Drawback() string { return "" }

// Script implements [holder.Holder].
func (Holder) Script() string { return holderScript }

// Check reports whether the workspace has the holder, or could be given it.
func (h Holder) Check(ctx context.Context) (holder.Readiness, error) {
	out, err := h.Store.Run(ctx, h.installCommand("dl_check", builds.Names()...))
	failure, coded := errors.AsType[*remote.Error](err)
	if coded {
		err = nil
	} else {
		failure = &remote.Error{}
	}
	found := holder.Readiness{Subject: "holder", Ready: err == nil, Text: strings.TrimSpace(out)}
	if why := h.unavailable(*failure); why != nil {
		found.Ready, found.Text, found.Hint = false, why.Why, why.Hint
	} else if failure.Code == codeNoBuild {
		found.Text = "the first persistent session will copy it there"
	}
	return found, err
}

// unavailable words a failure that rules the holder out, and returns nil for any other.
func (h Holder) unavailable(failure remote.Error) *holder.UnavailableError {
	switch code, where := failure.Code, h.Store.Where; {
	case len(builds.Names()) == 0:
		return &holder.UnavailableError{Why: "this dl was built without its holder", Hint: "build it with make install"}
	case code == codeOtherPlatform:
		return &holder.UnavailableError{Why: fmt.Sprintf("dl has no holder for %.40q", failure.Reason)}
	case code == codeCannotRun:
		return &holder.UnavailableError{Why: "dl's holder cannot run on " + where, Hint: "see whether its home is mounted noexec"}
	case code == codeNoTools:
		return &holder.UnavailableError{Why: where + " lacks gzip or sha256sum, so dl cannot copy its holder there", Hint: "install them"}
	}
	return nil
}

// Open implements [holder.Holder].
func (h Holder) Open(ctx context.Context, opening holder.Opening, start holder.Start) (holder.Opened, error) {
	if why := h.unavailable(remote.Error{}); why != nil {
		return holder.Opened{}, why
	}
	// A session that a script starts is still for a real terminal.
	if term := environ.Get(opening.Plan.Env.Set.Entries(), "TERM"); opening.Detached && (term == "" || term == "dumb") {
		opening.Plan = opening.Plan.WithTerm("xterm-256color")
	}
	opening.Record.Notifies = start.Notify.Line != ""
	if start.Record.Extension != "" {
		opening.Plan = withExtension(*opening.Plan, start)
	}
	return h.Store.Open(ctx, opening, h.creation(opening, start))
}

// withExtension has the agent load the extension that the holder writes into the session's folder.
func withExtension(p plan.Plan, start holder.Start) *plan.Plan {
	const file = holder.Folder + "/" + transcript.ExtensionFile
	if insert := plan.InsertArgs(p.Argv, start.Command, start.Record.ExtensionArgs, agents.FileSlot, file); insert != "" {
		p.Scripts = append(slices.Clip(p.Scripts), plan.Script{Setup: "[ ! -s " + file + " ] || " + insert})
	}
	return &p
}

func (h Holder) creation(opening holder.Opening, start holder.Start) holder.Creation {
	when := "attached" // so that the terminal sees all the output
	if opening.Detached {
		when = "now"
	}
	var agent []byte
	if opening.Record.Agent != "" {
		agent, _ = json.Marshal(wire.Agent{Rules: start.Rules, Box: start.Box, HasPrompt: start.HasPrompt, Record: start.Record}) // strings cannot fail
	}
	notify := notifyInput(start.Notify, opening.Plan.Env.Set.Entries())
	return holder.Creation{
		Holder:  h.Name(),
		Script:  createScript,
		Call:    append([]string{"dl_create", strconv.Itoa(start.Columns), strconv.Itoa(start.Rows), when, string(agent), notify}, builds.Names()...),
		Explain: h.explain,
	}
}

// explain returns the error for a failure that concerns the build, and nil for any other.
func (h Holder) explain(failure *remote.Error) error {
	if failure.Code == codeNoBuild {
		return &holder.MissingError{Install: func(ctx context.Context) error { return h.install(ctx, failure.Reason) }}
	}
	if why := h.unavailable(*failure); why != nil {
		return why
	}
	return nil
}

// install copies a build to the workspace, unless another launch does so first.
func (h Holder) install(ctx context.Context, name string) error {
	packed, err := builds.Gzipped(name)
	if err != nil {
		return fault.New(fault.NoLaunch, "%s asks for an unknown holder, %.80q", h.Store.Where, name).WithHint(`set holder = "tmux" in the config`)
	}
	defer h.Progress(fmt.Sprintf("copying dl's holder to %s, %.1f MB", h.Store.Where, float64(len(packed))/1e6))()
	defer h.TakeTurns(ctx)()
	if _, err := h.Store.Run(ctx, h.installCommand("dl_check", name)); remote.CodeOf(err) == "" {
		return err
	} else if remote.CodeOf(err) != codeNoBuild {
		return nil // the next try says why it cannot run
	}
	cmd := h.installCommand("dl_install", name)
	cmd.Stdin, cmd.Timeout = bytes.NewReader(packed), installTimeout
	_, err = h.Store.Run(ctx, cmd)
	if remote.CodeOf(err) == codeDamaged {
		return fault.New(fault.NoLaunch, "dl's holder arrived damaged on %s, and was thrown away", h.Store.Where).WithHint("try again")
	}
	return err
}

func (h Holder) installCommand(function string, args ...string) remote.Command {
	return h.Store.CommandWith(createScript+installScript, holder.Set{h}, function, args...)
}

// installTimeout lets the holder through a link of 20 kbit/s.
const installTimeout = 10 * time.Minute

// Collect returns the status, and the last lines that the command printed.
func (h Holder) Collect(ctx context.Context, s holder.Session) (holder.Outcome, error) {
	outcome, _, err := h.collect(ctx, s)
	return outcome, err
}

// collect also returns the length of the command's whole output.
func (h Holder) collect(ctx context.Context, s holder.Session) (_ holder.Outcome, length int64, err error) {
	outcome, err := h.Store.Collect(ctx, s)
	first, lines, _ := bytes.Cut(outcome.Output, []byte("\n"))
	length, _ = strconv.ParseInt(string(first), 10, 64) // the file may be missing, on a full disk
	outcome.Output = bytes.ReplaceAll(lines, []byte("\r\n"), []byte("\n"))
	return outcome, length, err
}

// Remove ends the command and its holder, and deletes the session.
func (h Holder) Remove(ctx context.Context, s holder.Session, jobs holder.Jobs) error {
	return h.Store.Remove(ctx, h, endScript, s, jobs)
}
