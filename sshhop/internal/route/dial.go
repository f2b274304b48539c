package route

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"aid/sshhop/internal/native"
	"aid/sshhop/internal/openssh"
	"aid/sshhop/internal/prompt"
	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
)

// The bounds on one attempt to connect.
const (
	defaultLimit  = 10 * time.Second
	terminalLimit = 2 * time.Minute // a proxy may be asking questions that we cannot see
	stdioLimit    = 5 * time.Minute // a program that serves SSH may be starting a workspace
)

// retryAfter is the pause between ConnectionAttempts, as in ssh.
const retryAfter = time.Second

// Dial connects and logs in, and starts the config's own forwards.
func (r *Route) Dial(ctx context.Context, d transport.Dialing) (transport.Conn, error) {
	d.Ask = prompt.Preferred(d.Environ, d.Ask)
	for attempt := 1; ; attempt++ {
		conn, err := r.pastBar(ctx, d)
		failure, ok := errors.AsType[*transport.Error](err)
		if !ok || failure.Stage != transport.StageNetwork || attempt >= r.target().ConnectionAttempts {
			return conn, err
		}
		select {
		case <-time.After(retryAfter):
		case <-ctx.Done():
			return nil, err
		}
	}
}

// eitherTransport makes one attempt, natively unless that is known or found not to work.
// It also returns the ssh that it used, if any.
func (r *Route) eitherTransport(ctx context.Context, d transport.Dialing) (conn transport.Conn, ssh string, err error) {
	if r.WhySSH == "" {
		why := r.earlierSwitch()
		if why == "" {
			conn, err = r.attempt(ctx, d, "")
			unable, ok := errors.AsType[*native.UnableError](err)
			if !ok {
				return conn, "", err
			}
			if r.SSH == "" {
				return nil, "", transport.Fail(transport.StageLogin, "%s", unable.Why).
					WithHint("the system's ssh may manage: install it, and use --transport auto")
			}
			if why = unable.Why; unable.Abandoned {
				r.rememberSwitch(why)
			}
		}
		d.Step(why + ": going through ssh")
	}
	conn, err = r.attempt(ctx, d, r.SSH)
	return conn, r.SSH, err
}

// attempt connects through the program ssh, or natively if that is "".
func (r *Route) attempt(ctx context.Context, d transport.Dialing, ssh string) (conn transport.Conn, err error) {
	quiet := r.Batch || r.target().BatchMode
	d.ProxyTerminal = d.ProxyTerminal && !r.Batch
	ctx, user, end := prompt.Begin(ctx, r.limit(d), d.Ask, quiet)
	defer end()

	dialer := &native.Dialer{Dialing: d, User: user, Dir: r.Dir, StateDir: r.StateDir, Yield: r.SSH != ""}
	switch {
	case len(r.Stdio) > 0:
		conn, err = dialer.DialStdio(ctx, r.Stdio, r.target())
	case ssh != "" || r.WhySSH != "":
		system := &openssh.Dialer{Dialing: d, User: user, SSH: ssh, Dir: r.Dir, Args: r.Args, Master: r.Master, Batch: r.Batch}
		conn, err = system.Dial(ctx, r.Hosts)
	default:
		conn, err = dialer.Dial(ctx, r.Hosts)
	}
	if failure, ok := errors.AsType[*transport.Error](err); ok && errors.Is(context.Cause(ctx), prompt.ErrTimedOut) && r.timedByConfig() {
		return nil, failure.WithHint(failure.Hint + "; if it is only slow, raise ConnectTimeout in the ssh config")
	}
	if err != nil {
		return nil, err
	}
	if err := r.startForwards(ctx, conn, d, user); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// limit is the bound on one attempt to connect.
func (r *Route) limit(d transport.Dialing) time.Duration {
	asked := slices.MaxFunc(r.Hosts, func(a, b *sshconfig.Host) int { return cmp.Compare(a.ConnectTimeout, b.ConnectTimeout) }).ConnectTimeout
	switch {
	case r.DialLimit > 0:
		return r.DialLimit
	case r.Unbounded():
		return prompt.NoLimit
	case len(r.Stdio) > 0 || proxyServesSSH(r.Hosts[0]):
		return max(asked, stdioLimit)
	case d.ProxyTerminal:
		return max(asked, terminalLimit)
	default:
		return cmp.Or(asked, defaultLimit)
	}
}

// timedByConfig reports whether ConnectTimeout has a say in the limit.
func (r *Route) timedByConfig() bool { return r.DialLimit == 0 && len(r.Stdio) == 0 }

// Unbounded reports whether an attempt to connect may wait for ever, as the
// config asks with "ConnectTimeout 0". A batch never does.
func (r *Route) Unbounded() bool {
	return r.timedByConfig() && !r.Batch && slices.ContainsFunc(r.Hosts, func(h *sshconfig.Host) bool { return h.NoConnectTimeout })
}

func (r *Route) startForwards(ctx context.Context, conn transport.Conn, d transport.Dialing, user *prompt.User) error {
	if r.Master != "" {
		return nil // it has made them itself
	}
	for _, f := range r.target().Forwards {
		starting := ctx
		if d.Unreached != nil {
			starting = transport.OnForwardFailure(ctx, d.Unreached(f))
		}
		_, err := conn.Forward(starting, f) // it lasts as long as the connection
		failure, refused := errors.AsType[*transport.Error](err)
		switch {
		case err == nil:
		case !refused:
			return transport.Fail(transport.StageNetwork, "%s stopped answering after the login", r.name()).WithHint("try again")
		case r.target().ExitOnForwardFailure:
			return failure
		default:
			user.Tell(ctx, "a forward of the ssh config is left out: "+failure.Msg)
		}
	}
	return nil
}
