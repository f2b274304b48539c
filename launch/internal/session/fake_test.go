package session

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"aid/agents"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/localhost"
	"aid/launch/internal/transcript"
	"aid/launch/internal/typing"
	"aid/sshhop"
)

// reply is what a fakeHost answers to one call.
type reply struct {
	sessions []Session
	receipt  typing.Receipt
	output   string
	turn     transcript.Turn
	err      error
}

func listing(sessions ...Session) reply { return reply{sessions: sessions} }

var (
	errDropped = &sshhop.Error{Stage: sshhop.StageLost, Msg: "lost the connection"}
	drop       = reply{err: errDropped}
)

// fakeHost is the far end of an Account, and its user. It gives its replies in turn, and logs what it is asked and told.
type fakeHost struct {
	t       *testing.T
	replies []reply
	// reconnectErr is the result of each reconnect, and typeErr that of typing into a polled session.
	reconnectErr, typeErr error

	mu           sync.Mutex // guards the rest
	calls, notes []string
	tokens       []string
}

func testMachine(t *testing.T) localhost.Machine {
	return localhost.Machine{Environ: []string{"HOME=" + t.TempDir()}}
}

// newAccount returns the account me@box, whose host gives these replies.
func newAccount(t *testing.T, replies ...reply) (*Account, *fakeHost) {
	host := &fakeHost{t: t, replies: replies}
	return host.open(testMachine(t), "box"), host
}

func (h *fakeHost) open(m localhost.Machine, address string) *Account {
	a := Open(Options{Machine: m, UI: h, Name: address, Route: Route{Address: address}, Agent: testAgent})
	a.id = "me@box"
	a.driver, a.seen.file = h, a.files().seen()
	a.holders = holder.Set{fakeHolder{host: h, name: "own"}, fakePolled{fakeHolder{host: h, name: "tmux"}}}
	a.reconnect = func(context.Context) error {
		h.log("reconnect")
		return h.reconnectErr
	}
	return a
}

// testAgent has a prompt box only under the name "boxed".
func testAgent(name string) (row agents.Agent) {
	if name != "" {
		row.Activity = []agents.Rule{{Is: agents.Blocked, Screen: `\?`, Asks: `(.*\?)`}, {Is: agents.Working, Screen: "busy"}, {Is: agents.Idle, Screen: ">"}}
	}
	if name == "recorded" {
		row.Record.Entries = []agents.EntryRule{{}}
	}
	if name == "boxed" {
		row.Box = agents.PromptBox{Draft: `>(.*)\z`, Clear: "C-c", BangPrefix: " "}
	}
	return row
}

func (h *fakeHost) log(call string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.calls = append(h.calls, call)
}

// next gives the next reply. Running out of them is a failure, which ends the call.
func (h *fakeHost) next(call string) (r reply) {
	h.log(call)
	if len(h.replies) == 0 {
		h.t.Errorf("no reply is left for: %s", h.asked())
		return reply{err: context.Canceled}
	}
	r, h.replies = h.replies[0], h.replies[1:]
	r.sessions = slices.Clone(r.sessions)
	return r
}

func (h *fakeHost) asked() string { return strings.Join(h.calls, "; ") }

func (h *fakeHost) List(context.Context, holder.Set) ([]Session, error) {
	r := h.next("list")
	return r.sessions, r.err
}

func (h *fakeHost) Survey(context.Context, holder.Set, string) ([]Session, error) {
	r := h.next("survey")
	return r.sessions, r.err
}

func (h *fakeHost) Await(_ context.Context, _ holder.Set, _ string, w holder.Watch) ([]Session, error) {
	call := fmt.Sprint("await ", w.Session.Name, w.For)
	if w.Session.HeldBy == "tmux" {
		time.Sleep(time.Second / 2)
	}
	r := h.next(call)
	return r.sessions, r.err
}

func (h *fakeHost) Peek(context.Context, holder.Set, string, int) ([]Session, string, error) {
	r := h.next("peek")
	return r.sessions, r.output, r.err
}

func (h *fakeHost) Send(_ context.Context, _ holder.Set, _ string, input typing.Input) ([]Session, typing.Receipt, error) {
	h.tokens = append(h.tokens, input.Token)
	r := h.next("send")
	return r.sessions, r.receipt, r.err
}

func (h *fakeHost) Turn(_ context.Context, _ holder.Set, _, token string) ([]Session, transcript.Turn, error) {
	h.tokens = append(h.tokens, token)
	r := h.next("turn")
	return r.sessions, r.turn, r.err
}

func (h *fakeHost) CompareCheckout(context.Context, Session) (start, now *holder.GitStatus, err error) {
	return nil, nil, h.next("compare").err
}

func (h *fakeHost) Note(msg string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.notes = append(h.notes, msg)
}

func (h *fakeHost) Warn(msg string)               { h.Note(msg) }
func (h *fakeHost) Progress(string) (done func()) { return func() {} }

// fakeHolder has only the methods that need no terminal.
type fakeHolder struct {
	holder.Holder
	host *fakeHost
	name string
}

func (h fakeHolder) Name() string { return h.name }

func (h fakeHolder) Remove(_ context.Context, s Session, _ holder.Jobs) error {
	h.host.log("remove " + s.Name)
	return nil
}

type fakePolled struct{ fakeHolder }

func (h fakePolled) Type(_ context.Context, s Session, _ typing.Input) error {
	h.host.log("type " + s.Name)
	return h.host.typeErr
}

func inState(name string, state holder.State) Session {
	s := Session{Record: holder.Record{ID: "id-" + name, Name: name}, HeldBy: "own", State: state}
	s.Doing.Activity = agents.Unknown
	return s
}

func doing(name string, activity agents.Activity) Session {
	s := inState(name, holder.Running)
	s.Doing.Activity = activity
	return s
}

func working(name string) Session { return doing(name, agents.Working) }
func idle(name string) Session    { return doing(name, agents.Idle) }
func blocked(name string) Session { return doing(name, agents.Blocked) }
func ended(name string) Session   { return inState(name, holder.Ended) }
func lost(name string) Session    { return inState(name, holder.Lost) }
func damaged(name string) Session {
	return Session{Record: holder.Record{Name: name}, State: holder.Unknown}
}

// showing is an agent in tmux, whose activity dl has to read from its screen.
func showing(name, screen string) Session {
	s := inState(name, holder.Running)
	s.Holder, s.HeldBy, s.Agent, s.Shown.Screen = "tmux", "tmux", "claude", screen
	return s
}

// namesake is a new session that has taken the name of s.
func namesake(s Session) Session {
	s.ID += "-2"
	return s
}

// outcome is result, or for an error its exit code, message and hint.
func outcome(result string, err error) string {
	if failure := fault.From(err); failure != nil {
		return fmt.Sprintf("%d: %s (%s)", failure.Code, failure.Msg, failure.Hint)
	}
	return result
}

func wantPrefix(t *testing.T, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, want) || want == "" && got != "" {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func wantEqual(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %q\nwant %q", what, got, want)
	}
}
