package main

import (
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/terminal"
)

const gibibyte = 1 << 30

// echoer returns each key from a program, as an agent does.
const echoer = "stty raw -echo; echo ready; exec cat"

func echo(b *bench) []result {
	return b.compareEcho("echo", func(b *bench) *exec.Cmd { return b.overDL(echoer) }, "ssh", echoer)
}

// ownEcho shows how much of the echo is the keeper's.
func ownEcho(b *bench) []result {
	return b.compareEcho("echo with --no-share", func(b *bench) *exec.Cmd {
		return b.Command("dl", "box", "--no-share", "--", "sh", "-c", echoer)
	}, "ssh", echoer)
}

// agentEcho has all that aid switches on by default, such as prediction.
func agentEcho(b *bench) []result {
	return b.compareEcho("echo with aid's defaults", func(b *bench) *exec.Cmd { return b.asAgent(echoer) }, "ssh", echoer)
}

// asAgent prepares aid, with a shell line in the agent's place.
func (b *bench) asAgent(line string, flags ...string) *exec.Cmd {
	check(os.WriteFile(b.Remote+"/.local/bin/codex", []byte("#!/bin/sh\n"+line+"\n"), 0o700))
	return b.Command("aid", append([]string{"box", "--codex"}, flags...)...)
}

// compareEcho holds the echo through a launch to the release's. Beside that, with no
// target, it gives the echo through ssh -t running peerLine.
func (b *bench) compareEcho(work string, launch func(*bench) *exec.Cmd, peer, peerLine string) []result {
	ours := b.terminal(launch(b), "ready")
	return append(
		compareEchoes(work+", against the release", ours, b.terminal(launch(b.release()), "ready"), noise, tailNoise),
		compareEchoes(work+", against "+peer, ours, b.terminal(b.ssh("-t", "box", peerLine), "ready"), 0, 0)...)
}

// compareEchoes times keys through two terminals that run the echoer.
func compareEchoes(work string, term, peerTerm *terminal.Terminal, limit, tailLimit float64) []result {
	keystroke := func(term *terminal.Terminal) sampler {
		return func() time.Duration {
			start := time.Now()
			check(term.Type("@")) // in no escape sequence that tmux sends here
			must(term.Expect("@"))
			return time.Since(start)
		}
	}
	ours, peer := pace{turns: 2000, burst: 1, pause: 2 * time.Millisecond}.interleave(keystroke(term), keystroke(peerTerm))
	return []result{
		against(work+", median", ours.median(), peer.median(), limit),
		against(work+", 99th percentile", ours.percentile(99), peer.percentile(99), tailLimit),
	}
}

// transfer makes a command move 1 GiB through a stream, given how to run a shell line on box.
func (b *bench) transfer(stream string, on func(line string) *exec.Cmd) *exec.Cmd {
	size := strconv.Itoa(gibibyte)
	if stream == "stdout" {
		return on("head -c " + size + " /dev/zero")
	}
	zeros := must(os.OpenFile(b.Work+"/zeros", os.O_RDWR|os.O_CREATE, 0o600))
	b.afterRow(func() { zeros.Close() })
	check(zeros.Truncate(gibibyte))
	cmd := on("test $(wc -c) = " + size)
	cmd.Stdin = zeros
	return cmd
}

func (b *bench) overDL(line string) *exec.Cmd  { return b.Command("dl", "box", "--", "sh", "-c", line) }
func (b *bench) overSSH(line string) *exec.Cmd { return b.ssh("box", line) }

func throughput(stream string) func(*bench) []result {
	return func(b *bench) []result {
		ours, peer := pace{turns: 3, burst: 1}.interleave(
			func() time.Duration { return timed(b.transfer(stream, b.overDL)) },
			func() time.Duration { return timed(b.transfer(stream, b.overSSH)) })
		return []result{speeds("1 GiB through "+stream, gibibyte, ours.median(), peer.median(), 0.8)}
	}
}

func memory(b *bench) []result {
	old := b.release()
	piped := func(b *bench) int64 {
		return max(peak(b.transfer("stdout", b.overDL)), peak(b.transfer("stdin", b.overDL)))
	}
	flooded := func(b *bench, flags ...string) int64 {
		var peaks []int64 // they vary with the moments of garbage collection
		for range 3 {
			cmd := b.asAgent(flooder(floodSize), flags...)
			b.afterRow(drain(cmd))
			peaks = append(peaks, peakOfStarted(cmd))
		}
		slices.Sort(peaks)
		return peaks[1]
	}
	return []result{
		under("peak memory of the keeper, 100 launches", b.keeperPeak(), 50),
		sizes("peak memory of dl, 1 GiB each way, against the release", piped(b), piped(old), noise),
		sizes("the same, in a flood under aid", flooded(b), flooded(old), noise),
		sizes("the same, in a flood under aid --persist", flooded(b, "--persist"), flooded(old, "--persist"), noise),
	}
}

func peak(cmd *exec.Cmd) int64 {
	check(cmd.Start())
	return peakOfStarted(cmd)
}

// peakOfStarted polls /proc, since a child's rusage also counts the memory of its parent.
func peakOfStarted(cmd *exec.Cmd) (bytes int64) {
	for p, alive := procs.Find(cmd.Process.Pid); alive; p, alive = procs.Find(p.Pid) {
		time.Sleep(20 * time.Millisecond)
		bytes = max(bytes, p.PeakMemory())
	}
	check(cmd.Wait())
	return bytes
}

func (b *bench) keeperPeak() (bytes int64) {
	var outputs []io.Reader
	for range 100 {
		cmd := b.overDL("echo; exec cat")
		stdin := must(cmd.StdinPipe())
		outputs = append(outputs, must(cmd.StdoutPipe()))
		check(cmd.Start())
		defer func() {
			stdin.Close()
			check(cmd.Wait())
		}()
	}
	for _, output := range outputs {
		must(output.Read(make([]byte, 1)))
	}
	for _, keeper := range b.Keepers() {
		bytes += keeper.PeakMemory()
	}
	return bytes
}
