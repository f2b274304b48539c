package shell

import (
	"fmt"
	"hash/fnv"
	"io"
	"slices"
	"strconv"
	"strings"

	"aid/sshhop/shellword"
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
	// Library is the pieces of shell code that Enter and Setup need, and that the sh lacks.
	Library []string
	// SetupLibrary is the pieces with which an Inner launch's script begins. The outer sh must have run them as [Stored] gives them.
	SetupLibrary []string
	// Enter is shell code that runs once Dirs have been entered.
	Enter string
	// Verify is shell code that runs once the command has been found.
	Verify string
	// Setup is shell code that runs after that, unless Check is set.
	Setup string
	// Before is shell code that runs ahead of an Inner launch's search for its command.
	// With LateLookup, the check of that launch leaves out the search.
	Before     string
	LateLookup bool
	// Inner is checked first, and is then given to Setup: see inner.sh. It may be nil.
	Inner *Launch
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
	s := &script{nonce: nonce}
	s.include("launch.sh")
	s.WriteString(Library(l.Library))
	if l.Claim != "" {
		s.include("claim.sh")
		s.line("dl_claim %s", shellword.Quote(l.Claim))
	}
	s.checkLogin(l.Base.Files)
	if len(l.Stty) > 0 {
		s.line("stty %s || stty sane", shellword.Line(l.Stty))
	}
	if l.Enter+l.Verify+l.Setup != "" {
		s.include("answer.sh")
	}
	s.applyLogin(l.Base)
	if l.Inner != nil {
		s.checkInner(l.Inner, l.Base)
	}
	s.enter(l)
	s.prepare(l)
	s.code(l.Verify)
	s.setUp(l)
	// Each stream needs the note, to tell the command's output from start-up noise.
	s.line("dl_started >&2")
	if !pty {
		s.line("dl_started")
	} else if l.Base.Hooks != (Hooks{}) {
		s.line("dl_complain")
	}
	s.run(l)
	return compound(s.String())
}

// Library renders pieces of shell code that only define things. It is one compound command, or empty.
func Library(pieces []string) string {
	if len(pieces) == 0 {
		return ""
	}
	return compound(strings.Join(pieces, "\n") + "\n")
}

// Stored returns, for each piece, one that only keeps its text in a variable.
func Stored(pieces []string) (stored []string) {
	for _, piece := range pieces {
		stored = append(stored, storedAs(piece)+"="+shellword.Quote(piece+"\n"))
	}
	return stored
}

func storedAs(piece string) string {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, piece) // it never fails
	return "dl_piece_" + strconv.FormatUint(hash.Sum64(), 36)
}

func (s *script) finishStandalone(l *Launch) {
	s.setUp(l)
	if l.Base.Hooks != (Hooks{}) {
		s.line("dl_complain")
	}
	s.run(l)
}

// checkInner does in a subshell all that l would, short of its Setup and its command. It
// then assembles l's script for a plain sh, with no supervisor and no notes. The two share the part that has the values.
func (s *script) checkInner(l *Launch, login Login) {
	part := func(write func(*script)) string {
		sub := &script{nonce: s.nonce}
		write(sub)
		return shellword.Quote(sub.String())
	}
	shared, finish, verify := part(func(s *script) { s.prepare(l) }), part(func(s *script) { s.finishStandalone(l) }), shellword.Quote(l.Verify)
	if l.Before != "" {
		environment := part(func(s *script) { s.environment(l) })
		check := shared
		if l.LateLookup {
			check = environment
		}
		// Quoted words that touch are one word.
		shared, finish, verify = "''", "'('"+environment+shellword.Quote(l.Before+"\n) || exit\n")+shared+finish, check+verify
	}
	var library string
	for _, piece := range l.SetupLibrary {
		library += `"$` + storedAs(piece) + `"`
	}
	s.include("inner.sh")
	s.line("dl_inner %s %s %s %s %s",
		library+part(func(s *script) {
			s.include("standalone.sh")
			s.setEnv(lowerCase(login.Set), nil)
		}),
		part(func(s *script) { s.enter(l) }),
		shared, finish, verify)
}

// lowerCase returns the entries whose names have no capital. Scripts name their own
// variables so, and a Setup may therefore have overwritten these of the login's.
func lowerCase(entries []string) []string {
	return slices.DeleteFunc(slices.Clone(entries), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name != strings.ToLower(name)
	})
}

