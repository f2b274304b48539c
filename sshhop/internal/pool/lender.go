package pool

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"aid/sshhop/internal/transport"
)

// The lines that a lending script prints. sshhop's Hop.LendAgent describes them.
const lineLent, lineIdle = "lent", "idle"

// lender runs the script that offers the forwarded ssh-agent to commands which have outlived
// their launch. A Pool has one at most, however many of those there are, as it takes a slot.
type lender struct {
	script string        // the latest; protected by Pool.mu
	asked  chan struct{} // holds a value while a call of Lend has not reached the script
	stop   func()
	done   chan struct{}
}

// Lend runs a lending script until that is idle, the Pool is retired, or no connection is left.
// It never dials. If a script runs already, Lend has it look again, and returns at once.
func (p *Pool) Lend(script string) {
	p.mu.Lock()
	if l := p.lender; l != nil {
		l.script = script
		select {
		case l.asked <- struct{}{}:
		default:
		}
		p.mu.Unlock()
		return
	}
	ctx, stop := context.WithCancel(context.Background())
	l := &lender{script: script, asked: make(chan struct{}, 1), stop: stop, done: make(chan struct{})}
	p.lender = l
	p.mu.Unlock()

	defer close(l.done)
	defer stop()
	for again := true; again; {
		p.runLender(ctx, l)
		p.mu.Lock()
		if again = len(l.asked) > 0 && ctx.Err() == nil; !again && p.lender == l {
			p.lender = nil
		}
		p.mu.Unlock()
	}
}

// stopLending ends the lending script, and gives it a moment to take the ssh-agent back.
func (p *Pool) stopLending() {
	p.mu.Lock()
	l := p.lender
	p.lender = nil
	p.mu.Unlock()
	if l != nil {
		l.stop()
		<-l.done
	}
}

// runLender runs the script, and moves it to another connection whenever its own will no longer do.
func (p *Pool) runLender(ctx context.Context, l *lender) {
	var previous *lending
	defer func() { previous.end() }()
	for {
		select {
		case <-l.asked: // a script that starts now answers that call too
		default:
		}
		s := p.awaitSlot(ctx)
		if s == nil {
			return
		}
		p.mu.Lock()
		script := l.script
		p.mu.Unlock()
		current := startLending(s, script)
		// The previous script ends only now, so that the keys are never away.
		lent := current.awaitLent(ctx)
		previous.end()
		if previous = current; lent && !p.followLending(ctx, l, current) || !lent && !s.link.ended() {
			return
		}
	}
}

// followLending passes calls of Lend on to a running script. It reports whether another must take its place.
func (p *Pool) followLending(ctx context.Context, l *lender, run *lending) (replace bool) {
	for {
		p.mu.Lock()
		superseded, changed := run.slot.link.retired && p.hasCurrentLink(), p.changed
		p.mu.Unlock()
		if superseded {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		case line, open := <-run.lines:
			if !open {
				// The server may close a session for being quiet. Any other status is the script's own failure.
				status, err := run.slot.Wait()
				return err != nil || status == transport.NoStatus
			}
			if line == lineIdle {
				return false
			}
		case <-l.asked:
			select {
			case run.input <- "\n":
			case <-ctx.Done():
			}
			if !run.awaitLent(ctx) {
				return true
			}
		}
	}
}

// awaitSlot returns a ready slot on a connection that is not retired, or nil once there is no such connection.
func (p *Pool) awaitSlot(ctx context.Context) *slot {
	for ctx.Err() == nil {
		s := p.takeSpare(Request{Control: true})
		if s == nil {
			l := p.awaitLink(ctx)
			if l == nil {
				return nil
			}
			s = p.start(l, purpose{})
		}
		select {
		case <-s.ready.known:
			if s.ready.err == nil {
				return s
			}
		case <-ctx.Done():
		}
		_ = s.Close()
		if !errors.Is(s.ready.err, errAgain) && !s.link.ended() {
			return nil
		}
	}
	return nil
}

// awaitLink reserves a slot as soon as there is room for one.
func (p *Pool) awaitLink(ctx context.Context) *link {
	for ctx.Err() == nil {
		p.mu.Lock()
		if i := slices.IndexFunc(p.links, func(l *link) bool { return l.room() > 0 }); i >= 0 {
			l := p.links[i]
			l.used++
			p.mu.Unlock()
			return l
		}
		full, changed := p.hasCurrentLink(), p.changed
		p.mu.Unlock()
		if !full {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
	return nil
}

// hasCurrentLink reports whether some connection is not retired. The caller holds mu.
func (p *Pool) hasCurrentLink() bool {
	return slices.ContainsFunc(p.links, func(l *link) bool { return !l.retired })
}

// lending is one run of a lending script.
type lending struct {
	slot *slot
	// input goes to the script. Closing it sends EOF.
	input chan string
	// lines is closed at the end of the output.
	lines chan string
}

func startLending(s *slot, script string) *lending {
	run := &lending{slot: s, input: make(chan string, 1), lines: make(chan string)}
	run.input <- script
	go func() {
		for text := range run.input {
			_, _ = io.WriteString(s, text) // a failure ends the session too
		}
		_ = s.CloseWrite()
	}()
	go transport.Copy(io.Discard, s.Stderr())
	go func() {
		defer close(run.lines)
		for lines := bufio.NewScanner(s.Stdout()); lines.Scan(); {
			run.lines <- lines.Text()
		}
	}()
	return run
}

// awaitLent waits for the script to answer. An "idle" that comes first is out of date.
func (run *lending) awaitLent(ctx context.Context) bool {
	for {
		select {
		case line, open := <-run.lines:
			if !open || line == lineLent {
				return open
			}
		case <-ctx.Done():
			return false
		}
	}
}

// end ends the script's input, waits up to takeBackWait for its exit, and frees the slot. It does nothing if run is nil.
func (run *lending) end() {
	if run == nil {
		return
	}
	close(run.input)
	go func() {
		for range run.lines { //nolint:revive // only lets the reader finish
		}
	}()
	select {
	case <-run.slot.ended.known:
	case <-time.After(takeBackWait):
	}
	_ = run.slot.Close()
}
