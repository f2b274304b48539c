package testscripts

import (
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/terminal"
)

// term [-NAME] VERB ARG... drives a terminal. A script with several names them.
func cmdTerm(ts *testscript.TestScript, args []string) {
	s, name := scriptOf(ts), ""
	if strings.HasPrefix(args[0], "-") && len(args) > 1 {
		name, args = args[0], args[1:]
	}
	switch verb, args := args[0], args[1:]; {
	case verb == "start" && len(args) > 0:
		s.startTerminal(ts, name, args...)
	case verb == "shell":
		// dash has job control, and leaves the terminal's modes as it finds them. A Mac's sh is bash, whose prompt changes them.
		need(s.t, "dash")
		s.startTerminal(ts, name, "env", "PS1=pane> ", "dash", "-i")
		driveTerminal(ts, s.terminals[name], "expect", []string{"pane> "})
	case s.terminals[name] == nil:
		ts.Fatalf("no terminal has been started")
	default:
		driveTerminal(ts, s.terminals[name], verb, args)
	}
}

func (s *script) startTerminal(ts *testscript.TestScript, name string, argv ...string) {
	if old := s.terminals[name]; old != nil {
		old.Close()
	}
	term, err := terminal.Start(s.asNow(ts).Command(argv[0], argv[1:]...))
	ts.Check(err)
	s.terminals[name] = term
}

// asNow returns the sandbox with the script's present directory and environment.
func (s *script) asNow(ts *testscript.TestScript) *sandbox.Sandbox {
	// testscript shows a script's whole environment only to the programs it runs.
	file := filepath.Join(s.Short, "environ")
	ts.Check(ts.Exec("/bin/sh", "-c", `/usr/bin/env -0 >"$0"`, file))
	own := *s.Sandbox
	own.Work, own.Env = ts.MkAbs("."), strings.Split(strings.TrimSuffix(ts.ReadFile(file), "\x00"), "\x00")
	return &own
}

func driveTerminal(ts *testscript.TestScript, term *terminal.Terminal, verb string, args []string) {
	switch text := strings.Join(args, " "); {
	case verb == "type":
		keys, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
		ts.Check(err)
		ts.Check(term.Type(keys))
	case verb == "line":
		ts.Check(term.Type(text + "\r"))
	case verb == "expect" && len(args) > 0:
		groups, err := term.Expect(args[0])
		ts.Check(err)
		for i, variable := range args[1:] {
			ts.Setenv(variable, groups[i+1])
		}
	case verb == "back":
		// dl draws over its notice, or tmux returns to the alternate screen.
		_, err := term.Expect(`lost the connection(?s:.*?)(\r\x1b\[m|\x1b\[\?1049h)`)
		ts.Check(err)
	case verb == "resize" && len(args) == 2:
		ts.Check(term.Resize(uint16(number(ts, args[0])), uint16(number(ts, args[1]))))
	case verb == "signal" && unix.SignalNum("SIG"+text) != 0:
		ts.Check(term.Signal(unix.SignalNum("SIG" + text)))
	case verb == "close":
		term.Close()
	case verb == "output":
		io.WriteString(ts.Stdout(), term.Output())
	case verb == "wait" && len(args) == 1:
		status, err := term.Wait()
		ts.Check(err)
		io.WriteString(ts.Stdout(), term.Output())
		if want := number(ts, text); status != want {
			ts.Fatalf("exit status %d, want %d", status, want)
		}
	case verb == "restored":
		if !procs.Eventually(term.Restored) {
			ts.Fatalf("the terminal's modes are not those it began with")
		}
	case verb == "herdr" && len(args) == 1:
		seen, err := scriptOf(ts).Probe(term.Pid())
		ts.Check(err)
		if seen != text {
			ts.Fatalf("herdr would see %s, want %s", seen, text)
		}
	default:
		ts.Fatalf("unknown term command, or wrong arguments")
	}
}
