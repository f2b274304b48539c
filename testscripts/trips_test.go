package testscripts

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/terminal"
)

// counted is a sandbox whose link counts round trips. Its host has the stand-in for claude.
type counted struct {
	*sandbox.Sandbox
	t *testing.T
}

func newCounted(t *testing.T) counted { return newCountedOver(t, usualHop) }

func newCountedOver(t *testing.T, hop sandbox.Hop) counted {
	t.Helper()
	t.Parallel()
	s := newSandbox(t, hop)
	check(t, s.InstallAgent("claude"))
	return counted{s, t}
}

func (c counted) command(line string) *exec.Cmd {
	words := strings.Fields(line)
	return c.Command(words[0], words[1:]...)
}

// run runs a line that must succeed, over a link with no delay.
func (c counted) run(line string) string {
	c.t.Helper()
	c.Link.Delay(0)
	out, err := c.command(line).CombinedOutput()
	if err != nil {
		c.t.Fatalf("%s: %v: %s", line, err, out)
	}
	return string(out)
}

// A trial is a line that must get somewhere within a number of round trips.
type trial struct {
	line  string
	trips int
	// shows is the output that counts, after which keys are typed. Without it, the line's end counts.
	shows, keys string
	// before runs ahead of each try. It may be nil.
	before func()
}

// within runs a trial in a terminal, on a link that carries only its round trips.
//
// The first tries may fail: the keeper has yet to learn which sessions to keep ready,
// and on a busy machine the count can be too high. But it is never too low.
func (c counted) within(tr trial) {
	c.t.Helper()
	for _, milliseconds := range []int{50, 100, 200, 400, 600, 600} {
		if c.try(tr, time.Duration(milliseconds)*time.Millisecond) {
			return
		}
	}
	c.t.Errorf("%s takes more than %d round trips", tr.line, tr.trips)
}

// try runs a trial to its end, which must be status 0, and reports whether its round trips were enough.
func (c counted) try(tr trial, delay time.Duration) (enough bool) {
	c.t.Helper()
	if tr.before != nil {
		tr.before()
	}
	c.Link.Delay(delay)
	c.Link.Settle(2 * delay)
	c.Link.Allow(tr.trips)
	term, err := terminal.Start(c.command(tr.line))
	check(c.t, err)
	defer term.Close()
	reached := make(chan error, 1)
	go func() {
		if tr.shows == "" {
			_, err = term.Wait()
		} else {
			_, err = term.Expect(tr.shows)
		}
		reached <- err
	}()
	// The wait only ends a try that is held up. It makes no try pass.
	lift := time.AfterFunc(time.Duration(tr.trips+10)*delay, c.Link.Up)
	check(c.t, <-reached)
	enough = lift.Stop()

	c.Link.Delay(0)
	c.Link.Up()
	if tr.keys != "" {
		check(c.t, term.Type(tr.keys))
	}
	if status, err := term.Wait(); err != nil || status != 0 {
		c.t.Fatalf("%s: status %d, error %v, output %q", tr.line, status, err, term.Output())
	}
	return enough
}

// What the stand-in agent shows once it has started, and the keys that end it.
const agentReady, agentExit = `\nready`, "exit 0\r"

func TestTripsOfWarmLaunch(t *testing.T) {
	c := newCounted(t)
	c.Env = append(c.Env, "DL_ROUND_TRIP=") // measuring the link must not add one
	c.within(trial{line: "aid box --claude", shows: agentReady, trips: 1, keys: agentExit})
	c.within(trial{line: "dl box -- true", trips: 1})
}

func TestTripsOfDriving(t *testing.T) {
	c := newCounted(t)
	c.run("dl box --detach --name one -- claude")
	defer c.run("dl end box --all")
	c.within(trial{line: "dl ps", trips: 1})
	c.within(trial{line: "dl peek box one", trips: 1})
	c.within(trial{line: "dl send box one hello", trips: 1})
	c.run("dl box -- git init -q repo")
	c.run("dl box:repo -- git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first")
	c.run("dl box:repo -b feat/x --detach --name two -- claude")
	c.within(trial{line: "dl peek box feat/x", trips: 1})
	c.within(trial{line: "dl send box feat/x hello", trips: 1})
}

func TestTripsOfAnAnswer(t *testing.T) {
	if usualHop == sandbox.BSD {
		t.Skip("the holder's build for Linux reads its list of processes from what this host hides")
	}
	c := newCounted(t)
	check(t, os.MkdirAll(c.Home+"/.config/dl", 0o700))
	check(t, os.WriteFile(c.Home+"/.config/dl/config.toml", []byte("[agents.claude]\ncommand = ['sh', 'once.sh']\n"), 0o600))
	check(t, os.WriteFile(c.Remote+"/once.sh", []byte(`mkdir -p .claude/sessions .claude/projects/p
echo '{"sessionId":"one"}' >.claude/sessions/$$.json
echo '{"type":"assistant","message":{"stop_reason":"end_turn","content":"done"}}' >.claude/projects/p/one.jsonl
exec sleep 600`), 0o600))
	c.run("aid box --claude --detach")
	defer c.run("dl end box --all")
	if !procs.Eventually(func() bool { return c.command("dl peek box claude --answer").Run() == nil }) {
		t.Fatal("there is no answer")
	}
	c.within(trial{line: "dl peek box claude --answer", trips: 1})
}

func TestTripsOfReadyWorktree(t *testing.T) {
	c := newCounted(t)
	c.run("dl box -- git init -q api")
	c.run("dl box:api -- git -c user.name=dev -c user.email=dev@example.com commit -q --allow-empty -m first")
	const line = "aid box:api -b x --claude --trust --on-create true"
	c.run(line)
	c.within(trial{line: line, shows: agentReady, trips: 1, keys: agentExit})
}

// The scripts of the desktop's features must fit into the first round trip, all at once.
func TestTripsWithTheWholeDesktop(t *testing.T) {
	c := newCounted(t)
	c.Env = append(c.Env, "VISUAL=true")
	const line = "aid box --claude --ports --trust --git-credentials github.com --git-credentials gitlab.com"
	c.run(line + " --detach --name first")
	defer c.run("dl end box --all")
	c.within(trial{line: line, shows: agentReady, trips: 1, keys: agentExit})
	c.within(trial{line: line + " --persist a-prompt", shows: "ready", trips: 1, keys: agentExit})
}
