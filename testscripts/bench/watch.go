package main

import (
	"fmt"
	"os"
	"syscall"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
)

// watchMany measures the table of dl watch over 200 sessions in 10 places. The first of them reports states, and the others sleep.
func watchMany(b *bench) (results []result) {
	const places, each, roundTrip, turns = 10, 20, 100 * time.Millisecond, 11
	var all []sandbox.Place
	for i := range places {
		name := fmt.Sprint("place", i)
		place := must(b.AddPlace(name))
		b.afterRow(place.Close)
		b.afterRow(func() {
			place.Link.Delay(0)
			timed(b.Command("dl", "end", name, "--all"))
			timed(b.Command("dl", "disconnect", name, "--forget"))
		})
		all = append(all, place)
		check(syscall.Mkfifo(place.Home+"/states", 0o600))
		timed(b.Command("dl", name, "--detach", "--name", "bench", "--", "sh", "-c", reporter))
		for j := range each - 1 {
			timed(b.Command("dl", name, "--detach", "--name", fmt.Sprint("s", j), "--", "sleep", "3600"))
		}
	}
	for _, place := range all {
		place.Link.Delay(roundTrip)
	}
	states := must(os.OpenFile(all[0].Home+"/states", os.O_RDWR, 0))
	defer states.Close()

	term := b.terminal(b.Command("dl", "watch"), fmt.Sprint(" of ", places*each, ";"))
	shows := func(state string) time.Duration {
		time.Sleep(time.Second)
		start := time.Now()
		must(fmt.Fprintln(states, state))
		must(term.Expect("place0 +bench +running +" + state))
		return time.Since(start)
	}
	for _, state := range []string{"idle", "blocked"} {
		var times samples
		for range turns {
			shows("working")
			times = append(times, shows(state))
		}
		work := fmt.Sprintf("dl watch, %d sessions: %s shows, %v trip, worst of %d", places*each, state, roundTrip, turns)
		results = append(results, within(work, times.percentile(99), 200*time.Millisecond+roundTrip))
	}

	time.Sleep(2 * time.Second)
	before := cpuTime(term.Pid())
	time.Sleep(time.Minute) // that has one redraw of the FOR column, and four keepalives on each connection
	watch, _ := procs.Find(term.Pid())
	return append(results,
		within("its CPU time while idle, in a minute", cpuTime(term.Pid())-before, 60*time.Millisecond),
		under("its peak memory", watch.PeakMemory(), 50))
}
