package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"aid/launch"
	"aid/launch/cli/internal/foreground"
	"aid/launch/cli/internal/picker"
	"aid/sshhop/environ"
)

// PickWord is the first argument that makes a program call ServePicker.
const PickWord = "__pick"

// cancelled is the exit code after Ctrl-C or Esc, as a shell reports SIGINT.
const cancelled = 128 + int(syscall.SIGINT)

// Pick asks the user for a workspace. The caller must exec next.
//
// A session manager looks for an agent in a pane for only a few seconds after the
// pane's foreground process group changes. So the picker runs as a child in a group
// of its own. The foreground then comes back to this process just before the exec,
// however long the choice took.
func Pick(program, sshConfig string) (string, error) {
	tty := int(os.Stdin.Fd())
	if !foreground.IsOurs(tty) || !IsTerminal(os.Stderr) {
		return "", BadUsage("no workspace given, and no terminal to pick one on").
			WithHint("name one, as in `" + program + " box`; dl ls lists them")
	}
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot start the picker: %w", err)
	}
	modes, err := term.GetState(tty)
	if err != nil {
		return "", fmt.Errorf("cannot start the picker: %w", err)
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	child := exec.CommandContext(ctx, self, PickWord, sshConfig)
	child.Env = WithoutHint(os.Environ())
	child.Stdin, child.Stderr = os.Stdin, os.Stderr
	child.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Ctty: tty}
	choice, err := child.Output()

	foreground.Give(tty, syscall.Getpgrp())
	if child.ProcessState != nil && !child.ProcessState.Exited() {
		fmt.Fprint(os.Stderr, picker.Erase)
		_ = term.Restore(tty, modes) // fails only if the terminal is gone
	}
	if _, ran := errors.AsType[*exec.ExitError](err); ran || ctx.Err() != nil {
		return "", &launch.Error{Code: cancelled}
	}
	if err != nil {
		return "", fmt.Errorf("cannot start the picker: %w", err)
	}
	return string(choice), nil
}

// ServePicker is the child's side of Pick. It takes the arguments after PickWord.
func ServePicker(args []string) error {
	var items []picker.Item
	for _, ws := range launch.List(Caller(Silent{}), strings.Join(args, "")) {
		items = append(items, picker.Item{Name: ws.Name, Detail: describe(ws)})
	}
	choice, err := picker.Run(os.Stdin, os.Stderr, items)
	if err != nil {
		return fmt.Errorf("the picker failed: %w", err)
	}
	if choice == "" {
		return &launch.Error{Code: cancelled}
	}
	_, err = os.Stdout.WriteString(choice)
	return err
}

func describe(ws launch.Listed) string {
	if ws.Target == "" || ws.Target == ws.Name {
		return ws.Kind
	}
	return ws.Kind + " " + cmp.Or(ws.Repo, ws.Target)
}

// HintVariable starts the entry from which a session manager learns a pane's agent.
const HintVariable = "HERDR_AGENT="

// WithoutHint is env with no HintVariable left in it, however many it held.
func WithoutHint(env []string) []string {
	return environ.Without(env, strings.TrimSuffix(HintVariable, "="))
}
