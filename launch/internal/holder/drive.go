package holder

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"aid/agents"
	"aid/launch/internal/fault"
	"aid/launch/internal/remote"
	"aid/launch/internal/transcript"
	"aid/launch/internal/typing"
)

//go:embed drive.sh
var driveScript string

// Polled is a Holder that cannot follow a program's activity. Its sessions are listed
// with what they show, for dl to read, and [Store.Send] leaves them alone.
type Polled interface {
	Holder
	// Type pastes an input's text and then presses its keys, at once, whatever the program is doing.
	Type(ctx context.Context, s Session, input typing.Input) error
}

// codeNoAnswer is the failure of a holder that was asked to drive a session, and could not.
const codeNoAnswer remote.Code = "no-answer"

var errNoAnswer = errors.New("did not answer")

// sendTimeout has room for an agent to start, and then to begin its first turn. The holder
// goes on typing while the program goes on reading, for which each KiB adds sendTimePerKiB.
const sendTimeout, sendTimePerKiB = 3 * time.Minute, 30 * time.Second

// maxEarlyInput is how much of an input travels in a variable, which Linux limits to 128 KiB.
const maxEarlyInput = 64 << 10

func (st *Store) driveCommand(holders Set, function string, args ...string) remote.Command {
	if e := st.Expected; e != nil {
		function, args = "expect", slices.Concat(e.args(), []string{function}, args)
	}
	return st.CommandWith(checkoutScript+driveScript, holders, function, args...)
}

// asLink returns name, or "" if it has a slash. A branch's name may, and it must not lead into a session's folder.
func asLink(name string) string {
	if strings.Contains(name, "/") {
		return ""
	}
	return name
}

// Survey is List with each session's activity and checkout. Given a name, it
// returns only that session, or all of them if none has the name.
func (st *Store) Survey(ctx context.Context, holders Set, name string) ([]Session, error) {
	found, err := st.runListing(ctx, holders, st.driveCommand(holders, "survey", asLink(name)))
	// A session that an earlier dl started is given its dirLink now, at one more round trip in its life.
	var links []string
	for _, s := range found.sessions {
		if s.lacksDirLink && !strings.ContainsAny(s.Dir, "\x00\ufffd") { // JSON has replaced any invalid UTF-8
			links = append(links, s.ID, s.Dir)
		}
	}
	if err == nil && len(links) > 0 {
		found, err = st.runListing(ctx, holders, st.driveCommand(holders, "link_and_survey", append([]string{asLink(name)}, links...)...))
	}
	return found.sessions, err
}

// Peek is Survey, and also returns the session's last lines with their styles, or with 0 its screen.
func (st *Store) Peek(ctx context.Context, holders Set, name string, lines int) ([]Session, string, error) {
	return st.drive(ctx, holders, st.driveCommand(holders, "drive", asLink(name), "peek", strconv.Itoa(lines)))
}

// Send is Survey, and also types an input into the session. The receipt is the zero
// value if the session does not run, or its holder is Polled. A holder that is too old to check
// text declines it, unless it is Checked.
func (st *Store) Send(ctx context.Context, holders Set, name string, input typing.Input) (_ []Session, receipt typing.Receipt, _ error) {
	text, _ := json.Marshal(input) // strings cannot fail
	how := "send"
	if input.Answer {
		how = "ask"
	} else if input.Text != "" && !input.Checked {
		how = "submit"
	}
	cmd := st.driveCommand(holders, "drive", asLink(name), "send", how)
	early := min(len(text), maxEarlyInput)
	cmd.Env = append(cmd.Env, "DL_INPUT="+string(text[:early]))
	stdin, hangUp := heldOpen(text[early:])
	defer hangUp()
	cmd.Stdin, cmd.Timeout = stdin, sendTimeout+time.Duration(len(text)>>10)*sendTimePerKiB
	sessions, result, err := st.drive(ctx, holders, cmd)
	if how != "send" && errors.Is(err, errNoAnswer) {
		if _, polled := holders.Of(sessions[0].Record).(Polled); !polled {
			return sessions, typing.Receipt{Result: typing.Declined}, nil
		}
	}
	_ = json.Unmarshal([]byte(result), &receipt) // there may be none
	return sessions, receipt, err
}

// Turn is Survey, and also returns the agent's latest turn. Given the token of an input, it waits for that
// input's turn instead. The turn is the zero value if the holder cannot tell.
func (st *Store) Turn(ctx context.Context, holders Set, name, token string) (_ []Session, turn transcript.Turn, _ error) {
	cmd := st.driveCommand(holders, "drive", asLink(name), "turn", token)
	if token != "" {
		stdin, hangUp := heldOpen(nil)
		defer hangUp()
		cmd.Stdin, cmd.Timeout = stdin, 0
	}
	sessions, result, err := st.drive(ctx, holders, cmd)
	if errors.Is(err, errNoAnswer) {
		err = nil
	}
	_ = json.Unmarshal([]byte(result), &turn) // there may be none
	return sessions, turn, err
}

// heldOpen returns a stdin that has input, and then stays open until hangUp. A command
// with no pty gets no signal when dl is killed or loses its link. The end of its
// stdin is how it learns that nobody is waiting for it any more.
func heldOpen(input []byte) (stdin io.Reader, hangUp func()) {
	r, w := io.Pipe()
	return io.MultiReader(bytes.NewReader(input), r), func() { _ = w.Close() }
}

// drive runs cmd, which calls the function drive in drive.sh, and splits its output
// into the listing and the holder's result.
func (st *Store) drive(ctx context.Context, holders Set, cmd remote.Command) (sessions []Session, result string, err error) {
	out, err := st.Run(ctx, cmd)
	out, result, _ = strings.Cut(out, "\nresult\n")
	sessions = parseListing(out, holders).sessions
	if remote.CodeOf(err) != codeNoAnswer {
		return sessions, result, err
	}
	if len(sessions) == 1 && sessions[0].State == Running {
		return sessions, result, fault.New(fault.Failed, "the holder of session %s %w", sessions[0].Name, errNoAnswer).
			WithHint("it has just ended, is frozen, or came from an older dl; see dl ps, or attach to it")
	}
	return sessions, result, nil
}

// Watch is a session to wait for, and the activities that end the wait.
type Watch struct {
	Session Session
	For     []agents.Activity
}

// Await blocks until the watched session ends or has an activity that it is watched for,
// and then returns a Survey of name. It can return sooner, and for a Polled holder
// always does after half a second, so the caller must check the result.
func (st *Store) Await(ctx context.Context, holders Set, name string, w Watch) ([]Session, error) {
	args := []string{name, w.Session.ID, w.Session.HeldBy}
	for _, activity := range w.For {
		args = append(args, string(activity))
	}
	cmd := st.driveCommand(holders, "await", args...)
	stdin, hangUp := heldOpen(nil)
	defer hangUp()
	cmd.Stdin, cmd.Timeout = stdin, 0
	found, err := st.runListing(ctx, holders, cmd)
	return WithoutRemoved(found.sessions), err
}
