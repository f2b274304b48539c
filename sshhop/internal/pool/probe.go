package pool

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"time"

	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// probe is one reading of the login environment, which launches share.
type probe struct {
	slot  *slot
	born  time.Time
	done  *outcome
	login shell.Login
	// bare means that it only makes the folder for claims, and runs no login.
	bare bool
}

// serves reports whether pr, which may be nil, finds all that req needs.
func (pr *probe) serves(req Request) bool { return pr != nil && (!pr.bare || req.OwnLogin) }

// newProbe starts a probe for req in a slot that is reserved on l.
func (p *Pool) newProbe(l *link, req Request) *probe {
	bare := req.OwnLogin
	var use purpose
	if !req.Unproven {
		use.headStart = func(nonce shell.Nonce) string { return shell.ProbeHeadStart(nonce, firstSteps(nonce, bare)) }
	}
	pr := &probe{slot: p.start(l, use), born: time.Now(), done: newOutcome(), bare: bare}
	go func() {
		<-pr.slot.ready.known
		err := pr.slot.ready.err
		if err == nil {
			pr.login, err = readLogin(pr.slot, bare)
		}
		if err != nil {
			p.forget(pr)
		}
		pr.done.set(err)
		// A session that is closed before it ends keeps its place on the server.
		select {
		case <-pr.slot.ended.known:
		case <-time.After(fallbackWait):
		}
		_ = pr.slot.Close()
	}()
	return pr
}

// expired reports whether a launch must wait for a new probe. It need not if it can
// check the start-up files for itself, and refresh will see to the rest.
func (p *Pool) expired(pr *probe) bool {
	checkable := isClosed(pr.done.known) && pr.login.Files.Stamp != "" && p.opts.WarmFor > 0
	return !checkable && age(pr.born) > maxLoginAge
}

// refresh replaces the old probe that a launch has just used, and the spares that are
// as old. This catches the changes that the times of the start-up files do not show.
func (p *Pool) refresh(old *probe) {
	p.mu.Lock()
	defer p.mu.Unlock()
	defer func() { p.refreshing = false }()
	if p.probe != old {
		return
	}
	l := p.spareLink()
	if l == nil {
		p.probe = nil // the next launch makes room for its own
		return
	}
	next := p.newProbe(l, Request{})
	p.mu.Unlock()
	<-next.done.known
	p.mu.Lock()
	if next.done.err == nil && !l.retired && p.probe == old {
		p.probe = next
		p.dropSpares(func(s *slot) bool { return age(s.born) > maxLoginAge })
		go p.refill()
	}
}

type slowLoginKey struct{}

// OnSlowLogin returns a context with which Open calls report if the start-up files
// keep it waiting.
func OnSlowLogin(ctx context.Context, report func()) context.Context {
	return context.WithValue(ctx, slowLoginKey{}, report)
}

// ReportSlowLogin calls the function that OnSlowLogin put into ctx, if there is one.
func ReportSlowLogin(ctx context.Context) {
	if report, ok := ctx.Value(slowLoginKey{}).(func()); ok {
		report()
	}
}

func (p *Pool) forget(pr *probe) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.probe == pr {
		p.probe = nil
	}
}

// firstSteps is the part of a probe that depends on no answer.
func firstSteps(nonce shell.Nonce, bare bool) string {
	script := shell.Probe{Nonce: nonce}
	if bare {
		return script.Begin()
	}
	return script.Begin() + script.Try(shell.Interactive)
}

func readLogin(s *slot, bare bool) (shell.Login, error) {
	defer s.CloseWrite() //nolint:errcheck // the answer is in by then
	done := make(chan struct{})
	defer close(done)
	script := shell.Probe{Nonce: s.nonce}
	stdout, stderr := collect(io.MultiReader(bytes.NewReader(s.unread), s.Stdout()), done), collect(s.Stderr(), done)
	send := func(text string) { _, _ = io.WriteString(s, text) } // a failure ends the answers too

	hung := false
	works := func(way shell.ProbeWay, wait time.Duration) bool {
		over := stdout.await(wait, func(seen []byte) bool { return script.Answered(seen) || script.Over(seen, way) })
		// The files may clean up as their shell ends, and the launch must see what is left.
		over = over && stdout.await(fallbackWait, func(seen []byte) bool { return script.Over(seen, way) })
		hung = hung || !over
		return script.Answered(stdout.seen)
	}
	try := func(way shell.ProbeWay, wait time.Duration) bool {
		send(script.Try(way))
		return works(way, wait)
	}
	if !s.probing {
		send(firstSteps(s.nonce, bare))
	}
	var trouble string
	if !bare && !works(shell.Interactive, probeWait) && (hung || !try(shell.Typed, probeWait)) {
		trouble = "the shell's start-up files ended it early"
		if hung {
			trouble = fmt.Sprintf("the shell's start-up files did not finish within %v", probeWait)
		}
		try(shell.Quiet, fallbackWait)
	}
	if (!stderr.await(fallbackWait, script.Begun) || trouble != "") && s.link.ended() {
		return shell.Login{}, transport.ErrLost
	}
	if !hung {
		send(script.Finish())
	}
	login := script.Login(stdout.seen, stderr.seen, trouble)
	login.TimedOut = hung && trouble != ""
	return login, nil
}

// answer gathers a stream, so that it can be waited on with a time limit.
type answer struct {
	chunks <-chan []byte
	seen   []byte
}

func collect(r io.Reader, done <-chan struct{}) *answer {
	chunks := make(chan []byte)
	go func() {
		defer close(chunks)
		buf := make([]byte, 16<<10)
		for {
			n, err := r.Read(buf)
			select {
			case chunks <- bytes.Clone(buf[:n]):
			case <-done:
			}
			if err != nil {
				return
			}
		}
	}()
	return &answer{chunks: chunks}
}

func (a *answer) await(wait time.Duration, complete func([]byte) bool) bool {
	const most = 2 << 20 // a start-up file may print without end
	limit := time.After(wait)
	for !complete(a.seen) {
		select {
		case chunk, ok := <-a.chunks:
			if !ok {
				return false
			}
			if len(a.seen) > most {
				a.seen = bytes.Clone(a.seen[most/2:])
			}
			a.seen = append(a.seen, chunk...)
		case <-limit:
			return false
		}
	}
	return true
}
