package testscripts

import (
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sshserver"
)

// commands are what scripts have besides testscript's own.
var commands = map[string]func(ts *testscript.TestScript, neg bool, args []string){
	"agent":      plain(1, cmdAgent),
	"append":     plain(2, cmdAppend),
	"eventually": cmdEventually,
	"exits":      plain(2, cmdExits),
	"folding":    plain(1, cmdFolding),
	"gone":       plain(1, cmdGone),
	"guessed":    plain(0, cmdGuessed),
	"host":       plain(1, cmdHost),
	"keeper":     plain(1, cmdKeeper),
	"link":       plain(1, cmdLink),
	"listening":  plain(1, cmdListening),
	"need":       plain(1, func(ts *testscript.TestScript, args []string) { need(scriptOf(ts).t, args...) }),
	"ordinary":   plain(0, func(ts *testscript.TestScript, _ []string) { ts.Check(scriptOf(ts).Ordinary()) }),
	"term":       plain(1, cmdTerm),
}

// plain adapts a command that cannot be negated and has at least n arguments.
func plain(n int, cmd func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		if neg || len(args) < n {
			ts.Fatalf("this command takes at least %d arguments, and no !", n)
		}
		cmd(ts, args)
	}
}

func number(ts *testscript.TestScript, word string) int {
	n, err := strconv.Atoi(strings.TrimSpace(word))
	ts.Check(err)
	return n
}

// agent [-local] NAME... installs the stand-in agent on box, or here.
func cmdAgent(ts *testscript.TestScript, args []string) {
	s := scriptOf(ts)
	if args[0] == "-local" {
		for _, name := range args[1:] {
			ts.Check(os.Symlink(s.StandIn("agent"), filepath.Join(s.Work, "bin", name)))
		}
		return
	}
	for _, name := range args {
		ts.Check(s.InstallAgent(name))
	}
}

// append FILE LINE... adds lines to a file, which it makes if need be.
func cmdAppend(ts *testscript.TestScript, args []string) {
	file := ts.MkAbs(args[0])
	old, _ := os.ReadFile(file)
	ts.Check(os.MkdirAll(filepath.Dir(file), 0o700))
	ts.Check(os.WriteFile(file, append(old, strings.Join(args[1:], "\n")+"\n"...), 0o600))
}

// [!] eventually PROGRAM ARG... runs a program until it succeeds, or fails.
func cmdEventually(ts *testscript.TestScript, neg bool, args []string) {
	if !procs.Eventually(func() bool { return (ts.Exec(args[0], args[1:]...) != nil) == neg }) {
		ts.Fatalf("gave up after %v", procs.Patience)
	}
}

// listening SOCKET... waits until each Unix socket takes connections.
func cmdListening(ts *testscript.TestScript, args []string) {
	for _, socket := range args {
		ts.Check(awaitListener(socket))
	}
}

// awaitListener dials a Unix socket until it answers. Its file is there a moment sooner.
func awaitListener(socket string) (err error) {
	procs.Eventually(func() bool {
		var conn net.Conn
		if conn, err = net.Dial("unix", socket); err == nil {
			err = conn.Close()
		}
		return err == nil
	})
	return err
}

// exits STATUS PROGRAM ARG... is exec with an exact exit status.
func cmdExits(ts *testscript.TestScript, args []string) {
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = procs.Status(exit.ProcessState), nil
	}
	ts.Check(err)
	if want := number(ts, args[0]); status != want {
		ts.Fatalf("exit status %d, want %d", status, want)
	}
}

// gone FILE... waits for the end of each process whose id is in a file.
func cmdGone(ts *testscript.TestScript, args []string) {
	for _, file := range args {
		for word := range strings.FieldsSeq(ts.ReadFile(file)) {
			pid := number(ts, word)
			if !procs.Eventually(func() bool { _, alive := procs.Find(pid); return !alive }) {
				ts.Fatalf("process %d of %s still runs", pid, file)
			}
		}
	}
}

// host shell NAME | restart [SSHD_LINE...] | apart | asks PASSWORD CODE | timeout | stop | logins N
func cmdHost(ts *testscript.TestScript, args []string) {
	s := scriptOf(ts)
	switch verb, args := args[0], args[1:]; {
	case verb == "shell" && len(args) == 1:
		need(s.t, args[0])
		s.Box.Shell = args[0]
		ts.Check(s.Box.Restart())
	case verb == "restart":
		s.Box.Config = args
		ts.Check(s.Box.Restart())
	case verb == "apart":
		ts.Check(s.Box.MoveApart())
	case verb == "asks" && len(args) == 2:
		s.Box.SecondFactors = &sshserver.Factors{Password: args[0], Code: args[1]}
		ts.Check(s.Box.Restart())
	case verb == "timeout":
		s.Box.TimeOut()
	case verb == "stop":
		s.Box.Stop()
	case verb == "logins" && len(args) == 1:
		if got, want := s.Box.Logins(), number(ts, args[0]); got != want {
			ts.Fatalf("%d logins, want %d", got, want)
		}
	default:
		ts.Fatalf("usage: host shell NAME | restart [SSHD_LINE...] | apart | asks PASSWORD CODE | timeout | stop | logins N")
	}
}

// keeper FILE waits until there is exactly one keeper, and saves its id.
func cmdKeeper(ts *testscript.TestScript, args []string) {
	var keepers []procs.Process
	if !procs.Eventually(func() bool { keepers = scriptOf(ts).Keepers(); return len(keepers) == 1 }) {
		ts.Fatalf("the keepers are %q, want one", keepers)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strconv.Itoa(keepers[0].Pid)), 0o600))
}

// link reset | strand | revive | silence | one-way | down | up | delay ROUND_TRIP
func cmdLink(ts *testscript.TestScript, args []string) {
	l := scriptOf(ts).Link
	verbs := map[string]func(){
		"reset": l.Reset, "strand": l.Strand, "revive": l.Revive, "silence": l.Silence, "one-way": l.OneWay, "down": l.Down, "up": l.Up,
	}
	switch verb := verbs[args[0]]; {
	case verb != nil:
		verb()
	case args[0] == "delay" && len(args) == 2:
		roundTrip, err := time.ParseDuration(args[1])
		ts.Check(err)
		l.Delay(roundTrip)
	case args[0] == "carried" && len(args) == 2:
		limit, err := strconv.ParseInt(args[1], 10, 64)
		ts.Check(err)
		if carried := l.Carried(); carried > limit {
			ts.Fatalf("the link has carried %d bytes", carried)
		}
	default:
		ts.Fatalf("usage: link reset | strand | revive | silence | one-way | down | up | delay ROUND_TRIP | carried BYTES")
	}
}
