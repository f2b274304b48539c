package main

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/terminal"
)

const gibibyte = 1 << 30

// echoer returns each key from a program, as an agent does.
const echoer = "stty raw -echo; echo ready; exec cat"

func echo(b *bench) []result {
	return b.compareEcho("keystroke echo", b.Command("dl", "box", "--", "sh", "-c", echoer), echoer)
}

// ownEcho shows how much of the echo is the keeper's.
func ownEcho(b *bench) []result {
	return b.compareEcho("keystroke echo with --no-share", b.Command("dl", "box", "--no-share", "--", "sh", "-c", echoer), echoer)
}

// compareEcho times keys through cmd, and through ssh -t running peerLine.
func (b *bench) compareEcho(work string, cmd *exec.Cmd, peerLine string) []result {
	return b.compareEchoes(work, cmd, b.ssh("-t", "box", peerLine), 1.2)
}

// compareEchoes times keys through two commands that run the echoer.
func (b *bench) compareEchoes(work string, cmd, peerCmd *exec.Cmd, limit float64) []result {
	keystroke := func(term *terminal.Terminal) sampler {
		return func() time.Duration {
			start := time.Now()
			check(term.Type("@")) // in no escape sequence that tmux sends here
			must(term.Expect("@"))
			return time.Since(start)
		}
	}
	ours, peer := pace{turns: 2000, burst: 1, pause: 2 * time.Millisecond}.interleave(
		keystroke(b.terminal(cmd, "ready")), keystroke(b.terminal(peerCmd, "ready")))
	return []result{
		against(work+", median", ours.median(), peer.median(), limit),
		against(work+", 99th percentile", ours.percentile(99), peer.percentile(99), limit),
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
	return []result{
		under("peak memory of the keeper, 100 launches", b.keeperPeak(), 50),
		under("peak memory of dl, 1 GiB each way", max(peak(b.transfer("stdout", b.overDL)), peak(b.transfer("stdin", b.overDL))), 20),
	}
}

// peak polls /proc, since a child's rusage also counts the memory of its parent.
func peak(cmd *exec.Cmd) (bytes int64) {
	check(cmd.Start())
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
