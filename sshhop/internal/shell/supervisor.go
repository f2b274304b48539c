package shell

import (
	"bytes"
	"strings"

	"aid/sshhop/internal/transport"
	"aid/sshhop/shellword"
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
		return "set -- " + shellword.Quote(nonce.fill(oneLine(source("supervise.sh")))) + "; " + oneLine(source("own_group.sh")) + "\n"
	}
	return ptySupervisor(nonce, "dl_verify "+testKeys)
}

func ptySupervisor(nonce Nonce, call string) string {
	// The line may be sent twice. The second copy then reaches the waiting sh, which
	// has an argument and so skips the calls. Nothing may follow testKeys, whose CR can end the line.
	code := oneLine(shlib.Compact(shlib.JobControl())+source("supervise_pty.sh")) + `[ $# = 0 ] && dl_use_dash -c "$`
	// The blanks go, to fit the 1024 bytes that a terminal in line mode takes on macOS.
	code = strings.NewReplacer("; ", ";", " || ", "||", " && ", "&&", "() {", "(){").Replace(code)
	return nonce.fill(code) + transport.LineVariable + nonce.fill(`"&&`+call) + "\n"
}

// readAhead is the most that bash's read takes from a terminal beyond its line. Those bytes are lost.
const readAhead = 4096

// takeTerminal gives the sh that waits on a pty its output back.
const takeTerminal = "exec >&3\n"

// Up is what a Supervisor on a pty prints once it has checked the terminal, and what
// a ProbeHeadStart prints first.
func Up(nonce Nonce) string { return nonce.note("up") }

// note is a note with no arguments, less its first fence.
func (n Nonce) note(kind string) string { return string(n) + kind + string(fence) }

// Handshake takes a session from transport.Line to an sh that waits for a launch.
// By then a pty passes every byte on as it is and echoes none, even if the server
// has ignored the modes that were asked for, or a start-up file has changed them.
type Handshake struct {
	Nonce Nonce
	Pty   bool
	// Typed must be set once transport.Line has been typed, since it may then run more than once.
	Typed bool

	// Probing is set if a ProbeHeadStart has run, so that there is no sh that waits.
	Probing bool
	// Detached is set if the pty is not the session's controlling terminal. A command
	// would then have no /dev/tty, and no signal for a key, a resize or a hang-up.
	Detached bool

	echoes bool
}

// Next looks at the session's latest output. It returns what to send, and the part
// of that output to show it again, with whatever follows, until it is done.
func (h *Handshake) Next(output []byte) (reply string, rest []byte, done bool) {
	if !h.Pty {
		if _, rest, h.Probing = bytes.Cut(output, []byte(Up(h.Nonce))); h.Probing {
			return "", rest, true
		}
	}
	for {
		before, after, found := bytes.Cut(output, []byte(transport.Ready))
		if !found {
			break
		}
		if h.Pty && !h.Typed && bytes.HasSuffix(before, []byte(checked)) {
			return ptySupervisor(h.Nonce, "dl_supervise") + strings.Repeat(" ", readAhead) + takeTerminal, after, true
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
	reply += takeTerminal
	if h.echoes {
		// Only echo was on, which the supervisor cannot see. No value may be sent until it is off.
		h.echoes = false
		return reply + h.Nonce.fill(`stty -echo 2>&3 || exit; printf '%s\036' @nonce@up`) + "\n", after, false
	}
	return reply, after, true
}
