package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"

	"aid/testscripts/internal/procs"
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
	// The server ends with its client, and the client with the row.
	inTmux := fmt.Sprintf(`tmux -f /dev/null -S %s/peer new-session '%s' \; set destroy-unattached on \; set status off`, b.Short, echoer)
	return b.compareEcho("echo through the holder, against tmux", b.persistent("box", "sh", "-c", echoer), inTmux)
}

// flooder prints so many bytes of coloured lines, 80 columns wide.
func flooder(bytes int) string {
	return fmt.Sprintf(`yes "$(printf '\033[32m%%040d\033[m%%040d' 0 0)" | head -c %d`, bytes)
}

func flood(b *bench) []result {
	const size = 128 << 20
	floods := func(flags ...string) sampler {
		return func() time.Duration {
			return drained(b.Command("dl", slices.Concat([]string{"box"}, flags, []string{"--", "sh", "-c", flooder(size)})...))
		}
	}
	ours, peer := pace{turns: 3, burst: 1}.interleave(floods("--persist"), floods())
	return []result{speeds("128 MiB through the holder, against a plain pty launch", size, ours.median(), peer.median(), 0.5)}
}

// drained times a command in a terminal that throws its output away.
func drained(cmd *exec.Cmd) time.Duration {
	start := time.Now()
	master := must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200}))
	defer master.Close()
	_, _ = io.Copy(io.Discard, master) // it ends with EIO
	check(cmd.Wait())
	return time.Since(start)
}

// holderUse measures the holder of a detached session that has printed 1 GiB and then sleeps.
func holderUse(b *bench) []result {
	b.afterRow(func() { timed(b.Command("dl", "end", "box", "bench")) })
	timed(b.Command("dl", "box", "--detach", "--name", "bench", "--", "sh", "-c", flooder(gibibyte)+"; echo $PPID >printed; exec sleep 3600"))
	var pid int
	for pid == 0 {
		time.Sleep(time.Second)
		text, _ := os.ReadFile(b.Remote + "/printed")
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
	}
	holder, _ := procs.Find(pid)
	time.Sleep(2 * time.Second)
	before := cpuTime(pid)
	time.Sleep(10 * time.Second)
	return []result{
		under("peak memory of the holder, after 1 GiB", holder.PeakMemory(), 20),
		within("CPU time of the idle holder, in 10 s", cpuTime(pid)-before, time.Millisecond),
	}
}

// cpuTime is how long a process's threads have run.
func cpuTime(pid int) (total time.Duration) {
	for _, file := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))) {
		var ran time.Duration
		must(fmt.Sscan(string(must(os.ReadFile(file))), &ran))
		total += ran
	}
	return total
}

// reconnect times how soon a line that was printed during an outage is on screen, against
// a login. The outages differ in length, to meet the tries at different moments.
func reconnect(b *bench) []result {
	p := b.newPane()
	worst := func(kind string, cut func(), milliseconds ...int) result {
		var worst time.Duration
		for _, outage := range milliseconds {
			time.Sleep(time.Second)
			cut()
			line := p.print()
			time.Sleep(time.Duration(outage) * time.Millisecond)
			b.Link.Up()
			worst = max(worst, p.toShow(line))
		}
		work := fmt.Sprintf("screen back after %s, against a login, worst of %d", kind, len(milliseconds))
		return lessLogin(work, worst, p.login, 500*time.Millisecond)
	}
	deadLink := func() {
		b.Link.Silence()
		b.Link.Strand()
	}
	return []result{
		worst("a reset", b.Link.Down, 500, 1850, 3950, 7000),
		worst("a short silence", deadLink, 3000, 4500, 6000),
		worst("a long silence", deadLink, 11000, 13000),
		worst("a mere pause", b.Link.Silence, 1500, 5000),
	}
}
