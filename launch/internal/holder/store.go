package holder

import (
	"context"
	_ "embed"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/plan"
	"aid/launch/internal/remote"
	"aid/sshhop"
	"aid/sshhop/shellword"
	"aid/sshhop/shlib"
)

var (
	//go:embed roots.sh
	rootsScript string
	//go:embed store.sh
	storeScript string
	//go:embed attach.sh
	attachScript string
	//go:embed remove.sh
	removeScript string
)

const (
	// codeRemoved is the failure of a script whose session is gone.
	codeRemoved remote.Code = "removed"
	// codeSurvivors is that of a removal which cannot end some processes. The reason has their ids.
	codeSurvivors remote.Code = "survivors"
)

// attachStatus has the exit statuses with which an attach says why it stopped. It runs on the
// user's terminal, where it has no stderr of its own to fail on. The script is given their names.
var attachStatus = []struct {
	name   string
	status int
	reason Reason
}{{"ended", 10, Exited}, {"taken_over", 11, TakenOver}, {"removed", 12, Removed}, {"lost", 13, Died}}

// scriptTimeout bounds each run of the script, short of an attach, unless it has a bound of its own.
const scriptTimeout = 30 * time.Second

// Store is the folder in a workspace that has an account's sessions. It runs
// store.sh there, together with the scripts of the holders.
type Store struct {
	Hop *sshhop.Hop
	// Runner, if set, takes the place of Hop for the scripts that need no terminal.
	Runner remote.Runner
	// Where names the workspace in messages.
	Where string
	// Client is a plain word that tells this machine from others which lend the sessions an
	// ssh-agent. It is "local" if Hop is this machine, and empty if Hop forwards none.
	Client string
	// Unset names the variables that not even a holder may inherit.
	Unset []string
	// Answering, if set, is called whenever a script's output arrives.
	Answering func()
	// Expected, if set, is checked before each survey and before a session is driven.
	Expected *Expected

	// root is where the first List would put a new session. It depends on the login
	// environment, which a later connection may fail to read.
	root string
	// begun is the attach that Open has started, until Attach takes it.
	begun *sshhop.Begun
}

// Command calls a function of store.sh or of the holders' scripts. The text goes
// in the environment, to keep the output of ps there readable.
func (st *Store) Command(holders Set, function string, args ...string) remote.Command {
	return st.CommandWith("", holders, function, args...)
}

// CommandWith is Command with more of the script, which not every call needs.
func (st *Store) CommandWith(more string, holders Set, function string, args ...string) remote.Command {
	cmd := remote.Script("dl-sessions", `eval "unset DL_SESSIONS; $DL_SESSIONS"; "$@"`, append([]string{function}, args...)...)
	cmd.Env, cmd.Timeout = []string{"DL_SESSIONS=" + script(more, holders), "DL_ROOT=" + st.root}, scriptTimeout
	return cmd
}

func script(more string, holders Set) string {
	text := remote.FailFunction + rootsScript + storeScript + holderFunction(holders)
	for _, h := range holders {
		text += h.Script()
	}
	for _, s := range attachStatus {
		text += s.name + "=" + strconv.Itoa(s.status) + "\n"
	}
	return shlib.Compact(text + more)
}

// holderFunction defines "choose_holder RECORD", which sets held_by. It is given the
// exact start of each holder's records, so that the scripts need not read JSON.
func holderFunction(holders Set) string {
	var cases strings.Builder
	for _, h := range holders {
		cases.WriteString("(" + shellword.Quote(lineStart(holders.Label(h))) + "*'}') held_by=" + h.Name() + " ;; ")
	}
	return "choose_holder() { case $1 in " + cases.String() + "(*) held_by= ;; esac; }\n"
}

// storePiece is a piece of a command's Library, which sets dl_store to the script of an attach.
func storePiece(holders Set) string {
	return "dl_store=" + shellword.Quote(script(attachScript, holders))
}

// Folder is a word of sh for the session's folder, in the Setup of a session's command.
const Folder = `"$dl_session_folder"`

// InFolder makes cmd run in the folder of s.
func (st *Store) InFolder(s Session, cmd sshhop.Command) sshhop.Command {
	outer := st.Command(nil, "in_folder", append([]string{s.ID}, cmd.Argv...)...)
	cmd.Argv, cmd.Env = outer.Argv, slices.Concat(cmd.Env, outer.Env)
	return cmd
}

// Run runs a Command, and returns its output, even if it fails. A failure with a code is
// a *remote.Error, for the caller to word.
func (st *Store) Run(ctx context.Context, cmd remote.Command) (string, error) {
	out := answer{arriving: st.Answering}
	cmd.Stdout = &out
	err := remote.Run(ctx, st.runner(), cmd)
	return string(out.text), st.worded(err)
}

func (st *Store) runner() remote.Runner {
	if st.Runner != nil {
		return st.Runner
	}
	return remote.HopRunner{Hop: st.Hop, Unset: st.Unset, Resumable: true}
}

// worded returns err, or for a script's failure with no code an error for the user.
func (st *Store) worded(err error) error {
	if failure, ok := errors.AsType[*remote.Error](err); ok && failure.Code == "" {
		return st.failure(failure.Reason)
	}
	return err
}

// answer collects a script's output.
type answer struct {
	text     []byte
	arriving func()
}

