// Package openssh is the transport that goes through the system's ssh. One ssh
// is the master that holds the connection, and each session is a client of it.
package openssh

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"aid/sshhop/environ"
	"aid/sshhop/internal/carrier"
	"aid/sshhop/internal/hostkeys"
	"aid/sshhop/internal/prompt"
	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
)

const (
	// A master that logs in is polled ever less often, from firstPoll to lastPoll.
	firstPoll, lastPoll = time.Millisecond, 50 * time.Millisecond
	// cancelWait bounds "ssh -O cancel", which the master answers without asking the host.
	cancelWait = time.Second
)

// Dialer makes one connection.
type Dialer struct {
	transport.Dialing
	User *prompt.User
	// SSH is the program, Args name the destination to it, and it runs in Dir.
	SSH, Dir string
	Args     []string
	// Master is the socket of a master to borrow. Without one, a private master logs in.
	Master string
	Batch  bool
}

// Dial connects to the last of hosts; the others are its jump hosts.
func (d *Dialer) Dial(ctx context.Context, hosts []*sshconfig.Host) (transport.Conn, error) {
	dir, err := carrier.SocketDir(d.RunDir)
	if err != nil {
		return nil, transport.Fail(transport.StageConfig, "no place for ssh's socket: %w", err).
			WithHint("check that /tmp can be written")
	}
	h := hosts[len(hosts)-1]
	c := &conn{ssh: d.SSH, dir: dir, socket: d.Master, host: h, display: environ.Get(d.Environ, "DISPLAY"), refusals: make(refusals)}
	if d.Master != "" {
		d.Step("borrowing the ControlMaster at " + d.Master)
		if c.control, err = dialControl(ctx, c.socket); err != nil {
			err = transport.Fail(transport.StageNetwork, "the ControlMaster at %s does not answer", d.Master).
				WithHint("end it with `ssh -O exit " + h.Alias + "`")
		}
	} else {
		c.socket = filepath.Join(dir, "m")
		err = d.login(ctx, c, hosts)
	}
	if err != nil {
		_ = os.RemoveAll(dir)
		return nil, err
	}
	c.Watch = hostkeys.NewWatch(hosts)
	go func() {
		<-c.Done()
		_ = c.Close()
	}()
	return c, nil
}

// login starts the private master, and waits for the socket that it makes once logged in.
func (d *Dialer) login(ctx context.Context, c *conn, hosts []*sshconfig.Host) (err error) {
	for _, jump := range hosts[:len(hosts)-1] {
		// ssh passes none of its options on to the ssh for a jump host.
		if d.Batch && jump.Strict == sshconfig.StrictYes && !hostkeys.Read(jump).Known() {
			return hostkeys.Unknown(jump)
		}
	}
	env := d.Environ
	if !d.ProxyTerminal {
		var stop func()
		env, stop = d.User.Relay(ctx, env, d.RunDir)
		defer stop()
	}
	d.Step("starting " + d.SSH + " for " + c.host.Account())
	c.master, err = carrier.Start(carrier.Spec{Argv: d.masterArgv(c), Env: env, Dir: d.Dir, Terminal: d.ProxyTerminal, Heard: c.refusals.hear})
	if err != nil {
		return transport.Fail(transport.StageConfig, "cannot start ssh: %w", err).WithHint("reinstall OpenSSH's client")
	}
	if !d.ProxyTerminal {
		d.User.ShowLoginLink(ctx, c.master.Said)
	}
	for start := time.Now(); ; {
		if c.control, err = dialControl(ctx, c.socket); err == nil {
			break
		}
		select {
		case <-time.After(min(firstPoll+time.Since(start)/100, lastPoll)):
			continue
		case <-c.master.Exited():
		case <-ctx.Done():
		}
		said := c.master.LastWords()
		failure := explain(ctx, runtime.GOOS, hosts, said)
		failure.MaybeBarred = failure.Stage == transport.StageNetwork && maybeBarred(hosts[0], said)
		return failure
	}
	if wrong := wrongKey(c.host, c.master.Said()); wrong != nil {
		d.User.Tell(ctx, wrong.Msg+hostkeys.GoingOn)
	}
	d.Step("logged in as " + c.host.Account())
	return nil
}

func (d *Dialer) masterArgv(c *conn) []string {
	options := []string{
		"ControlMaster=yes", "ControlPersist=no", "RemoteCommand=none", "LogLevel=INFO", "ConnectionAttempts=1",
		"StreamLocalBindMask=0177",
	}
	add := func(when bool, option string) {
		if when {
			options = append(options, option)
		}
	}
	add(!d.User.Present(), "BatchMode=yes")
	add(c.host.Strict == sshconfig.StrictYes, "StrictHostKeyChecking=yes")
	add(c.host.ForwardAgent == "", "ForwardAgent=no")
	add(!c.host.ForwardX11, "ForwardX11=no")
	add(len(c.host.Forwards) > 0, "ClearAllForwardings=yes") // they are made one by one, through Forward
	add(c.host.Forks, "ForkAfterAuthentication=no")          // older versions lack the option
	argv := []string{d.SSH, "-N", "-T", "-S", literal(c.socket)}
	for _, option := range options {
		argv = append(argv, "-o", option)
	}
	return slices.Concat(argv, d.Args)
}

// literal keeps ssh from expanding tokens in a path.
func literal(path string) string { return strings.ReplaceAll(path, "%", "%%") }
