// Package doctor takes the steps of a launch one by one, and reports on each.
// It stops at the first that fails, and starts no stopped workspace.
package doctor

import (
	"cmp"
	"context"
	"fmt"

	"aid/launch/internal/config"
	"aid/launch/internal/desktop/clipboard"
	"aid/launch/internal/devpod"
	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/sshhop"
	"aid/sshhop/environ"
)

// Finding is the outcome of one check.
type Finding struct {
	Verdict    Verdict
	Check      string
	Text, Hint string
}

// Verdict says how a check went.
type Verdict string

// The verdicts. Only VerdictFail stops a launch.
const (
	VerdictOK   Verdict = "ok"
	VerdictWarn Verdict = "warn"
	VerdictFail Verdict = "fail"
)

// Doctor reports the checks that pass or earn a warning. A check that fails is
// returned as an error, and Check then still has its name.
type Doctor struct {
	Report func(Finding)
	// Check names the check under way.
	Check string
}

func (d *Doctor) pass(text string)       { d.Report(Finding{VerdictOK, d.Check, text, ""}) }
func (d *Doctor) warn(text, hint string) { d.Report(Finding{VerdictWarn, d.Check, text, hint}) }

// Conclude reports the check that failed with err, and returns an error with a code and no
// message. If none failed, it makes the last check, that of the clipboard.
func (d *Doctor) Conclude(machine localhost.Machine, err error) error {
	failure := fault.From(err)
	if failure == nil {
		d.Clipboard(machine)
		return nil
	}
	d.Report(Finding{VerdictFail, d.Check, failure.Msg, failure.Hint})
	if failure.Code == fault.Usage {
		return &fault.Error{Code: fault.Usage}
	}
	return &fault.Error{Code: fault.Failed}
}

// Config checks the user's config, and the project's.
func (d *Doctor) Config(machine localhost.Machine) error {
	d.Check = "config"
	switch cfg, err := config.Load(machine.ConfigFile(), machine.Dir); {
	case err != nil:
		return err
	case localhost.Exists(cfg.Path):
		d.pass(cfg.Path)
	default:
		d.pass("the defaults, as there is no " + cfg.Path)
	}
	return nil
}

// Machine checks what launches need on this machine. sshConfig is the file in force, or "".
func (d *Doctor) Machine(ctx context.Context, machine localhost.Machine, sshConfig string) error {
	d.Check = "ssh"
	if path := environ.LookPath(machine.Environ, "ssh"); path != "" {
		d.pass(path)
	} else {
		d.warn("not installed, so only a plain ssh config can be read", "install OpenSSH's client")
	}

	d.Check = "ssh config"
	hop, err := sshhop.New(ctx, sshhop.Destination{Host: "localhost", ConfigFile: sshConfig}, sshhop.Options{Environ: machine.Environ})
	if err != nil {
		return err
	}
	hop.Close()
	aliases, err := sshhop.Aliases(sshConfig, machine.Environ)
	if err != nil {
		return err
	}
	d.pass(fmt.Sprintf("%s, Host aliases: %d", cmp.Or(sshConfig, "~/.ssh/config"), len(aliases)))

	d.Check = "sockets"
	if dir := machine.RunDir(); dir != "" {
		d.pass(dir)
	} else {
		d.warn("no private folder, so every launch logs in anew", "point XDG_RUNTIME_DIR at a short path that only you can enter")
	}

	for _, engine := range devpod.Engines {
		d.Check = engine.Name
		d.pass(cmp.Or(environ.LookPath(machine.Environ, engine.Name), "not installed; folders and repositories need devpod or Devsy"))
	}
	return nil
}

// Clipboard says which program reads a pasted image, or which is missing. It never fails.
func (d *Doctor) Clipboard(machine localhost.Machine) {
	d.Check = "clipboard"
	board := clipboard.Find(machine, nil)
	if program, hint := board.Missing(); program != "" {
		d.warn(program+" is not installed, so Ctrl-V cannot send an image", hint)
		return
	}
	d.pass(cmp.Or(board.Program(), "none, as there is no display; a dropped file is still sent"))
}
