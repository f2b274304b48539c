package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/creack/pty"

	"aid/testscripts/internal/procs"
)

func holderEcho(b *bench) []result {
	// The server ends with its client, and the client with the row.
	inTmux := fmt.Sprintf(`tmux -f /dev/null -S %s/peer new-session '%s' \; set destroy-unattached on \; set status off`, b.Short, echoer)
	return b.compareEcho("echo with aid --persist", func(b *bench) *exec.Cmd {
		b.afterRow(func() { timed(b.Command("dl", "end", "box", "bench")) })
		return b.asAgent(echoer, "--persist", "--name", "bench")
	}, "ssh into tmux", inTmux)
}

// flooder prints so many bytes of coloured lines, 80 columns wide.
func flooder(bytes int) string {
	return fmt.Sprintf(`yes "$(printf '\033[32m%%040d\033[m%%040d' 0 0)" | head -c %d`, bytes)
}

const floodSize = 128 << 20

func flood(b *bench) []result {
	old := b.release()
	compared := func(work string, launch func(*bench) *exec.Cmd) result {
		floods := func(b *bench) sampler {
			return func() time.Duration {
				cmd, start := launch(b), time.Now()
				defer drain(cmd)()
				check(cmd.Wait())
				return time.Since(start)
			}
		}
		ours, peer := pace{turns: 5, burst: 1}.interleave(floods(b), floods(old))
		return speeds("128 MiB in a pty, "+work+", against the release", floodSize, ours.median(), peer.median(), 1/noise)
	}
	return []result{
		compared("dl", func(b *bench) *exec.Cmd { return b.overDL(flooder(floodSize)) }),
		compared("aid", func(b *bench) *exec.Cmd { return b.asAgent(flooder(floodSize)) }),
		compared("aid --persist", func(b *bench) *exec.Cmd { return b.asAgent(flooder(floodSize), "--persist") }),
	}
}

// drain starts a command in a terminal that throws its output away, until hangUp.
func drain(cmd *exec.Cmd) (hangUp func()) {
	master := must(pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200}))
	go func() { _, _ = io.Copy(io.Discard, master) }() // it ends with EIO
	return func() { master.Close() }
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
