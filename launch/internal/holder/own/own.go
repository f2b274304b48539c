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
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/holder/own/builds"
	"aid/launch/internal/holder/own/wire"
	"aid/sshhop/environ"
	"aid/sshhop/shlib"
)

//go:embed own.sh
var holderScript string

// The exit codes of own.sh.
const (
	codeNoBuild       = 4
	codeOtherPlatform = 5
	codeCannotRun     = 6
	codeNoTools       = 7
	codeDamaged       = 8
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
func (Holder) Script() string { return shlib.ProcessFamily() + holderScript }

// Check reports whether the workspace has the holder, or could be given it.
func (h Holder) Check(ctx context.Context) (holder.Readiness, error) {
	out, code, err := h.Store.Run(ctx, h.Store.Command(holder.Set{h}, "dl_check", builds.Names()...),
		codeNoBuild, codeOtherPlatform, codeCannotRun, codeNoTools)
	found := holder.Readiness{Subject: "holder", Ready: err == nil, Text: strings.TrimSpace(out)}
	if why := h.unavailable(code, out); why != nil {
		found.Ready, found.Text, found.Hint = false, why.Why, why.Hint
	} else if code == codeNoBuild {
		found.Text = "the first persistent session will copy it there"
	}
	return found, err
}

// unavailable words an exit code that rules the holder out, and returns nil for any other.
func (h Holder) unavailable(code int, out string) *holder.UnavailableError {
	switch where := h.Store.Where; {
	case len(builds.Names()) == 0:
		return &holder.UnavailableError{Why: "this dl was built without its holder", Hint: "build it with make install"}
	case code == codeOtherPlatform:
		return &holder.UnavailableError{Why: fmt.Sprintf("dl has no holder for %.40q", strings.TrimSpace(out))}
	case code == codeCannotRun:
		return &holder.UnavailableError{Why: "dl's holder cannot run on " + where, Hint: "see whether its home is mounted noexec"}
	case code == codeNoTools:
		return &holder.UnavailableError{Why: where + " lacks gzip or sha256sum, so dl cannot copy its holder there", Hint: "install them"}
	}
	return nil
}

// Create starts a session, having copied the holder to the workspace if it is not there.
func (h Holder) Create(ctx context.Context, start holder.Start) error {
	if why := h.unavailable(0, ""); why != nil {
		return why
	}
	missing, err := h.create(ctx, start)
	// Another version of dl may delete the build between its install and its use.
	for tries := 0; missing != "" && err == nil && tries < 3; tries++ {
		if err = h.install(ctx, missing); err == nil {
			missing, err = h.create(ctx, start)
		}
	}
	if missing != "" && err == nil {
		return &holder.UnavailableError{Why: "dl's holder does not stay on " + h.Store.Where}
	}
	return err
}

// create starts a session, or else names the build that the workspace lacks.
func (h Holder) create(ctx context.Context, start holder.Start) (missing string, err error) {
	record, cmd := start.Record, start.Command
	line, err := record.Line()
	if err != nil {
		return "", err
	}
	cmd.Dirs = []string{record.Dir}
	// A session that a script starts is still for a real terminal.
	if term := environ.Get(cmd.Env, "TERM"); !start.Attaching && (term == "" || term == "dumb") {
		cmd.Env = append(slices.Clip(cmd.Env), "TERM=xterm-256color")
	}
	when := "now"
	if start.Attaching {
		when = "attached"
	}
	var agent []byte
	if record.Agent != "" {
		agent, _ = json.Marshal(wire.Agent{Rules: start.Rules, HasPrompt: start.HasPrompt}) // strings cannot fail
	}
	args := []string{record.ID, record.Name, record.Dir, strconv.Itoa(start.Columns), strconv.Itoa(start.Rows), when, string(agent)}
	create := h.Store.Command(holder.Set{h}, "dl_create", append(args, builds.Names()...)...)
	create.Stdin = strings.NewReader(line + "\n" + start.Identity.Line() + "\n" + h.Store.Hop.Script(cmd))
	out, code, err := h.Store.Run(ctx, create, codeNoBuild, codeOtherPlatform, codeCannotRun, codeNoTools)
	if why := h.unavailable(code, out); why != nil {
		return "", why
	}
	if code == codeNoBuild {
		return strings.TrimSpace(out), nil
	}
	return "", err
}

// install copies a build to the workspace, unless another launch does so first.
func (h Holder) install(ctx context.Context, name string) error {
	packed, err := builds.Gzipped(name)
	if err != nil {
		return fault.New(fault.NoLaunch, "%s asks for an unknown holder, %.80q", h.Store.Where, name).WithHint(`set holder = "tmux" in the config`)
	}
	defer h.Progress(fmt.Sprintf("copying dl's holder to %s, %.1f MB", h.Store.Where, float64(len(packed))/1e6))()
	defer h.TakeTurns(ctx)()
	if _, code, err := h.Store.Run(ctx, h.Store.Command(holder.Set{h}, "dl_check", name), codeNoBuild, codeCannotRun); code != codeNoBuild {
		return err
	}
	cmd := h.Store.Command(holder.Set{h}, "dl_install", name)
	cmd.Stdin, cmd.Timeout = bytes.NewReader(packed), installTimeout
	_, code, err := h.Store.Run(ctx, cmd, codeDamaged)
	if code == codeDamaged {
		return fault.New(fault.NoLaunch, "dl's holder arrived damaged on %s, and was thrown away", h.Store.Where).WithHint("try again")
	}
	return err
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
func (h Holder) Remove(ctx context.Context, s holder.Session) error { return h.Store.Remove(ctx, h, s) }
