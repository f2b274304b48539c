package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"aid/testscripts/internal/procs"
	"aid/testscripts/internal/sandbox"
	"aid/testscripts/internal/terminal"
)

// bench is a sandbox in which box is reached directly, and far through the link.
type bench struct {
	*sandbox.Sandbox
	// cleanups are those of the running row, in all of its sandboxes.
	cleanups *[]func()
}

func configure(s *sandbox.Sandbox) error {
	// The server allows one key exchange, so that both clients pay for the same.
	s.Box.Config = []string{"KexAlgorithms curve25519-sha256"}
	if err := s.Box.Restart(); err != nil {
		return err
	}
	s.Env = append(s.Env, "DL_TRANSPORT=native")
	config, err := os.ReadFile(s.SSHConfig)
	if err != nil {
		return err
	}
	hosts := fmt.Sprintf("Host box\n  Port %d\nHost far\n  HostName 127.0.0.1\n", s.Box.Port())
	return os.WriteFile(s.SSHConfig, append([]byte(hosts), config...), 0o600)
}

// another returns a second sandbox, with no agent, which ends with the row.
func (b *bench) another(programs sandbox.Programs) *bench {
	s := must(sandbox.New(programs, b.Hop, must(os.MkdirTemp(b.Dir, "work"))))
	b.afterRow(func() { check(s.Close()) })
	check(configure(s))
	return &bench{Sandbox: s, cleanups: b.cleanups}
}

// abandon carries an error out of a row, which keeps the rows free of checks.
type abandon struct{ error }

func check(err error) {
	if err != nil {
		panic(abandon{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// measure runs a row, and leaves no connection or setting to the next.
func (b *bench) measure(r row) (results []result, err error) {
	*b.cleanups = []func(){b.disconnect, b.Link.Up, func() { b.Link.Delay(0) }}
	err = attempt(func() { results = r.measure(b) })
	for _, cleanup := range slices.Backward(*b.cleanups) {
		err = errors.Join(err, attempt(cleanup))
	}
	return results, err
}

func attempt(f func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case abandon:
			err = r.error
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

func (b *bench) afterRow(cleanup func()) { *b.cleanups = append(*b.cleanups, cleanup) }

func (b *bench) disconnect() {
	timed(b.Command("dl", "disconnect"))
	if !procs.Eventually(func() bool { return len(b.Keepers()) == 0 }) {
		check(errors.New("the keeper did not leave"))
	}
}

// ssh prepares the peer. A newer ssh would otherwise delay keystrokes on purpose.
func (b *bench) ssh(args ...string) *exec.Cmd {
	return b.Command("ssh", slices.Concat([]string{
		"-F", b.SSHConfig, "-o", "IgnoreUnknown=ObscureKeystrokeTiming", "-o", "ObscureKeystrokeTiming=no",
	}, args)...)
}

// master starts a ControlMaster, and returns the argument that uses it. It is
// not in the config, where dl would find it.
func (b *bench) master(host string) string {
	socket := "-S" + b.Short + "/master"
	timed(b.ssh(socket, "-MNf", "-E", os.DevNull, host))
	b.afterRow(func() { timed(b.ssh(socket, "-O", "exit", host)) })
	return socket
}

func (b *bench) terminal(cmd *exec.Cmd, ready string) *terminal.Terminal {
	term := must(terminal.Start(cmd))
	b.afterRow(term.Close)
	must(term.Expect(ready))
	return term
}

// timed runs a command that must succeed. Its stderr is a file, since the time
// to a pipe's EOF is not the process's.
func timed(cmd *exec.Cmd) time.Duration {
	stderr := must(os.CreateTemp("", "dl-bench"))
	defer os.Remove(stderr.Name())
	defer stderr.Close()
	cmd.Stderr = stderr
	start := time.Now()
	err := cmd.Run()
	elapsed := time.Since(start)
	if err != nil {
		check(fmt.Errorf("%s: %w: %s", strings.Join(cmd.Args, " "), err, must(os.ReadFile(stderr.Name()))))
	}
	return elapsed
}

type (
	sampler func() time.Duration
	samples []time.Duration
)

func (b *bench) runs(name string, args ...string) sampler {
	return func() time.Duration { return timed(b.Command(name, args...)) }
}

func (s samples) percentile(p int) time.Duration {
	return slices.Sorted(slices.Values(s))[len(s)*p/100]
}
func (s samples) median() time.Duration { return s.percentile(50) }

// A pace says how two samplers take turns.
type pace struct {
	name         string
	turns, burst int
	pause        time.Duration // before each turn
}

var (
	// In a burst, a launch gets no time to recover during the peer's.
	backToBack = pace{"back to back", 15, 10, 50 * time.Millisecond}
	apart      = pace{"a second apart", 21, 1, 500 * time.Millisecond}
)

func (p pace) interleave(ours, peer sampler) (a, b samples) {
	turn := func(sample sampler) (s samples) {
		time.Sleep(p.pause)
		for range p.burst {
			s = append(s, sample())
		}
		return s
	}
	for range p.turns {
		a = append(a, turn(ours)...)
		b = append(b, turn(peer)...)
	}
	return a, b
}

// compare gives the ratio of medians at each pace, after a warm-up.
func compare(work string, ours, peer sampler, limit float64, paces ...pace) (results []result) {
	ours()
	peer()
	for _, p := range paces {
		a, b := p.interleave(ours, peer)
		results = append(results, against(strings.TrimSuffix(work+", "+p.name, ", "), a.median(), b.median(), limit))
	}
	return results
}
