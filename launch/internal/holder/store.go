package holder

import (
	"cmp"
	"context"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"time"

	"aid/launch/internal/fault"
	"aid/sshhop"
	"aid/sshhop/shlib"
)

var (
	//go:embed roots.sh
	rootsScript string
	//go:embed store.sh
	storeScript string
	//go:embed checkout.sh
	checkoutScript string
)

// The exit codes of store.sh. A holder's own script may use 4 to 9.
const (
	codeNameTaken = 3
	codeEnded     = 10
	codeTakenOver = 11
	codeRemoved   = 12
	codeLost      = 13
)

// scriptTimeout bounds each run of the script, short of an attach, unless it has a bound of its own.
const scriptTimeout = 30 * time.Second

// Store is the folder in a workspace that has an account's sessions. It runs
// store.sh there, together with the scripts of the holders.
type Store struct {
	Hop *sshhop.Hop
	// Where names the workspace in messages.
	Where string
	// Unset names the variables that not even a holder may inherit.
	Unset []string

	// root is where the first List would put a new session. It depends on the login
	// environment, which a later connection may fail to read.
	root string
}

// Command calls a function of store.sh or of the holders' scripts. The text goes
// in the environment, to keep the output of ps there readable.
func (st *Store) Command(holders Set, function string, args ...string) sshhop.Command {
	return st.command("", holders, function, args...)
}

// command is Command with more of the script, which not every call needs.
func (st *Store) command(more string, holders Set, function string, args ...string) sshhop.Command {
	script, names := rootsScript+storeScript+checkoutScript+more, ""
	for _, h := range holders {
		script, names = script+h.Script(), names+h.Name()+" "
	}
	script += "holders='" + names + "'\n"
	return sshhop.Command{
		Argv:      append([]string{"sh", "-c", `eval "unset DL_SESSIONS; $DL_SESSIONS"; "$@"`, "dl-sessions", function}, args...),
		Env:       []string{"DL_SESSIONS=" + shlib.Compact(script), "DL_ROOT=" + st.root},
		Unset:     st.Unset,
		Resumable: true,
	}
}

// Folder is a word of sh for the session's folder, in the Setup of a session's command.
const Folder = `"$dl_session_folder"`

// InFolder makes cmd run in the folder of s.
func (st *Store) InFolder(s Session, cmd sshhop.Command) sshhop.Command {
	outer := st.Command(nil, "in_folder", append([]string{s.ID}, cmd.Argv...)...)
	cmd.Argv, cmd.Env = outer.Argv, slices.Concat(cmd.Env, outer.Env)
	return cmd
}

// Run runs a Command, and returns its output and exit code. A code other than 0
// is an error, unless it is among expected.
func (st *Store) Run(ctx context.Context, cmd sshhop.Command, expected ...int) (out string, code int, err error) {
	cmd.Timeout = cmp.Or(cmd.Timeout, scriptTimeout)
	return st.runUnbounded(ctx, cmd, expected...)
}

func (st *Store) runUnbounded(ctx context.Context, cmd sshhop.Command, expected ...int) (out string, code int, err error) {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	code, err = st.Hop.Run(ctx, cmd)
	switch {
	case err != nil:
		return "", 0, err
	case code == 0 || slices.Contains(expected, code):
		return stdout.String(), code, nil
	case code == codeNameTaken:
		return "", code, ErrNameTaken
	}
	complaint, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
	return "", code, fault.New(fault.NoLaunch, "cannot keep sessions on %s: %q (status %d)", st.Where, complaint, code).
		WithHint("check that ~/.local/state there can be written to")
}

// List returns the sessions of every holder, oldest first, in one round trip.
func (st *Store) List(ctx context.Context, holders Set) ([]Session, error) {
	out, _, err := st.Run(ctx, st.Command(holders, "list"))
	if err != nil {
		return nil, err
	}
	var sessions []Session
	st.root, sessions = parseListing(out, holders)
	return sessions, nil
}

// AttachCommand makes a the session's owner, and has h's script show the session.
// That script's function is given arg.
func (st *Store) AttachCommand(h Holder, a Attachment, returning bool, arg string) sshhop.Command {
	s := a.Session
	cmd := st.Command(Set{h}, "attach", h.Name(), s.ID, s.Name, a.Token, s.Owner, strconv.FormatBool(returning), arg)
	cmd.Env = slices.Concat(cmd.Env, a.Env, []string{"DL_IDENTITY=" + a.Identity.Line()})
	cmd.TTY, cmd.Stdin, cmd.Stdout, cmd.Started = true, a.Stdin, a.Stdout, a.Started
	cmd.DetachKey, cmd.Input, cmd.Output = a.DetachKey, a.Input, a.Output
	return cmd
}

// Attach runs an AttachCommand, and returns why it ended. If that is the command's end, collect has the outcome.
func (st *Store) Attach(ctx context.Context, cmd sshhop.Command, collect func(context.Context) (Outcome, error)) (Outcome, error) {
	code, err := st.Hop.Run(ctx, cmd)
	if err != nil {
		return Outcome{}, err
	}
	switch code {
	case codeEnded:
		return collect(ctx)
	case codeTakenOver:
		return Outcome{Reason: TakenOver}, nil
	case codeRemoved:
		return Outcome{Reason: Removed}, nil
	case codeLost:
		return Outcome{Reason: Died}, nil
	}
	return Outcome{Reason: Interrupted}, nil
}

// Collect reads the status and the output that an ended session has left.
func (st *Store) Collect(ctx context.Context, s Session) (Outcome, error) {
	out, code, err := st.Run(ctx, st.Command(nil, "result", s.ID), codeRemoved)
	if err != nil {
		return Outcome{}, err
	}
	if code == codeRemoved {
		return Outcome{Reason: Removed}, nil
	}
	first, output, _ := strings.Cut(out, "\n")
	if status, err := strconv.Atoi(first); err == nil {
		return Outcome{Reason: Exited, Status: status, Output: []byte(output)}, nil
	}
	return Outcome{Reason: Died}, nil
}

// Remove has h's script end a session if it runs, and deletes the session.
func (st *Store) Remove(ctx context.Context, h Holder, s Session) error {
	_, _, err := st.Run(ctx, st.Command(Set{h}, "remove", h.Name(), s.ID, s.Name))
	return err
}