func (a *answer) Write(p []byte) (int, error) {
	if a.text = append(a.text, p...); a.arriving != nil {
		a.arriving()
	}
	return len(p), nil
}

// runListing runs a Command that prints a listing, and fails if that is not whole.
func (st *Store) runListing(ctx context.Context, holders Set, cmd remote.Command) (listing, error) {
	out, err := st.Run(ctx, cmd)
	found := parseListing(out, holders)
	if err == nil && found.unanswered != 0 {
		err = fault.New(fault.Failed, "%s could not list all of its sessions", st.Where).WithHint("see whether it is short of processes, and try again")
	}
	return found, err
}

// failure is the error for a script that has failed in a way that dl does not expect.
func (st *Store) failure(complaint string) error {
	return fault.New(fault.NoLaunch, "cannot keep sessions on %s: %q", st.Where, complaint).
		WithHint("check that ~/.local/state there can be written to")
}

// List returns the sessions of every holder, oldest first, in one round trip.
func (st *Store) List(ctx context.Context, holders Set) ([]Session, error) {
	found, err := st.runListing(ctx, holders, st.Command(holders, "list"))
	if err != nil {
		return nil, err
	}
	st.root = found.root
	return found.sessions, nil
}

// ListOnTheWay returns a script with which a launch lists the sessions before it starts, at no cost in
// round trips. answer reads what it says, and gives listed the sessions, less Attached, and the directory that the launch starts in.
func ListOnTheWay(holders Set, listed func(sessions []Session, dir string)) (_ plan.Script, answer func(string)) {
	const dirMark = "\ndir "
	return plan.Script{
			Library: []string{storePiece(holders)},
			Enter:   `hop_answer "$(eval "$dl_store ask=say_if_gone; list" </dev/null 2>/dev/null)` + dirMark + `$(pwd -P)"`,
		}, func(text string) {
			out, dir, _ := strings.Cut(text, dirMark)
			listed(parseListing(out, holders).sessions, dir)
		}
}

// AttachCommand makes a the session's owner, and has h's script show the session.
// That script's function is given arg.
func (st *Store) AttachCommand(h Holder, a Attachment, returning bool, arg string) sshhop.Command {
	s := a.Session
	return st.attachCommand(Set{h}, a, s.Owner, strconv.FormatBool(returning), arg, h.Name(), s.ID, s.Name)
}

func (st *Store) attachCommand(holders Set, a Attachment, args ...string) sshhop.Command {
	call := st.CommandWith(attachScript, holders, "attach", append([]string{a.Token}, args...)...)
	cmd := sshhop.Command{Argv: call.Argv, Unset: st.Unset, Resumable: true}
	cmd.Env = slices.Concat(call.Env, a.Env, []string{"DL_IDENTITY=" + a.Identity.Line(), "DL_CLIENT=" + st.Client})
	if a.BringsRelay {
		cmd.Env = append(cmd.Env, "DL_BRINGS_RELAY=yes")
	}
	cmd.TTY = true
	return cmd
}

// Attach runs an AttachCommand, or goes on with the one that Open has started, and returns
// why it ended. If that is the command's end, collect has the outcome.
func (st *Store) Attach(
	ctx context.Context, cmd sshhop.Command, streams sshhop.Streams, collect func(context.Context) (Outcome, error),
) (_ Outcome, err error) {
	var code int
	if begun := st.begun; begun != nil {
		st.begun = nil
		code, err = begun.Run(ctx, streams)
	} else {
		code, err = st.Hop.Run(ctx, cmd, streams)
	}
	if err != nil {
		return Outcome{}, err
	}
	for _, s := range attachStatus {
		if s.status == code && s.reason == Exited {
			return collect(ctx)
		} else if s.status == code {
			return Outcome{Reason: s.reason}, nil
		}
	}
	return Outcome{Reason: Interrupted}, nil
}

// Collect reads the status and the output that an ended session has left.
func (st *Store) Collect(ctx context.Context, s Session) (Outcome, error) {
	out, err := st.Run(ctx, st.Command(nil, "result", s.ID))
	if remote.CodeOf(err) == codeRemoved {
		return Outcome{Reason: Removed}, nil
	} else if err != nil {
		return Outcome{}, err
	}
	first, output, _ := strings.Cut(out, "\n")
	if status, err := strconv.Atoi(first); err == nil {
		return Outcome{Reason: Exited, Status: status, Output: []byte(output)}, nil
	}
	return Outcome{Reason: Died}, nil
}

// Remove ends a session if it runs, and deletes it. endScript is what remove.sh asks of h.
func (st *Store) Remove(ctx context.Context, h Holder, endScript string, s Session, jobs Jobs) error {
	_, err := st.Run(ctx, st.CommandWith(shlib.ProcessFamily()+removeScript+endScript, Set{h}, "remove", h.Name(), s.ID, s.Name, string(jobs)))
	if failure, ok := errors.AsType[*remote.Error](err); ok && failure.Code == codeSurvivors {
		return fault.New(fault.Failed, "session %s on %s has processes that cannot be killed: %.200q", s.Name, st.Where, failure.Reason).
			WithHint("they may be another user's; end them there, and try again")
	}
	return err
}

// Close lets go of an attach that Open has started, if it was never shown.
func (st *Store) Close() {
	if st.begun != nil {
		st.begun.Close()
	}
}
