package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"aid/launch"
	"aid/launch/cli/internal/foreground"
	"aid/launch/cli/internal/picker"
)

// The parts of a list that fills the screen and changes while it shows.
type (
	// Table is the list.
	Table = picker.Table
	// Page is what it shows at one moment.
	Page = picker.Page
	// Row is one row of a Page.
	Row = picker.Item
)

// CanShowTable reports whether this process has a terminal to itself, on which it can draw.
func CanShowTable() bool {
	return IsTerminal(os.Stdout) && foreground.IsOurs(int(os.Stdin.Fd())) && os.Getenv("TERM") != "dumb"
}

// Choose shows a table until the user chooses a row, and returns its name, or "" if the user quits.
func Choose(ctx context.Context, t *Table) (string, error) {
	name, err := t.Run(ctx, os.Stdin, Writer(os.Stdout))
	if errors.Is(err, picker.ErrInterrupted) {
		return "", &launch.Error{Code: cancelled}
	}
	return name, err
}

// Pause shows a line below what the terminal has on it, until Enter, Esc, q or Ctrl-C.
func Pause(ctx context.Context, line string) error {
	return picker.Pause(ctx, os.Stdin, Writer(os.Stdout), line)
}

// RunInForeground runs a line of aid's or dl's on this terminal, as a shell would, and returns its status.
//
// It gets a process group of its own. A session manager reads the agent from the environment
// of the foreground group's leader, and looks again only when that group changes.
func RunInForeground(ctx context.Context, argv []string) (int, error) {
	path, err := FindProgram(argv[0])
	if err != nil {
		return 0, err
	}
	cmd := &exec.Cmd{Path: path, Args: argv, Env: WithoutHint(os.Environ()), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	status, err := foreground.Run(ctx, int(os.Stdin.Fd()), cmd)
	if err != nil {
		return 0, fmt.Errorf("cannot run %s: %w", path, err)
	}
	return status, nil
}
