package main

import (
	"fmt"
	"os"
	"os/exec"
	"time"
)

// persistent prepares a launch whose session ends with the row.
func (b *bench) persistent(host string, argv ...string) *exec.Cmd {
	b.afterRow(func() {
		b.Link.Up()
		timed(b.Command("dl", "end", host, "bench"))
	})
	return b.Command("dl", append([]string{host, "--persist", "--name", "bench", "--"}, argv...)...)
}

func holderEcho(b *bench) []result {
	return b.compareEcho("keystroke echo through the holder", b.persistent("box", "sh", "-c", echoer), 0)
}

// reconnect times how soon a line that was printed during an outage is on screen.
// The outages differ in length, to meet the back-off at different moments.
func reconnect(b *bench) []result {
	lines := must(os.Create(b.Remote + "/lines"))
	defer lines.Close()
	must(fmt.Fprintln(lines, "ready"))
	term := b.terminal(b.persistent("far", "tail", "-f", "lines"), "ready")
	worst := func(kind string, cut func(), outages ...time.Duration) result {
		var worst time.Duration
		for _, outage := range outages {
			cut()
			line := fmt.Sprint(kind, "-", outage.Milliseconds(), "ms")
			must(fmt.Fprintln(lines, line))
			time.Sleep(outage)
			b.Link.Up()
			start := time.Now()
			must(term.Expect(line))
			worst = max(worst, time.Since(start))
		}
		return within(fmt.Sprintf("screen back after a %s, login included, worst of %d", kind, len(outages)), worst, 3*time.Second)
	}
	silence := func() {
		b.Link.Silence()
		b.Link.Strand()
	}
	return []result{
		worst("reset", b.Link.Down, 500*time.Millisecond, 2*time.Second, 7*time.Second),
		worst("silence", silence, 11*time.Second, 13*time.Second),
	}
}
