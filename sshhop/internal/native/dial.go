// Package native is the transport that speaks SSH in this process.
package native

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/environ"
	"aid/sshhop/internal/hostkeys"
	"aid/sshhop/internal/prompt"
	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
	"aid/sshhop/terminal"
)

// Dialer makes one connection.
type Dialer struct {
	transport.Dialing
	User *prompt.User
	// Dir is where a proxy runs.
	Dir string
	// StateDir is where each host's method of key exchange is remembered. It may be empty.
	StateDir string
	// Yield gives up with an UnableError at the first thing that only the
	// system's ssh can do, rather than going on to the next way of logging in.
	Yield bool
}

// UnableError means that the system's ssh may succeed where this package cannot.
type UnableError struct {
	Why string
	// Abandoned means that finding this out took a connection, which was given up.
	Abandoned bool
}

func (e *UnableError) Error() string { return e.Why }

// Dial logs in to each host through the one before it.
func (d *Dialer) Dial(ctx context.Context, hosts []*sshconfig.Host) (transport.Conn, error) {
	if d.Yield {
		if err := d.foresee(ctx, hosts); err != nil {
			return nil, err
		}
	}
	c := &conn{}
	for i, h := range hosts {
		var err error
		if i == 0 && h.ProxyCommand != "" {
			var stop func()
			d.Environ, stop = d.childEnv(ctx)
			defer stop()
			err = d.throughProxy(ctx, c, h)
		} else {
			err = d.reach(ctx, c, hosts[:i+1])
		}
		if err != nil {
			_ = c.Close()
			return nil, err
		}
	}
	if !c.suspect {
		c.agent = hosts[len(hosts)-1].ForwardAgent
	}
	c.Watch = hostkeys.NewWatch(hosts)
	return c.start(), nil
}

// throughProxy logs in to h over its ProxyCommand. Nothing is sent early, since
// a wrong method would have that command run twice, with any questions of its own.
func (d *Dialer) throughProxy(ctx context.Context, c *conn, h *sshconfig.Host) error {
	shell := cmp.Or(environ.Get(d.Environ, "SHELL"), "/bin/sh")
	w, err := d.proxy([]string{shell, "-c", "exec " + h.ProxyCommand}, "the proxy command of "+h.Alias)
	if err != nil {
		return err
	}
	if !d.ProxyTerminal {
		d.User.ShowLoginLink(ctx, w.proxy.Said)
	}
	c.wires = append(c.wires, w)
	return d.login(ctx, c, h, "")
}

// reach logs in to the last of hosts. c is logged in to the others already.
func (d *Dialer) reach(ctx context.Context, c *conn, hosts []*sshconfig.Host) error {
	last, memory := len(hosts)-1, kexMemoryOf(d.StateDir, hosts)
	method, release := memory.claim()
	defer release()
	for ; ; method = "" {
		var w *wire
		var err error
		if last == 0 {
			w, err = d.tcp(ctx, hosts[last])
		} else {
			w, err = d.jump(ctx, c.client, hosts[last-1], hosts[last])
		}
		if err == nil {
			c.wires = append(c.wires[:last], w)
			err = d.login(ctx, c, hosts[last], method)
		}
		failure, early := errors.AsType[*earlyError](err)
		switch {
		case err == nil:
			memory.remember(earlyMethod(c.client.Conn))
		case early && calledOff(ctx) && !errors.Is(failure.cause, errWrongMethod):
			memory.remember("") // the user may have given up on a firewall that drops an early start
		case early:
			memory.pause()
		case !calledOff(ctx) && (w == nil || !w.spoke.Load()):
			memory.resume() // the host is away, which also explains a failed early start
		}
		if !early {
			return err
		}
		if ctx.Err() != nil {
			return w.explain(ctx, hosts[last], failure.cause)
		}
		d.Step("the early key exchange failed: " + cause(ctx, failure.cause).Error())
	}
}

