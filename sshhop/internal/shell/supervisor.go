package shell

import (
	"bytes"

	"aid/sshhop/internal/transport"
	"aid/sshhop/shlib"
)

// NoPty is the status of a Supervisor whose host has refused it a terminal.
const NoPty = 93

// testKeys are Ctrl-Q, Ctrl-D and CR. A terminal swallows the first if it has flow
// control, the second if it is in line mode, and the third if it maps line ends.
// So the supervisor learns whether it needs stty without starting a process.
const testKeys = "\x11\x04\r"

// Supervisor is the line that transport.Line reads. It starts the sh that waits
// for a launch, and reports its end in a note, since neither the system's ssh
// nor devpod can tell a death by signal from a failure of their own.
func Supervisor(nonce Nonce, pty bool) string {
	if !pty {
		return "set -- " + Quote(nonce.fill(oneLine(source("supervise.sh")))) + "; " + oneLine(source("own_group.sh")) + "\n"
	}
	// The line may be sent twice. The second copy then reaches the waiting sh, which
	// has an argument and so skips the call.
	functions := oneLine(shlib.Compact(shlib.JobControl()) + source("supervise_pty.sh"))
	return nonce.fill(functions+"[ $# -gt 0 ] || dl_supervise ") + testKeys + "\n"
}

// Up is what a Supervisor on a pty prints once it runs. Until then nothing more
// may be sent, since bash's read takes more than its line from a terminal.
func Up(nonce Nonce) string { return nonce.note("up") }

// note is a note with no arguments, less its first fence.
func (n Nonce) note(kind string) string { return string(n) + kind + string(fence) }

// Handshake takes a session from transport.Line to an sh that waits for a launch.
// By then a pty passes every byte on as it is and echoes none, even if the server
// has ignored the modes that were asked for, or a start-up file has changed them.
type Handshake struct {
	Nonce Nonce
	Pty   bool

	// Detached is set if the pty is not the session's controlling terminal. A command
	// would then have no /dev/tty, and no signal for a key, a resize or a hang-up.
	Detached bool

	echoes bool
}

// Next looks at the session's latest output. It returns what to send, and the part
// of that output to show it again, with whatever follows, until it is done.
func (h *Handshake) Next(output []byte) (reply string, rest []byte, done bool) {
	for {
		_, after, found := bytes.Cut(output, []byte(transport.Ready))
		if !found {
			break
		}
		reply, output = reply+Supervisor(h.Nonce, h.Pty), after
		if !h.Pty {
			return reply, output, true
		}
	}
	has := func(text string) bool { return bytes.Contains(output, []byte(text)) }
	h.Detached = h.Detached || has(h.Nonce.note("detached"))
	// No note holds the name of a function, so that can only be an echo.
	h.echoes = (h.echoes || has(h.Nonce.fill("dl_supervise"))) && !has(h.Nonce.note("raw"))

	_, after, up := bytes.Cut(output, []byte(Up(h.Nonce)))
	if !up {
		return reply, output, false
	}
	reply += "exec >&3\n"
	if h.echoes {
		// Only echo was on, which the supervisor cannot see. No value may be sent until it is off.
		h.echoes = false
		return reply + h.Nonce.fill(`stty -echo 2>&3 || exit; printf '%s\036' @nonce@up`) + "\n", after, false
	}
	return reply, after, true
}
