package pool

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

const startUpHint = "make the host's shell start-up files do nothing interactive when they run a command, as for ssh HOST true"

// errDetached means that a session is ready, but that its pty is not its controlling terminal.
var errDetached = errors.New("the session has no controlling terminal")

// greet waits until transport.Line runs, and starts the supervisor. The user's start-up files come first,
// and one may prompt or exec another shell. Typing Line answers the first and
// gets through to the second; if the files are merely slow, it just runs twice.
func (s *slot) greet(ctx context.Context, session transport.Session, wait func() (int, error), headStart bool) error {
	type result struct {
		// noise is the end of the output. If the session is ready, it is what followed the greeting.
		noise []byte
		ready bool
	}
	var typing sync.Mutex // protects greeted and handshake, so that Line is never typed after the supervisor
	greeted := false
	handshake := shell.Handshake{Nonce: s.nonce, Pty: s.pty}
	read := make(chan result, 1)
	go func() {
		noise, ready := readUntil(session.Stdout(), func(seen []byte) (rest []byte, done bool) {
			typing.Lock()
			reply, rest, done := handshake.Next(seen)
			greeted = greeted || done || reply != ""
			typing.Unlock()
			if reply != "" {
				_, _ = io.WriteString(session, reply) // a failure ends the session too
			}
			return rest, done
		})
		if !ready {
			complaint, _ := readUntil(session.Stderr(), func(seen []byte) ([]byte, bool) { return seen, false })
			noise = append(noise, complaint...)
			_, _ = wait()
		}
		read <- result{noise, ready}
	}()

	retype := time.NewTicker(retypeEvery)
	defer retype.Stop()
	for {
		select {
		case r := <-read:
			if r.ready && handshake.Detached {
				return errDetached
			}
			if r.ready {
				s.probing, s.unread = handshake.Probing, r.noise
				return nil
			}
			status, err := wait()
			if err != nil {
				return err
			}
			if headStart && !greeted {
				return errRejected
			}
			if s.pty && status == shell.NoPty {
				return transport.Fail(transport.StageShell, "the host refuses a terminal").
					WithHint("add -T, or allow it with PermitTTY and in authorized_keys there")
			}
			return transport.Fail(transport.StageShell, "the login shell ended with status %d before the launch%s", status, transport.LastLine(r.noise)).
				WithHint(startUpHint + "; an account with a forced command cannot run a launch")
		case <-retype.C:
			typing.Lock()
			if !greeted {
				handshake.Typed = true
				typeLine(session)
			}
			typing.Unlock()
		case <-ctx.Done():
			return transport.Fail(transport.StageShell, "the login shell did not start the launch within %v", startWait).
				WithHint(startUpHint)
		}
	}
}

// typeLine types transport.Line. The spaces are for a prompt that takes a single
// key, and keep the line out of many a shell's history.
func typeLine(session transport.Session) {
	_, _ = io.WriteString(session, "    "+transport.Line+"\n") // a failure ends the session too
}

// readUntil shows look the end of what it has read, until look is done or r ends.
func readUntil(r io.Reader, look func(seen []byte) (rest []byte, done bool)) (seen []byte, ok bool) {
	const keep = 512
	buf := make([]byte, 4096)
	for {
		n, err := r.Read(buf)
		seen = append(seen[max(len(seen)-keep, 0):], buf[:n]...)
		if seen, ok = look(seen); ok || err != nil {
			return seen, ok
		}
	}
}