// calledOff reports whether the caller has ended a login, as for Ctrl-C, before its time was up.
func calledOff(ctx context.Context) bool {
	return ctx.Err() != nil && !errors.Is(context.Cause(ctx), prompt.ErrTimedOut) && !errors.Is(ctx.Err(), context.DeadlineExceeded)
}

// DialStdio talks to a program that serves SSH on its stdin and stdout. It is
// our own child, so there is no host key to check and no login.
func (d *Dialer) DialStdio(ctx context.Context, argv []string, h *sshconfig.Host) (transport.Conn, error) {
	var stop func()
	d.Environ, stop = d.childEnv(ctx)
	defer stop()
	w, err := d.proxy(argv, argv[0][strings.LastIndex(argv[0], "/")+1:])
	if err != nil {
		return nil, err
	}
	c := &conn{wires: []*wire{w}, agent: h.ForwardAgent, Watch: hostkeys.NewWatch(nil)}
	config := &ssh.ClientConfig{User: h.User, HostKeyCallback: ssh.InsecureIgnoreHostKey()} //nolint:gosec // see above
	if err := c.handshake(ctx, config); err != nil {
		defer c.Close()
		return nil, w.explain(ctx, h, err)
	}
	return c.start(), nil
}

func (d *Dialer) childEnv(ctx context.Context) (env []string, stop func()) {
	if d.ProxyTerminal {
		return d.Environ, func() {}
	}
	return d.User.Relay(ctx, d.Environ, d.RunDir)
}

func (d *Dialer) tcp(ctx context.Context, h *sshconfig.Host) (*wire, error) {
	d.Step("connecting to " + h.Address())
	network := cmp.Or(map[string]string{"inet": "tcp4", "inet6": "tcp6"}[h.AddressFamily], "tcp")
	socket, err := new(net.Dialer).DialContext(ctx, network, h.Address())
	if err == nil {
		return tcpWire(socket.(*net.TCPConn)), nil //nolint:forcetypeassert // that is what was dialled
	}
	if _, ok := errors.AsType[*net.DNSError](err); ok && ctx.Err() == nil {
		if d.Yield { // ssh also has the C library's resolvers, such as mDNS
			return nil, &UnableError{Why: h.HostName + " is not in DNS"}
		}
		return nil, transport.Fail(transport.StageNetwork, "cannot resolve host %s", h.HostName).
			WithHint("check the spelling, or add a Host block for it to the ssh config")
	}
	return nil, dialFailure(ctx, runtime.GOOS, h, err)
}

const checkHost = "check that the host is up, and that sshd listens on that port"

// dialFailure words a TCP dial that has failed on the platform goos.
func dialFailure(ctx context.Context, goos string, h *sshconfig.Host, err error) *transport.Error {
	failure := transport.Fail(transport.StageNetwork, "cannot connect to %s: %v", h.Address(), cause(ctx, err)).WithHint(checkHost)
	failure.MaybeBarred = errors.Is(err, syscall.EHOSTUNREACH)
	if dial, ok := errors.AsType[*net.OpError](err); ok && failure.MaybeBarred {
		if addr, ok := dial.Addr.(*net.TCPAddr); ok {
			failure.Hint = cmp.Or(transport.NoRouteHint(goos, addr.IP.String()), checkHost)
		}
	}
	return failure
}

func (d *Dialer) jump(ctx context.Context, via *ssh.Client, from, to *sshconfig.Host) (*wire, error) {
	d.Step("connecting to " + to.Address() + " through " + from.Alias)
	channel, err := via.DialContext(ctx, "tcp", to.Address())
	if err != nil {
		if refusal, ok := errors.AsType[*ssh.OpenChannelError](err); ok {
			err = errors.New(strings.ToLower(terminal.Text(refusal.Message)))
		}
		hint := "check that the host is up, and that the jump host allows forwarding"
		return nil, transport.Fail(transport.StageNetwork, "cannot connect to %s through %s: %v", to.Address(), from.Alias, cause(ctx, err)).
			WithHint(hint)
	}
	return newWire(channel, channel, func() { go channel.Close() }), nil
}

