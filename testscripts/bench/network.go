package main

import (
	"fmt"
	"math"
	"os/exec"
	"slices"
	"time"

	"aid/testscripts/internal/terminal"
)

// The rows of this file are measured at a distance, where the cost is round trips.
const (
	networkTrip = 100 * time.Millisecond
	// networkQuiet is how long the link must have rested before a sample.
	networkQuiet = 100 * time.Millisecond
	networkTurns = 7
)

// remoteAgent is the agent as the peer names it, since ssh does not find it on the PATH.
const remoteAgent = "~/.local/bin/claude"

// An action does some work once, and calls reached at the moment that counts.
type action func(reached func())

// A target is the most that we may take: a ratio of times, and round trips. Zero means no limit.
type target struct {
	ratio float64
	trips int
}

// race lets two actions take turns over the slow link. It compares their median times,
// and their least counts of round trips, since a count can only be too high.
func (b *bench) race(work string, ours, peer action, limit target) []result {
	b.Link.Delay(networkTrip)
	defer b.Link.Delay(0)
	counting := func(act action, least *int) sampler {
		return func() (elapsed time.Duration) {
			b.Link.Settle(networkQuiet)
			start := time.Now()
			act(func() { elapsed, *least = time.Since(start), min(*least, b.Link.RoundTrips()) })
			return elapsed
		}
	}
	ourTrips, peerTrips := math.MaxInt, math.MaxInt
	work = fmt.Sprintf("%s, %d ms round trip", work, networkTrip.Milliseconds())
	r := compare(work, counting(ours, &ourTrips), counting(peer, &peerTrips), limit.ratio, pace{turns: networkTurns, burst: 1})[0]
	ourTrips, peerTrips = b.fewestTrips(ours, ourTrips), b.fewestTrips(peer, peerTrips)
	r.trips = fmt.Sprintf("%d : %d", ourTrips, peerTrips)
	if limit.trips > 0 {
		r.missed = r.missed || ourTrips > limit.trips
		if r.target == "" {
			r.target = fmt.Sprintf("<= %d trip", limit.trips)
		}
	}
	return []result{r}
}

// fewestTrips lowers a count for as long as the action gets there on a link that allows one
// trip less. The count includes what the keeper does while the host is at work.
func (b *bench) fewestTrips(act action, trips int) int {
	for ; trips > 1; trips-- {
		b.Link.Settle(networkQuiet)
		b.Link.Allow(trips - 1)
		lift, enough := time.AfterFunc(time.Duration(trips+5)*networkTrip, b.Link.Up), false
		act(func() {
			enough = lift.Stop()
			b.Link.Up()
		})
		if !enough {
			break
		}
	}
	return trips
}

// startsAgent runs a command in a pty to the stand-in agent's first byte, and then ends the agent.
func startsAgent(command func() *exec.Cmd) action {
	return func(reached func()) {
		term := must(terminal.Start(command()))
		defer term.Close()
		must(term.Expect("env "))
		reached()
		must(term.Expect("ready"))
		check(term.Type("exit 0\r"))
		must(term.Wait())
	}
}

// showsAgent runs a command in a pty until the agent is on screen, and then closes that window.
func showsAgent(command func() *exec.Cmd) action {
	return func(reached func()) {
		term := must(terminal.Start(command()))
		must(term.Expect("env "))
		reached()
		term.Close()
		must(term.Wait())
	}
}

// finishes runs a command to its end.
func finishes(command func() *exec.Cmd) action {
	return func(reached func()) {
		timed(command())
		reached()
	}
}

func (b *bench) line(name string, args ...string) func() *exec.Cmd {
	return func() *exec.Cmd { return b.Command(name, args...) }
}

func (b *bench) sshLine(args ...string) func() *exec.Cmd {
	return func() *exec.Cmd { return b.ssh(args...) }
}

// peerTmux starts a tmux server on the host, with the agent in a session named bench.
// It returns the ssh line for a tmux command, over a warm ControlMaster.
func (b *bench) peerTmux(sshFlags ...string) func(command string) func() *exec.Cmd {
	master, tmux := b.master("far"), "tmux -f /dev/null -S "+b.Short+"/peer "
	timed(b.ssh(master, "far", tmux+"new -d -s bench "+remoteAgent))
	b.afterRow(func() { timed(b.ssh(master, "far", tmux+"kill-server")) })
	return func(command string) func() *exec.Cmd {
		return b.sshLine(slices.Concat(sshFlags, []string{master, "far", tmux + command})...)
	}
}

// detached starts a session named bench, which ends with the row.
func (b *bench) detached(program string, args ...string) {
	b.afterRow(func() { timed(b.Command("dl", "end", "far", "--all")) })
	timed(b.Command(program, append([]string{"far", "--detach", "--name", "bench"}, args...)...))
}

func networkWarm(b *bench) []result {
	return b.race("warm aid, to the first byte",
		startsAgent(b.line("aid", "far", "--claude")),
		startsAgent(b.sshLine(b.master("far"), "-t", "far", remoteAgent)), target{0.6, 1})
}

func networkNewSession(b *bench) []result {
	return b.race("a new session, against tmux",
		startsAgent(b.line("aid", "far", "--claude", "--persist")),
		startsAgent(b.peerTmux("-t")("new -A -s new "+remoteAgent)), target{0.7, 1})
}

func networkReturn(b *bench) []result {
	b.detached("aid", "--claude")
	return b.race("returning to a session, against tmux",
		showsAgent(b.line("aid", "far", "--claude", "--persist")),
		showsAgent(b.peerTmux("-t")("new -A -s bench "+remoteAgent)), target{0.7, 1})
}

func networkBranch(b *bench) []result {
	repo := b.Remote + "/branched"
	timed(b.Command("git", "init", "-q", repo))
	timed(b.Command("git", "-C", repo, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "commit", "-q", "--allow-empty", "-m", "Begin"))
	return b.race("-b, with the worktree there",
		startsAgent(b.line("aid", "far:branched", "--claude", "-b", "feature")),
		startsAgent(b.sshLine(b.master("far"), "-t", "far", "cd branched && exec "+remoteAgent)), target{0.7, 1})
}

func networkCold(b *bench) []result {
	launch := startsAgent(b.line("aid", "far", "--claude"))
	ours := func(reached func()) {
		defer b.disconnect()
		launch(reached)
	}
	return b.race("cold aid, to the first byte", ours, startsAgent(b.sshLine("-t", "far", remoteAgent)), target{ratio: 1})
}

// quickTurns reports a short turn of work for each line of input.
const quickTurns = `report() { printf '\033]7501;state=%s\007' "$1"; }; while report idle; read -r _; do report working; sleep 0.1; done`

// networkVerb compares a verb of dl's about a session with the tmux command that does the same.
func networkVerb(tmuxCommand string, args ...string) func(*bench) []result {
	return func(b *bench) []result {
		b.detached("dl", "--", "sh", "-c", quickTurns)
		return b.race("dl "+args[0]+", against tmux", finishes(b.line("dl", args...)), finishes(b.peerTmux()(tmuxCommand)), target{trips: 1})
	}
}
