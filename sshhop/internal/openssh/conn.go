package openssh

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
	"time"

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
	echoMu sync.Mutex
	echo   transport.Session

	closing  sync.Once
	mu       sync.Mutex
	closed   bool
	sessions map[*session]bool
	forwards []transport.Forward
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

// Ping bounces a byte off a session that is kept for the purpose: a master
// cannot be told to send a keepalive.
func (c *conn) Ping(ctx context.Context) error {
	return c.pulse.Await(ctx, c.Done(), func() {
		c.echoMu.Lock()
		defer c.echoMu.Unlock()
		if c.echo != nil {
			_, _ = io.WriteString(c.echo, "\n") // if the session has ended, that too is heard
			return
		}
		s, err := c.Open(ctx, false)
		if err != nil {
			return
		}
		c.echo = s
		_, _ = io.WriteString(s, "exec cat\n")
		go c.listen(s)
	})
}

func (c *conn) listen(echo transport.Session) {
	defer echo.Close()
	_, _ = io.Copy(io.Discard, echo.Stdout())
	_, err := echo.Wait()
	c.echoMu.Lock()
	defer c.echoMu.Unlock()
	c.echo = nil
	if !errors.Is(err, transport.ErrLost) { // even a refusal came from the far end
		c.pulse.Beat()
	}
}

func (c *conn) Forward(ctx context.Context, f transport.Forward) error {
	if !f.Remote {
		// ssh would trip over a stale socket, and be content with ::1 where 127.0.0.1 is taken.
		listeners, err := forward.Listen(ctx, f)
		if err != nil {
			return err
		}
		for _, l := range listeners {
			_ = l.Close()
		}
	}
	if err := c.order(ctx, "forward", f); err != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if _, err := c.control.check(); err != nil {
			return err
		}
		return forward.Refused(f)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forwards = append(c.forwards, f)
	if !f.Remote && f.Listen.Path != "" {
		_ = os.Chmod(f.Listen.Path, 0o600) // a borrowed master has a mask of its own
	}
	return nil
}

func (c *conn) order(ctx context.Context, verb string, f transport.Forward) error {
	return c.client(ctx, []string{"-O", verb, forward.Flag(f), forward.Spec(f)}).Run()
}

func (c *conn) Close() error {
	c.closing.Do(func() {
		c.mu.Lock()
		c.closed = true
		sessions, forwards := slices.Collect(maps.Keys(c.sessions)), c.forwards
		c.mu.Unlock()

		for _, s := range sessions {
			s.hangUp()
		}
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		for _, f := range forwards {
			if c.master == nil {
				_ = c.order(ctx, "cancel", f) // the master answers without asking the host
			}
			if !f.Remote && f.Listen.Path != "" {
				_ = os.Remove(f.Listen.Path)
			}
		}
		c.control.close()
		if c.master != nil {
			c.master.Stop()
		}
		_ = os.RemoveAll(c.dir)
	})
	return nil
}
