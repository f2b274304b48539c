package shell

import "aid/sshhop/shlib"

// NoPty is the status of a Supervisor whose host has refused it a terminal.
const NoPty = 93

// Supervisor is the line that transport.Line reads. It starts the sh that waits
// for a launch, and reports its end in a note, since neither the system's ssh
// nor devpod can tell a death by signal from a failure of their own.
func Supervisor(nonce Nonce, pty bool) string {
	if !pty {
		return nonce.fill(oneLine(source("supervise.sh"))) + "\n"
	}
	// The line may be sent twice. The second copy then reaches the waiting sh, which
	// has an argument and so skips it.
	return "[ $# -gt 0 ] || " + compound(nonce.fill(oneLine(shlib.Compact(shlib.JobControl())+source("supervise_pty.sh"))))
}

// Up is what a Supervisor on a pty prints once it runs. Until then nothing more
// may be sent, since bash's read takes more than its line from a terminal.
func Up(nonce Nonce) string { return string(nonce) + "up" + string(fence) }
