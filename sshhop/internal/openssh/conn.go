package openssh

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"

	"aid/sshhop/internal/carrier"
	"aid/sshhop/internal/forward"
	"aid/sshhop/internal/hostkeys"
	"aid/sshhop/internal/pulse"
	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
)

// conn is a master that has logged in.
type conn struct {
	*hostkeys.Watch
	ssh, socket string
	dir         string // ours, for the socket and the clients' logs
	host        *sshconfig.Host
	display     string
	master      *carrier.Process // nil if borrowed
	control     *control

	pulse  pulse.Pulse
	meter  pulse.Meter
	echoMu sync.Mutex // protects echo
	echo   transport.Session

	forwards forward.Set
	refusals refusals

	closing  sync.Once
	mu       sync.Mutex // protects closed and sessions
	closed   bool
	sessions map[*session]bool
}

// client prepares an ssh that talks to the master. With no config and next to
// no environment it sends nothing of its own, and its ProxyCommand keeps it
// from logging in afresh when the master refuses.
func (c *conn) client(ctx context.Context, flags []string, command ...string) *exec.Cmd {
	args := slices.Concat([]string{"-F", os.DevNull, "-S", literal(c.socket), "-o", "ProxyCommand=false"}, flags, []string{"dl"}, command)
	cmd := exec.CommandContext(ctx, c.ssh, args...)
	cmd.Env = []string{"PATH=/usr/bin:/bin", "TERM=" + transport.Term}
	cmd.Dir = "/"
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func (c *conn) Done() <-chan struct{} { return c.control.done }

func (c *conn) Close() error {
	c.closing.Do(func() {
		c.mu.Lock()
		c.closed = true
		sessions := slices.Collect(maps.Keys(c.sessions))
		c.mu.Unlock()

		for _, s := range sessions {
			s.hangUp()
		}
		c.forwards.Close()
		c.control.close()
		if c.master != nil {
			c.master.Stop()
		}
		_ = os.RemoveAll(c.dir)
	})
	return nil
}