// login runs the handshake with h over the newest wire. method is the key exchange to start early, or "".
func (d *Dialer) login(ctx context.Context, c *conn, h *sshconfig.Host, method string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	record := hostkeys.Read(h)
	l := &login{Dialer: d, host: h, wire: c.wires[len(c.wires)-1], prompts: map[string]int{}}
	defer l.close()
	var hostKey ssh.PublicKey
	config := &ssh.ClientConfig{
		Config:            ssh.Config{Ciphers: fastFirst(h.Ciphers), MACs: h.MACs, KeyExchanges: h.KexAlgorithms},
		User:              h.User,
		HostKeyAlgorithms: record.Prefer(hostKeyAlgorithms(h)),
		HostKeyCallback: func(_ string, _ net.Addr, key ssh.PublicKey) (err error) {
			if hostKey != nil { // a later key exchange, when nobody is there to ask
				if !sameKey(hostKey, key) {
					return errors.New("the host key changed")
				}
				return nil
			}
			hostKey = key
			if l.suspect, err = record.Check(ctx, key, d.User); err == nil {
				d.Step("host key " + key.Type() + " " + ssh.FingerprintSHA256(key) + " accepted")
			}
			return err
		},
		BannerCallback: func(text string) error {
			text = strings.TrimSpace(terminal.Text(text))
			l.banner = text
			d.User.ShowLoginLink(ctx, func() []string { return []string{text} })
			return nil
		},
		AuthCallback: func(state *ssh.ClientAuthContext) (ssh.AuthMethod, error) { return l.next(ctx, state) },
	}
	if method != "" {
		sendEarly(l.wire, config, method)
	}
	err := c.handshake(ctx, config)
	if err == nil {
		c.suspect = l.suspect
		d.Step("logged in as " + h.Account() + " with " + cmp.Or(l.last, "no credentials"))
		return nil
	}
	if known, ok := errors.AsType[*transport.Error](err); ok && ctx.Err() == nil {
		return known
	}
	if unable, ok := errors.AsType[*UnableError](err); ok {
		return unable
	}
	if mismatch, ok := errors.AsType[*ssh.AlgorithmNegotiationError](err); ok {
		return &UnableError{Why: h.Alias + " offers no " + mismatch.What + " algorithm that is both allowed and built in", Abandoned: true}
	}
	if method != "" && (hostKey == nil || errors.Is(err, errWrongMethod)) {
		return &earlyError{err}
	}
	if l.offered != nil && ctx.Err() == nil {
		// Only the server's own message is a refusal. x/crypto has no exported type for it.
		if !strings.Contains(err.Error(), "ssh: disconnect") {
			return l.interruption()
		}
		l.note("the host hung up: " + cause(ctx, err).Error())
		return l.refusal()
	}
	return l.wire.explain(ctx, h, err)
}

// fastFirst prefers the ciphers that Go does in hardware.
func fastFirst(ciphers []string) []string {
	slow := func(name string) int {
		return slices.Index([]bool{name == ssh.CipherAES128GCM, name == ssh.CipherAES256GCM, true}, true)
	}
	return slices.SortedStableFunc(slices.Values(ciphers), func(a, b string) int { return slow(a) - slow(b) })
}

func hostKeyAlgorithms(h *sshconfig.Host) []string {
	if len(h.HostKeyAlgorithms) > 0 {
		return h.HostKeyAlgorithms
	}
	return append([]string{ssh.CertAlgoED25519v01, ssh.KeyAlgoED25519}, ssh.SupportedAlgorithms().HostKeys...)
}

// cause reduces err to the part that the user needs.
func cause(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	if errors.Is(err, io.EOF) {
		return errors.New("connection closed")
	}
	return errors.New(terminal.Text(strings.NewReplacer("ssh: handshake failed: ", "", "ssh: ", "").Replace(err.Error())))
}
