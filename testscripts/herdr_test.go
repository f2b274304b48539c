package testscripts

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/sys/unix"

	"aid/testscripts/internal/herdr"
	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

// TestHerdr runs launches in a pane of the stand-in for herdr, or with
// DL_TEST_HERDR=real in one of the herdr on PATH.
func TestHerdr(t *testing.T) {
	t.Parallel()
	overBothHolders(t, func(t *testing.T, holder string) {
		runWithHolder(t, herdrScripts(t, usualHop, func(name string) bool {
			return holder == ownHolder || strings.HasPrefix(name, "drop_") // only a drop looks different with tmux
		}), holder)
	})
	asks := func(name string) bool { return strings.HasPrefix(name, "ask_") }
	t.Run(string(sandbox.OpenSSH), func(t *testing.T) {
		t.Parallel()
		testscript.Run(t, unusual(t, herdrScripts(t, sandbox.OpenSSH, asks), "!openssh"))
	})
	t.Run(string(sandbox.InProcess), func(t *testing.T) { // only this server can ask for a password and a code
		t.Parallel()
		testscript.Run(t, herdrScripts(t, sandbox.InProcess, func(name string) bool { return name == "ask_secrets" }))
	})
}

// herdrScripts returns the scripts that keep picks, with actor.sh as the agents on box.
func herdrScripts(t *testing.T, hop sandbox.Hop, keep func(name string) bool) testscript.Params {
	p := only(t, scriptParams(t, hop, "herdr"), hop, keep)
	p.Cmds["herdr"] = cmdHerdr
	andSetUp(&p, func(_ *testscript.Env, s *script) error {
		actor, err := os.ReadFile(filepath.Join("testdata", "herdr", "actor.sh"))
		for _, name := range []string{"claude", "pi"} {
			err = errors.Join(err, os.WriteFile(filepath.Join(s.Remote, ".local", "bin", name), append([]byte("#!/bin/sh\n"), actor...), 0o700))
		}
		return err
	})
	return p
}

// herdr VERB ARG... drives a pane of herdr. docs/dev/test-agents.md lists the verbs.
func cmdHerdr(ts *testscript.TestScript, neg bool, args []string) {
	if len(args) == 0 || neg && args[0] != "prompt" {
		ts.Fatalf("usage: herdr VERB ARG..., and only prompt takes !")
	}
	s, text := scriptOf(ts), strings.Join(args[1:], " ")
	p := paneCommands{s.pane, ts}
	switch verb, args := args[0], args[1:]; {
	case verb == "start":
		s.startHerdr(ts)
	case s.pane == nil:
		ts.Fatalf("herdr has not been started")
	case verb == "socket" && len(args) == 1:
		p.relay(herdr.Manner(text))
	case verb == "line":
		p.call("pane.send_text", herdr.Params{Text: text + "\r"})
	case verb == "type":
		keys, err := strconv.Unquote(`"` + text + `"`)
		ts.Check(err)
		p.call("pane.send_text", herdr.Params{Text: keys})
	case verb == "prompt":
		_, err := p.Call("agent.prompt", herdr.Params{Text: text})
		if refusal, refused := errors.AsType[*herdr.RefusedError](err); !neg {
			ts.Check(err)
		} else if !refused || refusal.Code != "agent_blocked" {
			ts.Fatalf("the prompt was not refused as blocked: %v", err)
		}
	case verb == "name-pane":
		p.call("pane.rename", herdr.Params{Label: text})
	case verb == "name-agent":
		p.call("agent.rename", herdr.Params{Name: text})
	case verb == "signal" && unix.SignalNum("SIG"+text) != 0:
		ts.Check(syscall.Kill(p.call("pane.process_info", herdr.Params{}).Processes.Foreground, unix.SignalNum("SIG"+text)))
	case verb == "screen" && len(args) == 1:
		p.await(text, p.screen)
	case verb == "shows" && len(args) == 1:
		p.await(text, p.summary)
	case verb == "went":
		p.went(args)
	case verb == "reaches" && len(args) == 1:
		if !procs.Eventually(func() bool { return slices.Contains(p.Changes(), text) }) {
			p.fail("the state went through %q, and never %s", p.Changes(), text)
		}
		p.Forget(slices.Index(p.Changes(), text) + 1)
	case verb == "stays" && len(args) == 1:
		wait, err := time.ParseDuration(text)
		ts.Check(err)
		time.Sleep(wait)
		p.went(nil)
	default:
		ts.Fatalf("unknown herdr command, or wrong arguments")
	}
}

