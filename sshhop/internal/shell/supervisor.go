package shell

import "strconv"

// NoPty is the status of a Supervisor whose host has refused it a terminal.
const NoPty = 93

// Supervisor is the line that transport.Line reads. It starts the sh that waits
// for a launch, and reports its end in a note, since neither the system's ssh
// nor devpod can tell a death by signal from a failure of their own.
//
// Its stderr is closed off so that sh's "Terminated" is not taken for the
// command's. The real one is handed down as descriptor 3.
func Supervisor(nonce Nonce, pty bool) string {
	const waiting = `sh -s "$PPID" 2>/dev/null; `
	exit := nonce.print("exit $1") + ` >&3; exit "$1"; `
	if !pty {
		// The command shares this process group, and so does each signal for it.
		return `exec 3>&2 2>/dev/null; trap : HUP INT QUIT TERM; ended() { ` + exit + `}; ` +
			waiting + "ended $?\n"
	}
	// Without job control the command's group is an orphan, and the kernel drops
	// its Ctrl-Z. HUP stays fatal: this shell's death passes it on to the command.
	// bash drives the terminal through stderr, and leaves a loop when a job stops.
	// It also exits when a job dies of Ctrl-C, whatever the trap for INT says.
	// A second copy of this line is for the waiting sh to skip.
	return `[ $# -gt 0 ] || { [ -t 0 ] || exit ` + strconv.Itoa(NoPty) + `; exec 3>&2; set -m; [ -n "$BASH_VERSION" ] || exec 2>/dev/null; ` +
		`ended() { if jobs %% >/dev/null 2>&1 && kill -0 %% 2>/dev/null; then ` +
		nonce.print("stop") + `; read -r dl; fg >/dev/null; ended $?; fi; trap - EXIT; ` + exit + `}; ` +
		`trap : INT QUIT; trap '[ -t 0 ] && ended 130' EXIT; ` + nonce.print("up") + "; " + waiting + "ended $?; }\n"
}

// Up is what a Supervisor on a pty prints once it runs. Until then nothing more
// may be sent, since bash's read takes more than its line from a terminal.
func Up(nonce Nonce) string { return string(nonce) + "up" + string(fence) }
