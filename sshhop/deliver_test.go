package sshhop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// never is a delay that no delivery outlasts.
const never = 24 * time.Hour

// fakeHost runs launch scripts, each of which is just the name of its claim.
type fakeHost struct {
	mu       sync.Mutex
	claimed  map[string]bool
	starts   int
	sessions []*fakeSession
}

// fakeLink says how a session's connection behaves. Each time counts from the sending of the script.
type fakeLink struct {
	arrives time.Duration  // the script reaches the host
	answer  time.Duration  // how much later its note is back
	drops   time.Duration  // the connection is reported lost; 0 for never
	refuses shell.NoteKind // the note in place of a start
	dies    string         // what the session prints before it ends, in place of running the script
}

type fakeSession struct {
	transport.Session
	host   *fakeHost
	link   fakeLink
	nonce  shell.Nonce
	out    *io.PipeReader
	notes  *io.PipeWriter
	closed chan struct{}
	end    func()
}

func (h *fakeHost) open(link fakeLink, reused bool) *pool.Session {
	s := &fakeSession{host: h, link: link, nonce: shell.NewNonce(), closed: make(chan struct{})}
	s.out, s.notes = io.Pipe()
	s.end = sync.OnceFunc(func() {
		close(s.closed)
		_ = s.notes.Close()
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	h.sessions = append(h.sessions, s)
	session := &pool.Session{Session: s, Started: func() {}}
	session.Nonce, session.Reused, session.Login.ClaimDir = s.nonce, reused, "/claims"
	return session
}

func (h *fakeHost) run(claim string, refuses shell.NoteKind) shell.NoteKind {
	h.mu.Lock()
	defer h.mu.Unlock()
	if claim != "" && h.claimed[claim] {
		return shell.Taken
	}
	h.claimed[claim] = true
	if refuses != "" {
		return refuses
	}
	h.starts++
	return shell.Start
}

// Write delivers the script even after Close, as a network may.
func (s *fakeSession) Write(script []byte) (int, error) {
	if s.link.dies != "" {
		defer s.end()
		return io.WriteString(s.notes, s.link.dies)
	}
	if s.link.drops > 0 {
		time.AfterFunc(s.link.drops, s.end)
	}
	time.Sleep(s.link.arrives)
	kind := s.host.run(string(script), s.link.refuses)
	time.Sleep(s.link.answer)
	_, err := fmt.Fprintf(s.notes, "\036%s%s 7 8 9\036", s.nonce, kind)
	return len(script), err
}

func (s *fakeSession) Stdout() io.Reader { return s.out }

func (s *fakeSession) Wait() (int, error) {
	if <-s.closed; s.link.dies != "" {
		return 2, nil
	}
	return 0, transport.ErrLost
}

func (s *fakeSession) Close() error {
	s.end()
	return nil
}

// scenario is one delivery: a first session, and a second if that is asked for.
type scenario struct {
	first, second   fakeLink
	fresh, noClaims bool
	reopenTakes     time.Duration
	reopenErr       error
	cancelAt        time.Duration
	padding         int // bytes that are added to the script
}

// played is what came of a scenario, once every script has reached the host.
type played struct {
	result         string
	took           time.Duration
	copies, starts int
}

func (s scenario) play(t *testing.T) (got played) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if s.cancelAt > 0 {
			time.AfterFunc(s.cancelAt, cancel)
		}
		host := &fakeHost{claimed: map[string]bool{}}
		d := delivery{
			pty: true, step: func(string) {},
			script: func(_ *pool.Session, claim string) string { return claim + strings.Repeat(" ", s.padding) },
			reopen: func(ctx context.Context) (*pool.Session, error) {
				select {
				case <-ctx.Done():
					return nil, ctx.Err()
				case <-time.After(s.reopenTakes):
				}
				if s.reopenErr != nil {
					return nil, s.reopenErr
				}
				return host.open(s.second, false), nil
			},
		}
		began := time.Now()
		reply := d.deliver(ctx, host.open(s.first, !s.fresh), !s.noClaims)
		got.took, got.result = time.Since(began), string(reply.note.Kind)
		if reply.err != nil {
			got.result = reply.err.Error()
		}
		if reply.attempt != nil {
			reply.attempt.discard()
		}
		for i, session := range host.sessions {
			select {
			case <-session.closed:
			default:
				t.Errorf("session %d was left open", i)
				session.end()
			}
		}
		time.Sleep(3 * never)
		host.mu.Lock()
		defer host.mu.Unlock()
		got.copies, got.starts = len(host.sessions), host.starts
	})
	return got
}