func (s *script) startHerdr(ts *testscript.TestScript) {
	need(s.t, "tmux")
	ts.Setenv("PS1", "pane> ")
	var err error
	if os.Getenv("DL_TEST_HERDR") == "real" {
		path, lack := exec.LookPath("herdr")
		ts.Check(lack)
		s.pane, err = herdr.StartReal(path, s.Short, s.asNow(ts).Command)
	} else {
		s.pane, err = herdr.StartStandIn(s.Short, s.asNow(ts).Command)
	}
	ts.Check(err)
	ts.Defer(func() {
		if err := s.pane.Close(); err != nil {
			s.t.Fatal(err)
		}
	})
	paneCommands{s.pane, ts}.relay(herdr.Passes)
}

// paneCommands is a pane whose methods fail the script.
type paneCommands struct {
	*herdr.Pane
	ts *testscript.TestScript
}

func (p paneCommands) call(method string, with herdr.Params) herdr.Result {
	result, err := p.Call(method, with)
	p.ts.Check(err)
	return result
}

// relay gives the pane's shell a socket that logs each request to herdr.log.
func (p paneCommands) relay(manner herdr.Manner) {
	log, err := os.OpenFile(p.ts.MkAbs("herdr.log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	p.ts.Check(err)
	socket := filepath.Join(scriptOf(p.ts).Short, string(manner)+".sock")
	relay, err := p.Relay(socket, manner, log)
	p.ts.Check(err)
	p.ts.Defer(func() { _, _ = relay.Close(), log.Close() })
	p.call("pane.send_text", herdr.Params{Text: fmt.Sprintf("cd %s; HERDR_SOCKET_PATH=%s; clear; echo it %s\r", p.ts.MkAbs("."), socket, manner)})
	p.await(`\Ait `+string(manner), p.screen)
}

func (p paneCommands) screen() string {
	return strings.TrimRight(p.call("pane.read", herdr.Params{Source: "visible"}).Read.Text, "\n")
}

// summary is the pane as a user sees it: the state, the first 21 columns of its row
// in the sidebar, its border, and what the state is called.
func (p paneCommands) summary() string {
	pane := p.call("pane.get", herdr.Params{}).Pane
	agent, _ := p.Call("agent.get", herdr.Params{}) // it is refused if there is none
	sidebar := []rune(cmp.Or(pane.DisplayAgent, agent.Agent.Name, pane.Agent))
	return fmt.Sprintf("%s sidebar=[%s] border=[%s] state=[%s]",
		pane.State(), string(sidebar[:min(len(sidebar), 21)]), cmp.Or(pane.Title, pane.Label), pane.StateLabels[pane.State()])
}

// await waits until what get returns matches, and puts that in stdout.
func (p paneCommands) await(pattern string, get func() string) {
	re, err := regexp.Compile("(?m)" + pattern)
	p.ts.Check(err)
	var text string
	if !procs.Eventually(func() bool { text = get(); return re.MatchString(text) }) {
		p.fail("no match for %#q", pattern)
	}
	fmt.Fprintln(p.ts.Stdout(), text)
}

// went waits until the state has changed as often as states is long, since the last
// such check. It must have gone through just those.
func (p paneCommands) went(states []string) {
	procs.Eventually(func() bool { return len(p.Changes()) >= len(states) })
	got := p.Changes()
	if len(states) > 0 {
		got = got[:min(len(got), len(states))]
	}
	if !slices.Equal(got, states) {
		p.fail("the state went through %q, want %q", p.Changes(), states)
	}
	p.Forget(len(states))
}

func (p paneCommands) fail(format string, args ...any) {
	p.ts.Fatalf("%s\n%s\n%s", fmt.Sprintf(format, args...), p.summary(), p.screen())
}
