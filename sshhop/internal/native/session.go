package native

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"sync"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"

	"aid/sshhop/internal/transport"
)

// disconnectWait is how long after its channels a connection may take to close.
const disconnectWait = 100 * time.Millisecond

// session is a raw channel: ssh.Session would wait for every reply in turn,
// and misreports the end when one side stops early.
type session struct {
	ssh.Channel
	finish func(status int, err error)
	done   chan struct{}
	status int
	err    error
}

func (c *conn) Open(ctx context.Context, pty bool) (transport.Session, error) {
	return c.OpenCommand(ctx, pty, transport.Line)
}

// Takes trusts only OpenSSH with a long command. dropbear would end the connection.
func (c *conn) Takes(command string) bool {
	const short = 1024
	return len(command) <= short || isOpenSSH(c.client)
}

func (c *conn) OpenCommand(ctx context.Context, pty bool, command string) (transport.Session, error) {
	return detached(ctx, func() (transport.Session, error) {
		return c.open(ctx, pty, "exec", ssh.Marshal(struct{ Command string }{command}))
	})
}

func (c *conn) OpenLogin(ctx context.Context) (transport.Session, error) {
	return detached(ctx, func() (transport.Session, error) { return c.open(ctx, true, "shell", nil) })
}

// open starts a session with a request of RFC 4254, section 6.5.
func (c *conn) open(ctx context.Context, pty bool, request string, payload []byte) (transport.Session, error) {
	channel, requests, err := c.openChannel(ctx)
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
		return nil, transport.ErrFull
	} else if err != nil {
		return nil, transport.ErrLost
	}
	s := &session{Channel: channel, done: make(chan struct{})}
	var once sync.Once
	s.finish = func(status int, err error) {
		once.Do(func() {
			s.status, s.err = status, err
			close(s.done)
		})
	}
	go func() { s.finish(c.outcome(requests)) }()

	// These ask for no reply, so all three take one round trip; a write that fails shows in the last.
	if c.agent != "" {
		_, _ = channel.SendRequest("auth-agent-req@openssh.com", false, nil)
	}
	if pty {
		_, _ = channel.SendRequest("pty-req", false, ptyRequest())
	}
	sent := time.Now()
	ok, err := channel.SendRequest(request, true, payload)
	if ok {
		c.meter.Add(time.Since(sent))
	}
	if ok || err != nil && !c.broken() { // a channel that closed at once reports its status through Wait
		return s, nil
	}
	_ = s.Close()
	if err != nil {
		return nil, transport.ErrLost
	}
	return nil, transport.Fail(transport.StageShell, "the host refused to run a command").
		WithHint("check that this account may run commands")
}

// Reserve trusts only OpenSSH with a session that waits for its command. dropbear may close it.
func (c *conn) Reserve() (release func()) {
	answer := make(chan grant, 1)
	if !isOpenSSH(c.client) || !c.reserved.CompareAndSwap(nil, &answer) {
		return func() {}
	}
	place := c.opening.join(c.askForChannel)
	go func() { answer <- <-place }()
	return func() {
		if c.reserved.CompareAndSwap(&answer, nil) {
			go func() {
				if g := <-answer; g.err == nil {
					_ = g.channel.Close()
				}
			}()
		}
	}
}

func (c *conn) openChannel(ctx context.Context) (ssh.Channel, <-chan *ssh.Request, error) {
	if reserved := c.reserved.Swap(nil); reserved != nil {
		if g := <-*reserved; g.err == nil { // a refusal may be out of date
			transport.ReportQueued(ctx)
			return g.channel, g.requests, nil
		}
	}
	answer := c.opening.join(c.askForChannel)
	transport.ReportQueued(ctx)
	g := <-answer
	return g.channel, g.requests, g.err
}

func (c *conn) askForChannel() grant {
	sent := time.Now()
	channel, requests, err := c.client.OpenChannel("session", nil)
	if err == nil {
		c.meter.Add(time.Since(sent))
	}
	return grant{channel, requests, err}
}

// ptyRequest is RFC 4254, section 6.2.
func ptyRequest() []byte {
	var modes []byte
	for _, mode := range []byte{ssh.ECHO, ssh.ICANON, ssh.ISIG, ssh.IEXTEN, ssh.IXON, ssh.IXOFF, ssh.ICRNL, ssh.INLCR, ssh.IGNCR, ssh.ISTRIP} {
		modes = binary.BigEndian.AppendUint32(append(modes, mode), 0)
	}
	return ssh.Marshal(struct {
		Term                      string
		Cols, Rows, Width, Height uint32
		Modes                     []byte
	}{Term: transport.Term, Cols: 80, Rows: 24, Modes: append(modes, 0)})
}

// outcome follows a channel's requests until it closes.
func (c *conn) outcome(requests <-chan *ssh.Request) (int, error) {
	status, told := transport.NoStatus, false
	for request := range requests {
		var exit struct{ Status uint32 }
		var signal struct {
			Name string
			Rest []byte `ssh:"rest"`
		}
		switch {
		case request.Type == "exit-status" && ssh.Unmarshal(request.Payload, &exit) == nil:
			status, told = int(exit.Status&0xff), true
		case request.Type == "exit-signal" && ssh.Unmarshal(request.Payload, &signal) == nil:
			if n := unix.SignalNum("SIG" + signal.Name); n != 0 {
				status = 128 + int(n)
			}
			told = true
		case request.WantReply:
			go request.Reply(false, nil) //nolint:errcheck // a keepalive of the server's, on a link that may be dead
		}
	}
	if !told && !c.broken() {
		// After a disconnect message, channels close a moment before the wire does.
		select {
		case <-c.done:
		case <-time.After(disconnectWait):
		}
	}
	if c.broken() {
		return 0, transport.ErrLost
	}
	return status, nil
}

func (s *session) Stdout() io.Reader { return output{s.Channel} }
func (s *session) Stderr() io.Reader { return output{s.Channel.Stderr()} }

// output keeps what has arrived readable on a broken link, where a channel
// would return data together with its failure to acknowledge it.
type output struct{ io.Reader }

func (o output) Read(p []byte) (int, error) {
	n, err := o.Reader.Read(p)
	if n > 0 {
		return n, nil
	}
	return 0, err
}

func (s *session) Resize(size transport.Size) error {
	_, err := s.SendRequest("window-change", false, ssh.Marshal(struct{ Cols, Rows, Width, Height uint32 }{
		uint32(size.Cols), uint32(size.Rows), uint32(size.Width), uint32(size.Height),
	}))
	return err
}

func (s *session) Wait() (int, error) {
	<-s.done
	return s.status, s.err
}

func (s *session) Close() error {
	s.finish(0, transport.ErrLost)
	go s.Channel.Close()
	return nil
}
