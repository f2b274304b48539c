package pool

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"aid/sshhop/internal/transport"
	"aid/sshhop/internal/tty"
)

// startWait bounds the time from asking for a session to its sh being ready.
const startWait = 10 * time.Second

const shellHint = "make the host's shell start-up files do nothing interactive when they run a command, as for ssh HOST true"

// greet waits until transport.Line runs. The user's start-up files come first,
// and one may prompt or exec another shell. Typing Line answers the first and
// gets through to the second; if the files are merely slow, it just runs twice.
func greet(ctx context.Context, session transport.Session, wait func() (int, error)) error {
	type result struct {
		noise []byte
		ready bool
	}
	read := make(chan result, 1)
	go func() {
		noise, ready := readUntil(session.Stdout(), func(seen []byte) bool {
			return bytes.Contains(seen, []byte(transport.Ready))
		})
		if !ready {
			complaint, _ := readUntil(session.Stderr(), func([]byte) bool { return false })
			noise = append(noise, complaint...)
			_, _ = wait()
		}
		read <- result{noise, ready}
	}()

	nudge := time.NewTicker(time.Second)
	defer nudge.Stop()
	for {
		select {
		case r := <-read:
			if r.ready {
				return nil
			}
			status, err := wait()
			if err != nil {
				return err
			}
			return transport.Fail(transport.StageShell, shellHint,
				"the login shell ended with status %d before the launch%s", status, lastLine(r.noise))
		case <-nudge.C:
			// The spaces are for a prompt that takes a single key.
			_, _ = io.WriteString(session, "    "+transport.Line+"\n") // a failure ends the read too
		case <-ctx.Done():
			return transport.Fail(transport.StageShell, shellHint, "the login shell did not start the launch within %v", startWait)
		}
	}
}

// readUntil reads until the end of what it has seen satisfies done, or r ends.
func readUntil(r io.Reader, done func(seen []byte) bool) (seen []byte, ok bool) {
	const keep = 512
	buf := make([]byte, 4096)
	for {
		n, err := r.Read(buf)
		seen = append(seen[max(len(seen)-keep, 0):], buf[:n]...)
		if ok := done(seen); ok || err != nil {
			return seen, ok
		}
	}
}

func lastLine(output []byte) string {
	text := strings.TrimSpace(tty.Printable(string(output)))
	if text == "" {
		return ""
	}
	return fmt.Sprintf(": %.200s", text[strings.LastIndexByte(text, '\n')+1:])
}
