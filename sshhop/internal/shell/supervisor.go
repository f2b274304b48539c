package shell

import "strconv"

// NoPty is the status of a Supervisor whose host has refused it a terminal.
const NoPty = 93

// A supervisor survives the signals that a command sends to its own process
// group. Not every host knows linuxSignals, which end with the real-time ones.
const (
	fatalSignals = "INT QUIT TERM USR1 USR2 ALRM PIPE ABRT VTALRM PROF XCPU XFSZ SYS TRAP ILL FPE BUS SEGV"
	linuxSignals = "IO PWR 16 64 63 62 61 60 59 58 57 56 55 54 53 52 51 50 49 48 47 46 45 44 43 42 41 40 39 38 37 36 35 34"
)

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
		return `exec 3>&2 2>/dev/null; trap : HUP ` + fatalSignals + `; command trap : ` + linuxSignals + `; ended() { ` + exit + `}; ` +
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
