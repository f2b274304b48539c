package main

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"aid/testscripts/internal/terminal"
)

// pane is an attached session that shows each line that is added to a file.
type pane struct {
	*terminal.Terminal
	lines *os.File
	count int
	// login is how long a cold attach takes, to the session's screen.
	login time.Duration
}

// newPane attaches to a new session over the slow link.
func (b *bench) newPane() *pane {
	p := &pane{lines: must(os.Create(b.Remote + "/lines"))}
	b.afterRow(func() { check(p.lines.Close()) })
	b.afterRow(b.Link.Reset) // no link is left stranded
	b.detached("dl", "--", "tail", "-f", "lines")
	b.afterRow(b.Link.Up)
	b.Link.Delay(networkTrip)
	var logins samples
	for range 5 {
		if p.Terminal != nil {
			p.Close()
			must(p.Wait())
		}
		b.disconnect()
		line, start := p.print(), time.Now()
		p.Terminal = b.terminal(b.Command("dl", "attach", "far", "bench"), line)
		logins = append(logins, time.Since(start))
	}
	p.login = logins.median()
	return p
}

// print has the session print a new line, and returns that.
func (p *pane) print() string {
	p.count++
	line := fmt.Sprintf("line-%d-", p.count)
	must(fmt.Fprintln(p.lines, line))
	return line
}

// toShow times how long the pane takes to show a line.
func (p *pane) toShow(line string) time.Duration {
	start := time.Now()
	must(p.Expect(line))
	return time.Since(start)
}

// lessLogin is the result for a time that may exceed a login by limit. The login stands as the peer.
func lessLogin(work string, took, login, limit time.Duration) result {
	return result{work: work, ours: millis(took), peer: millis(login), target: "<= +" + limit.String(), missed: took-login > limit}
}

// asleep plays a laptop's sleep: the processes stand still, and their links die.
func (b *bench) asleep(length time.Duration, meanwhile func(), others ...int) {
	signal := func(sig syscall.Signal) {
		for _, keeper := range b.Keepers() {
			check(syscall.Kill(keeper.Pid, sig))
		}
		for _, pid := range others {
			check(syscall.Kill(pid, sig))
		}
	}
	signal(syscall.SIGSTOP)
	defer signal(syscall.SIGCONT)
	b.Link.Strand()
	meanwhile()
	time.Sleep(length)
}

// wake times a session's return and a launch after a sleep, against the same from cold.
func wake(b *bench) []result {
	const turns = 3
	p := b.newPane()
	var worst time.Duration
	for range turns {
		time.Sleep(time.Second)
		var line string
		b.asleep(4*time.Second, func() { line = p.print() }, p.Pid())
		worst = max(worst, p.toShow(line))
	}
	p.Close()
	must(p.Wait())

	launch := b.runs("dl", "far", "--", "true")
	var cold samples
	for range turns {
		b.disconnect()
		cold = append(cold, launch())
	}
	time.Sleep(time.Second)
	b.asleep(18*time.Second, func() {}) // with no session, only a late keepalive shows a stop
	return []result{
		lessLogin(fmt.Sprintf("screen back after a sleep, against a login, worst of %d", turns), worst, p.login, 500*time.Millisecond),
		lessLogin("launch after a sleep, against a cold one", launch(), cold.median(), 500*time.Millisecond),
	}
}

// manyPlaces measures what dl ps leaves behind when it has asked 30 hosts.
func manyPlaces(b *bench) []result {
	const places, mostKeepers = 30, 5
	// The hosts are all one sshd, which has to take their logins at once.
	config := b.Box.Config
	configure := func(lines []string) {
		b.Box.Config = lines
		check(b.Box.Restart())
	}
	configure(append([]string{"MaxStartups 100"}, config...))
	b.afterRow(func() { configure(config) })
	hosts, remove, err := b.AddHosts(places)
	check(err)
	b.afterRow(remove)
	b.afterRow(func() {
		timed(b.Command("dl", "end", hosts[0], "--all"))
		check(os.Remove(b.Home + "/.local/state/dl/sessions/hosts.json"))
	})
	for _, host := range hosts {
		timed(b.Command("dl", host, "--detach", "--name", host, "--", "sleep", "3600"))
	}
	resident := func() (total int64) {
		for _, keeper := range b.Keepers() {
			total += keeper.PeakMemory()
		}
		return total
	}
	oneEach := resident()
	b.disconnect()
	timed(b.Command("dl", "ps"))

	left := len(b.Keepers())
	work := fmt.Sprintf("keepers left by dl ps over %d places", places)
	megabytes := func(bytes int64) string { return fmt.Sprintf("%.1f MB", float64(bytes)/1e6) }
	return []result{
		{work: work, ours: strconv.Itoa(left), target: fmt.Sprint("<= ", mostKeepers), missed: left > mostKeepers},
		{work: "their peak memory, against a keeper for each place", ours: megabytes(resident()), peer: megabytes(oneEach)},
	}
}
