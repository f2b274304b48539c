package main

import (
	"fmt"
	"os"
	"syscall"
	"time"
)

// manySessions times dl ps over 50 sessions in a repository.
func manySessions(b *bench) []result {
	b.afterRow(func() { timed(b.Command("dl", "end", "box", "--all")) })
	timed(b.Command("git", "init", "-q", b.Remote+"/listed"))
	for range 50 {
		timed(b.Command("aid", "box:listed", "--claude", "--detach", "go"))
	}
	var times samples
	for range 21 {
		times = append(times, timed(b.Command("dl", "ps")))
	}
	return []result{within("dl ps with 50 sessions", times.median(), 500*time.Millisecond)}
}

// reporter reports each state that it reads from the FIFO "states".
const reporter = `while read -r state; do printf '\033]7501;state=%s\007' "$state"; done <>states`

// waitDelay times dl wait from a change of activity to its own exit.
func waitDelay(b *bench) (results []result) {
	const roundTrip, turns = 100 * time.Millisecond, 11
	check(syscall.Mkfifo(b.Remote+"/states", 0o600))
	states := must(os.OpenFile(b.Remote+"/states", os.O_RDWR, 0))
	defer states.Close()
	b.afterRow(func() { timed(b.Command("dl", "end", "far", "bench")) })
	timed(b.Command("dl", "far", "--detach", "--name", "bench", "--", "sh", "-c", reporter))
	b.Link.Delay(roundTrip)
	for _, state := range []string{"idle", "blocked"} {
		var times samples
		for range turns {
			must(fmt.Fprintln(states, "working"))
			time.Sleep(300 * time.Millisecond)
			wait := b.Command("dl", "wait", "far", "bench")
			check(wait.Start())
			time.Sleep(time.Second)
			start := time.Now()
			must(fmt.Fprintln(states, state))
			check(wait.Wait())
			times = append(times, time.Since(start))
		}
		work := fmt.Sprintf("dl wait after a change to %s, %v round trip, worst of %d", state, roundTrip, turns)
		results = append(results, within(work, times.percentile(99), 200*time.Millisecond+roundTrip))
	}
	return results
}
