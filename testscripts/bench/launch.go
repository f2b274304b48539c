package main

import (
	"fmt"
	"os"
	"os/exec"
	"time"
)

// warm times a launch on loopback. prepare, if set, changes each sandbox first.
func warm(setting string, prepare func(*bench)) func(*bench) []result {
	return func(b *bench) []result {
		old, master := b.release(), b.master("box")
		if prepare != nil {
			prepare(b)
			prepare(old)
		}
		return compareLaunches("warm launch, "+setting, b.runs("dl", "box", "--", "true"), old.runs("dl", "box", "--", "true"),
			func() time.Duration { return timed(b.ssh(master, "box", "true")) })
	}
}

// compareLaunches holds a launch to the release's, and gives ssh's beside it with no target.
func compareLaunches(work string, ours, release, ssh sampler) []result {
	return append(
		compare(work+", against the release", ours, release, noise, backToBack, apart),
		compare(work+", against ssh", ours, ssh, 0, backToBack)...)
}

func farWarm(b *bench) []result {
	b.Link.Delay(50 * time.Millisecond)
	master := b.master("far")
	peer := func() time.Duration { return timed(b.ssh(master, "far", "true")) }
	return compare("warm launch, 50 ms round trip", b.runs("dl", "far", "--", "true"), peer, 0.6, backToBack, apart)
}

// floor is what a warm launch would cost if the hop were free: one start of dl, and one of true.
func floor(b *bench) []result {
	master := b.master("box")
	dl, command := b.runs("dl", "--version"), b.runs("true")
	return compare("dl --version and a local true",
		func() time.Duration { return dl() + command() },
		func() time.Duration { return timed(b.ssh(master, "box", "true")) }, 0, backToBack, apart)
}

func firstByte(b *bench) []result {
	old, master := b.release(), b.master("box")
	return compareLaunches("warm aid in a pty, to the first byte",
		func() time.Duration { return toFirstByte(b.Command("aid", "box", "--claude")) },
		func() time.Duration { return toFirstByte(old.Command("aid", "box", "--claude")) },
		func() time.Duration { return toFirstByte(b.ssh(master, "-t", "box", ".local/bin/claude")) })
}

// toFirstByte times the stand-in agent's start in a pty, and then ends it.
func toFirstByte(cmd *exec.Cmd) (elapsed time.Duration) {
	start := time.Now()
	startsAgent(func() *exec.Cmd { return cmd })(func() { elapsed = time.Since(start) })
	return elapsed
}

// cold launches have no keeper, and start one.
func cold(setting, peerCommand string) func(*bench) []result {
	return func(b *bench) []result {
		ours := func() time.Duration {
			defer b.disconnect()
			return timed(b.Command("dl", "box", "--", "true"))
		}
		peer := func() time.Duration { return timed(b.ssh("box", peerCommand)) }
		return compare("cold launch"+setting, ours, peer, 1, pace{backToBack.name, 3, 5, backToBack.pause}, apart)
	}
}

func slowCold(b *bench) []result {
	b.slowStartup()
	return cold(", 300 ms start-up file", "bash -lic true")(b)
}

// slowStartup delays interactive shells only, as nvm does in Debian's .bashrc.
func (b *bench) slowStartup() {
	file := b.Remote + "/.bash_profile"
	check(os.WriteFile(file, []byte(". ~/.profile\ncase $- in *i*) sleep 0.3;; esac\n"), 0o600))
	b.afterRow(func() { check(os.Remove(file)) })
}

// bigConfig writes an ssh config in which 1,000 hosts come before box.
func (b *bench) bigConfig() string {
	var config []byte
	for i := range 1000 {
		config = fmt.Appendf(config, "Host host%03d-of-many\n  HostName 127.0.0.1\n  User user%[1]d\n  Port %d\n\n", i, b.Box.Port())
	}
	file := b.Work + "/big-config"
	check(os.WriteFile(file, append(config, must(os.ReadFile(b.SSHConfig))...), 0o600))
	return file
}

func manyHosts(b *bench) []result {
	return compare("warm launch, 1,000 hosts against 2",
		b.runs("dl", "box", "-F", b.bigConfig(), "--", "true"), b.runs("dl", "box", "-F", b.SSHConfig, "--", "true"),
		1.1, pace{"", 100, 1, 20 * time.Millisecond})
}

// devpod needs the real home, where devpod keeps its workspaces.
func devpod(b *bench) []result {
	const work = "warm launch into devpod"
	id := os.Getenv("DL_BENCH_DEVPOD")
	if id == "" {
		return []result{{work: work + ": not measured, set DL_BENCH_DEVPOD=ID"}}
	}
	ours := func() time.Duration {
		cmd := exec.Command(b.Bin("dl"), "devpod:"+id, "--", "true")
		cmd.Env = append(os.Environ(), "XDG_RUNTIME_DIR="+b.Getenv("XDG_RUNTIME_DIR"))
		return timed(cmd)
	}
	peer := func() time.Duration { return timed(exec.Command("devpod", "ssh", id, "--command", "true")) }
	return compare(work, ours, peer, 0.01, pace{"", 7, 1, apart.pause})
}

func heal(b *bench) []result {
	launch := b.runs("dl", "far", "--", "true")
	var worst time.Duration
	for range 3 {
		launch()
		b.Link.Strand()
		worst = max(worst, launch())
	}
	return []result{within("launch after the link died in silence, worst of 3", worst, 3*time.Second)}
}
