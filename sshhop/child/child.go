// Package child runs programs on this machine, such as a proxy or git, so that
// none outlives this process, however that ends.
package child

import (
	"context"
	_ "embed"
	"fmt"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"aid/sshhop/internal/capture"
)

// grace is how long a program has to tidy up, between TERM and KILL.
const grace = 500 * time.Millisecond

// Process is a running child.
type Process struct {
	exited chan struct{}
	err    error // of cmd.Wait, once exited is closed
	// target is the child for kill(2): its whole group, if it has one.
	target  int
	dismiss func()
	stop    sync.Once
}

// Start starts cmd. A detached child gets a Unix session of its own, and so has
// no terminal. The caller must call Wait or Stop, even if the child has exited.
func Start(cmd *exec.Cmd, detached bool) (*Process, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: detached}
	watch, dismiss := startGuard()
	wait, err := capture.Start(cmd, grace)
	if err != nil {
		dismiss()
		return nil, err
	}
	p := &Process{exited: make(chan struct{}), target: cmd.Process.Pid, dismiss: dismiss}
	if detached {
		p.target = -p.target
	}
	watch(p.target)
	go func() {
		p.err = wait()
		close(p.exited)
	}()
	return p, nil
}

// Exited is closed once the child has exited.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait returns what exec.Cmd.Wait does, and spares whatever the child has left
// running. If ctx ends first, it stops the child and returns the cause of that.
func (p *Process) Wait(ctx context.Context) error {
	select {
	case <-p.exited:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		p.Stop()
		<-p.exited
		return context.Cause(ctx)
	}
	p.stop.Do(p.dismiss)
	return p.err
}

// Stop ends the child, and the rest of its group if it is detached.
func (p *Process) Stop() {
	p.stop.Do(func() {
		_ = syscall.Kill(p.target, syscall.SIGTERM)
		select {
		case <-p.exited:
		case <-time.After(grace):
		}
		_ = syscall.Kill(p.target, syscall.SIGKILL)
		p.dismiss()
	})
}

//go:embed guard.sh
var guardScript string

// startGuard starts a shell that ends the target of watch when this process dies.
// Linux's Pdeathsig would reach only the group's leader, and macOS has nothing
// like it. The guard is best effort: without one, a child still sees its stdin close.
func startGuard() (watch func(target int), dismiss func()) {
	cmd := &exec.Cmd{
		Path: "/bin/sh", Args: []string{"sh", "-c", guardScript, "dl-guard"},
		Env: []string{"PATH=/usr/bin:/bin"}, Dir: "/", SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	stdin, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func(int) {}, func() {}
	}
	watch = func(target int) { _, _ = fmt.Fprintln(stdin, target) }
	return watch, func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
}
