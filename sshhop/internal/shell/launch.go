package shell

import (
	"fmt"
	"strings"
)

// Launch is everything that a command starts with.
type Launch struct {
	// Argv is the command. Empty means the user's shell.
	Argv []string
	// LoginShell makes that shell read its login files.
	LoginShell bool
	// Base is the login environment, which Env and then Unset are laid over.
	Base  Login
	Env   []string
	Unset []string
	Dirs  []string
	// Term is replaced by a common terminal type if the host does not know it.
	Term string
	// Stty holds the terminal modes to restore, as arguments of stty.
	Stty []string
	// Claim is a file that only one copy of this script can create, which makes
	// it safe to send twice.
	Claim string
	// Check stops short of the command and prints the directory instead.
	Check bool
}

// Script renders l for the sh that a Supervisor keeps waiting. It is a single
// compound command, so a copy that was cut short runs nothing.
func (l *Launch) Script(nonce Nonce, pty bool) string {
	s := &script{nonce: nonce, refuse: func(text string) string { return "{ " + nonce.print(text) + " >&2; exit 1; }" }}
	s.line("{ exec 2>&3 3>&-")
	if l.Claim != "" {
		claim := Quote(l.Claim)
		s.line("set -C; true >%s || { [ -e %[1]s ] && %s; %s; }; set +C",
			claim, s.refuse(string(Taken)), s.refuse(string(Unclaimed)))
	}
	if len(l.Stty) > 0 {
		s.line("stty %s || stty sane", quoteAll(l.Stty))
	}
	s.prepare(l)
	start := nonce.print(string(Start) + s.private(" $$ $dl_parents"))
	if s.line("%s >&2", start); !pty {
		s.line("%s", start)
	}
	s.run(l)
	return s.String()
}

// Standalone renders l for any plain sh, with no supervisor and no notes.
func (l *Launch) Standalone() string {
	s := &script{nonce: NewNonce(), refuse: func(text string) string { return `{ echo "dl: cannot start: ` + text + `" >&2; exit 127; }` }}
	s.line("{")
	s.prepare(l)
	s.run(l)
	return s.String()
}

type script struct {
	strings.Builder
	nonce Nonce
	// refuse returns the sh command that gives up with a note.
	refuse func(text string) string
}

// line adds a line. The format, unlike the arguments, goes through private.
func (s *script) line(format string, args ...any) {
	fmt.Fprintf(s, s.private(format)+"\n", args...)
}

// private puts the nonce into each name that starts with dl_, so that the
// script's own variables cannot clash with the command's.
func (s *script) private(code string) string {
	return strings.ReplaceAll(code, "dl_", "dl"+string(s.nonce)+"_")
}

func (s *script) prepare(l *Launch) {
	s.line(`dl_parents="$PPID $1"`) // before Env, which may set PPID
	s.setEnv(l.Base.Set, l.Base.Unset)
	// Before Env, so that ~ is the account's home whatever the command's HOME is.
	for i, dir := range l.Dirs {
		s.line("cd %s || %s", quoteDir(dir), s.refuse(fmt.Sprint(NoDir, " ", i)))
	}
	s.setEnv(l.Env, l.Unset)
	if l.Term != "" && l.Term != commonTerm {
		s.checkTerm(l.Term)
	}
	switch {
	case len(l.Argv) > 0:
		s.line("set -- %s", quoteAll(l.Argv))
	case l.LoginShell:
		s.line(`%s; set -- "$SHELL" -l`, findShell)
	default:
		s.line(`%s; set -- "$SHELL"`, findShell)
	}
	s.findCommand()
}

// setEnv goes through "command" so that a name which sh reserves is not fatal.
func (s *script) setEnv(set, unset []string) {
	for _, entry := range set {
		s.line("command export %s", Quote(entry))
	}
	if len(unset) > 0 {
		s.line("command unset -v %s", quoteAll(unset))
	}
}

const commonTerm = "xterm-256color"

// checkTerm looks in the usual places before it pays for a process.
func (s *script) checkTerm(term string) {
	s.line(`for dl_dir in "$TERMINFO" "$HOME/.terminfo" /etc/terminfo /lib/terminfo /usr/share/terminfo ''; do`)
	s.line(`[ -e "$dl_dir"/%s ] && break; done`, Quote(term[:1]+"/"+term))
	s.line(`[ -n "$dl_dir" ] || infocmp -- "$TERM" >/dev/null 2>&1 || TERM=%s`, commonTerm)
}

// findCommand searches PATH as exec will. "command -v" would also find builtins.
func (s *script) findCommand() {
	s.line(`case $1 in */*) dl_path=: dl_sep=;; *) dl_path=$PATH: dl_sep=./;; esac; dl_seen=`)
	s.line(`while :; do dl_dir=${dl_path%%%%:*}`)
	s.line(`case $dl_dir in '') dl_file=$dl_sep$1;; *) dl_file=$dl_dir/$1;; esac`)
	s.line(`[ -f "$dl_file" ] && [ -x "$dl_file" ] && break`)
	s.line(`[ -f "$dl_file" ] || { [ -z "$dl_sep" ] && [ -e "$1" ]; } && dl_seen=1`)
	s.line(`dl_path=${dl_path#*:}; [ -n "$dl_path" ] && continue`)
	s.line(`[ -n "$dl_seen" ] && %s; %s; done`, s.refuse(string(NoExec)), s.refuse(string(NotFound)))
}

func (s *script) run(l *Launch) {
	switch {
	case l.Check:
		s.line("pwd -P; exit; }")
	case len(l.Argv) > 0 && strings.HasPrefix(l.Argv[0], "-"):
		// bash would take the name for an option, and dash knows no "exec --".
		s.line(`shift; case $dl_file in -*) dl_file=./$dl_file;; esac; exec "$dl_file" "$@"; }`)
	default:
		s.line(`exec "$@"; }`)
	}
}