func TestDelivery(t *testing.T) {
	const ms = time.Millisecond
	quick, dead := fakeLink{arrives: 50 * ms, answer: 50 * ms}, fakeLink{arrives: never}
	const when = " as the command was starting"
	noReply := func(wait string) string { return "no reply from the host for " + wait + when }
	for name, c := range map[string]struct {
		scenario
		want played
	}{
		"a live link costs one round trip":        {scenario{first: quick}, played{"start", 100 * ms, 1, 1}},
		"a refusal is final":                      {scenario{first: fakeLink{refuses: shell.NotFound}}, played{"notfound", 0, 1, 0}},
		"a claim that cannot be made is reported": {scenario{first: fakeLink{refuses: shell.Unclaimed}}, played{"unclaimed", 0, 1, 0}},
		"a silent link gets a second copy":        {scenario{first: dead, second: quick}, played{"start", pool.Patience + 200*ms, 2, 1}},
		"a lost link gets it without the wait":    {scenario{first: fakeLink{arrives: never, drops: 10 * ms}, second: quick}, played{"start", 110 * ms, 2, 1}},
		"a slow first copy still wins":            {scenario{first: fakeLink{answer: 3 * time.Second}, second: quick}, played{"start", 3 * time.Second, 2, 1}},
		"its answer calls off a slow dial":        {scenario{first: fakeLink{answer: time.Second}, reopenTakes: never}, played{"start", time.Second, 1, 1}},
		"a start whose note is lost is unknown":   {scenario{first: fakeLink{answer: never}, second: quick}, played{noReply("20s"), replyWait, 2, 1}},
		"a failed dial is the cause":              {scenario{first: dead, reopenErr: errors.New("no route")}, played{noReply("1s") + "\nno route", pool.Patience + 100*ms, 1, 1}},
		"no copy once the claim may be gone":      {scenario{first: fakeLink{answer: never}, reopenTakes: claimLife}, played{noReply("20s") + "\n" + noReply("10m1s"), pool.Patience + claimLife, 2, 1}},
		"no copy on a new connection":             {scenario{first: dead, fresh: true}, played{noReply("20s"), replyWait, 1, 1}},
		"a large script gets more time":           {scenario{first: dead, fresh: true, padding: 1 << 20}, played{noReply("40s"), 40 * time.Second, 1, 1}},
		"no copy without a claim":                 {scenario{first: dead, noClaims: true}, played{noReply("20s"), replyWait, 1, 1}},
		"a lost link is named": {
			scenario{first: fakeLink{arrives: never, drops: ms}, fresh: true}, played{"lost the connection to the host" + when, ms, 1, 1},
		},
		"so is a session that ends, with its last words": {
			scenario{first: fakeLink{dies: "motd\r\n\x1b[1msh: cannot fork\r\n"}, fresh: true},
			played{"the session on the host ended with status 2" + when + ": sh: cannot fork", 0, 1, 0},
		},
		"a cancelled launch learns of its start": {scenario{first: quick, cancelAt: ms}, played{"start", 100 * ms, 1, 1}},
		"a cancelled launch waits only briefly":  {scenario{first: dead, fresh: true, cancelAt: ms}, played{noReply("2s"), 2001 * ms, 1, 1}},
	} {
		if got := c.play(t); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestDeliveryNeverStartsTwice(t *testing.T) {
	random := rand.New(rand.NewPCG(11, 1))
	delay := func() time.Duration {
		scales := []time.Duration{1, 100 * time.Millisecond, 2 * time.Second, time.Minute, never}
		return time.Duration(random.Int64N(int64(scales[random.IntN(len(scales))])))
	}
	link := func() fakeLink { return fakeLink{arrives: delay(), answer: delay(), drops: delay()} }
	for range 2000 {
		s := scenario{first: link(), second: link(), reopenTakes: delay(), cancelAt: delay()}
		if got := s.play(t); got.starts != 1 || strings.Contains(got.result, string(shell.Taken)) {
			t.Fatalf("%+v: got %+v, want one start, and no word of the other copy", s, got)
		}
	}
}