// script is a launch script in the making.
type script struct {
	strings.Builder
	nonce Nonce
}

// include adds a file of the folder scripts.
func (s *script) include(name string) { s.WriteString(s.nonce.fill(source(name))) }

// line adds a line. The nonce goes into the format only, so the user's text stays as it is.
func (s *script) line(format string, args ...any) {
	fmt.Fprintf(s, s.nonce.fill(format)+"\n", args...)
}

// code adds a caller's own shell code, which may be empty.
func (s *script) code(text string) {
	if text != "" {
		s.WriteString(text + "\n")
	}
}

// commonTerm is the terminal type that every host is taken to know.
const commonTerm = "xterm-256color"

// enter goes to the directory. It comes before prepare, so that ~ is the account's
// home whatever the command's HOME is.
func (s *script) enter(l *Launch) {
	for i, dir := range l.Dirs {
		s.line("cd %s || dl_refuse '%s %d'", quoteDir(dir), NoDir, i)
	}
	s.code(l.Enter)
}

// environment sets the directory's variables, and then the launch's own.
func (s *script) environment(l *Launch) {
	s.runHooks(l.Base.Hooks)
	s.setEnv(l.Env, l.Unset)
}

// prepare sets the environment, and finds the command.
func (s *script) prepare(l *Launch) {
	s.environment(l)
	if l.Term != "" && l.Term != commonTerm {
		s.include("check_term.sh")
		s.line("dl_check_term %s %s", shellword.Quote(l.Term[:1]+"/"+l.Term), commonTerm)
	}
	words := shellword.Line(l.Argv)
	if len(l.Argv) == 0 {
		s.include("find_shell.sh")
		words = `"$SHELL"`
		if l.LoginShell {
			words += " -l"
		}
	}
	s.line("set -- %s", words)
	s.include("find_command.sh")
}

func (s *script) setUp(l *Launch) {
	if !l.Check {
		s.code(l.Setup)
	}
}

// checkLogin refuses the launch if a start-up file has changed. It must follow the
// claim: after a refusal the launch is sent anew, so no other copy may run.
func (s *script) checkLogin(files Files) {
	if files.Stamp == "" {
		return
	}
	s.include("recent_files.sh")
	s.include("check_login.sh")
	s.line("dl_unedited %s %s", shellword.Quote(files.Stamp), shellword.Line(files.Present))
	s.line("dl_absent %s", shellword.Line(files.Absent))
}

// applyLogin gives the script the variables and the limits of a login.
func (s *script) applyLogin(login Login) {
	s.setEnv(login.Set, login.Unset)
	for _, entry := range login.Perishable {
		if _, value, _ := strings.Cut(entry, "="); isNumber(value) {
			s.line("kill -0 %s 2>/dev/null && command export %s", value, shellword.Quote(entry))
		} else {
			s.line("[ -e %s ] && command export %s", shellword.Quote(value), shellword.Quote(entry))
		}
	}
	for _, command := range login.Limits {
		s.line("%s", command)
	}
}

// runHooks loads the variables of the current directory. mise goes first, as it may
// be what provides direnv.
func (s *script) runHooks(hooks Hooks) {
	if hooks != (Hooks{}) {
		s.include("hooks.sh")
	}
	if hooks.Mise {
		s.line("dl_mise")
	}
	if hooks.Direnv {
		s.line("dl_direnv")
	}
}

// setEnv goes through "command" so that a name which sh reserves is not fatal.
func (s *script) setEnv(set, unset []string) {
	for _, entry := range set {
		s.line("command export %s", shellword.Quote(entry))
	}
	if len(unset) > 0 {
		s.line("command unset -v %s", shellword.Line(unset))
	}
}

func (s *script) run(l *Launch) {
	switch {
	case l.Check:
		s.line("pwd -P; exit")
	case len(l.Argv) > 0 && strings.HasPrefix(l.Argv[0], "-"):
		s.include("exec_by_path.sh")
	default:
		s.line(`exec "$@"`)
	}
}

// quoteDir keeps a leading ~ alive, and a relative name away from CDPATH and
// from cd's options.
func quoteDir(dir string) string {
	switch {
	case dir == "~" || strings.HasPrefix(dir, "~/"):
		return `"$HOME"` + shellword.Quote(dir[1:])
	case strings.HasPrefix(dir, "/"):
		return shellword.Quote(dir)
	default:
		return shellword.Quote("./" + dir)
	}
}
