// Package route takes a destination to a logged-in connection: it resolves the
// ssh config, picks the transport, and dials.
package route

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"aid/sshhop/environ"
	"aid/sshhop/internal/forward"
	"aid/sshhop/internal/prompt"
	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
)

// maxHops stops a ProxyJump that leads back to itself.
const maxHops = 10

// Spec is a destination, and what the caller asks of the way there.
type Spec struct {
	Host, User            string
	Port                  int
	ConfigFile, Transport string
	Batch                 bool
	// Stdio is a program that serves SSH; ForwardAgent applies only to that.
	Stdio        []string
	ForwardAgent bool
	// DialLimit and EphemeralHostKey are those of sshhop.Destination.
	DialLimit        time.Duration
	EphemeralHostKey bool
	Environ          []string
	RunDir, StateDir string
}

// Route is the resolved way to a destination. It is plain data with absolute
// paths, so that another process can dial it.
type Route struct {
	// Hosts are the jump hosts in order, and then the destination.
	Hosts []*sshconfig.Host
	Stdio []string
	Batch bool
	// DialLimit bounds one attempt to connect, unless it is zero.
	DialLimit time.Duration
	// Dir is where children run.
	Dir string
	// RunDir is where a switch of transport is remembered. It may be empty.
	RunDir string
	// StateDir is that of sshhop.Options.
	StateDir string
	// SSH is the system's ssh if it may be used, and Args name the destination to it.
	SSH  string
	Args []string
	// AppleSSH is the ssh that comes with macOS, if it may be used.
	AppleSSH string
	// WhySSH is set if the route goes through SSH from the start.
	WhySSH string
	// Master is the socket of the user's own ControlMaster, if that is borrowed.
	Master string
	// Digest is what Key returns.
	Digest string
}

// Resolve works out the route, and connects to nothing.
func Resolve(ctx context.Context, s Spec) (*Route, error) {
	if !slices.Contains([]string{"", "auto", "native", "openssh"}, s.Transport) {
		return nil, transport.Fail(transport.StageConfig, "unknown transport %q", s.Transport).
			WithHint("use auto, native or openssh")
	}
	dir, _ := syscall.Getwd() // without one, relative paths find nothing
	r := &Route{Stdio: s.Stdio, Batch: s.Batch, DialLimit: s.DialLimit, Dir: cmp.Or(dir, "/"), RunDir: s.RunDir, StateDir: s.StateDir}
	if len(s.Stdio) > 0 {
		h := &sshconfig.Host{Alias: s.Host, HostName: s.Host, User: s.User, EscapeChar: "~"}
		if s.ForwardAgent && !s.Batch {
			h.ForwardAgent = r.abs(environ.Get(s.Environ, "SSH_AUTH_SOCK"))
		}
		r.Hosts = []*sshconfig.Host{h}
	} else if err := r.resolve(ctx, s); err != nil {
		return nil, err
	}
	r.Digest = r.digest(s.Environ)
	return r, nil
}

func (r *Route) abs(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.Dir, path)
}

func (r *Route) resolve(ctx context.Context, s Spec) error {
	resolver := &sshconfig.Resolver{
		SSH: environ.LookPath(s.Environ, "ssh"), File: s.ConfigFile,
		Environ: s.Environ, Dir: r.Dir, CacheDir: s.RunDir, Batch: s.Batch,
	}
	if s.ConfigFile != "none" {
		resolver.File = r.abs(s.ConfigFile)
	}
	q := sshconfig.Query{Host: s.Host, User: s.User, Port: s.Port}
	r.SSH, r.AppleSSH, r.Args = resolver.SSH, appleSSH(runtime.GOOS), q.Args(resolver.File)
	for {
		h, err := resolver.Resolve(ctx, q)
		if err != nil {
			return err
		}
		r.Hosts = slices.Insert(r.Hosts, 0, h)
		if h.ProxyJump == "" {
			break
		}
		if len(r.Hosts) > maxHops {
			return transport.Fail(transport.StageConfig, "the ProxyJump of %s goes round in a loop", s.Host).
				WithHint("set `ProxyJump none` for the jump host")
		}
		if q, err = lastJump(h.ProxyJump); err != nil {
			return err
		}
	}
	if err := r.choose(s.Transport); err != nil {
		return err
	}
	if s.Batch {
		r.restrict(s.EphemeralHostKey)
	}
	return nil
}

// lastJump returns the last host of a ProxyJump, to be reached through the others.
func lastJump(jumps string) (sshconfig.Query, error) {
	i := strings.LastIndex(jumps, ",")
	q := sshconfig.Query{Host: jumps[i+1:], Jump: jumps[:max(i, 0)]}
	if u, err := url.Parse(q.Host); err == nil && u.Scheme == "ssh" {
		q.Host, q.User = u.Host, u.User.Username()
	} else if at := strings.LastIndex(q.Host, "@"); at >= 0 {
		q.User, q.Host = q.Host[:at], q.Host[at+1:]
	}
	if host, port, err := net.SplitHostPort(q.Host); err == nil {
		q.Host = host
		if q.Port, err = strconv.Atoi(port); err != nil {
			return q, transport.Fail(transport.StageConfig, "bad ProxyJump %q", jumps).WithHint("write [USER@]HOST[:PORT]")
		}
	}
	q.Host = strings.Trim(q.Host, "[]")
	return q, nil
}

// choose picks the transport.
func (r *Route) choose(asked string) error {
	for _, h := range r.Hosts {
		if h.NeedsSSH != "" {
			r.WhySSH = h.Alias + " has " + h.NeedsSSH
		}
	}
	switch {
	case asked == "native" && r.WhySSH != "":
		return transport.Fail(transport.StageConfig, "%s, which takes the system's ssh", r.WhySSH).
			WithHint("use --transport auto")
	case asked == "native":
		r.SSH, r.AppleSSH = "", ""
		return nil
	case asked == "openssh" && r.SSH == "":
		return transport.Fail(transport.StageConfig, "there is no ssh on PATH").
			WithHint("install OpenSSH's client, or use --transport auto")
	case asked == "openssh":
		r.WhySSH = "asked for"
	}
	for _, h := range r.Hosts {
		// A master that has forwarded the agent hands it to every session, a batch's too.
		if h.ControlPath == "" || r.Batch && h.ForwardAgent != "" || !listening(h.ControlPath) {
			continue
		}
		r.WhySSH = h.Alias + " has a live ControlMaster"
		if h == r.target() {
			r.Master = h.ControlPath
		}
	}
	return nil
}

func listening(socket string) bool {
	if _, err := os.Stat(socket); err != nil {
		return false
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	return err == nil && conn.Close() == nil
}

// restrict applies the rules of --batch.
func (r *Route) restrict(ephemeralKey bool) {
	for _, h := range r.Hosts {
		h.ForwardAgent, h.ForwardX11, h.SendEnv, h.ConnectionAttempts = "", false, nil, 1
		if exempt := ephemeralKey && h == r.target() || proxyServesSSH(h) && recordsNoKey(h); !exempt {
			h.Strict = sshconfig.StrictYes
		}
	}
}

// proxyServesSSH reports whether h's ProxyCommand is itself the way into a
// workspace, rather than a tunnel to an sshd. Such tools take the flag --stdio.
// They may have to start the workspace first, and often have no lasting host key.
func proxyServesSSH(h *sshconfig.Host) bool {
	return slices.ContainsFunc(strings.Fields(h.ProxyCommand), func(word string) bool { return strings.Trim(word, `"'`) == "--stdio" })
}

// recordsNoKey reports whether the config throws away h's host key.
func recordsNoKey(h *sshconfig.Host) bool {
	return !slices.ContainsFunc(h.UserKnownHosts, func(file string) bool { return file != os.DevNull })
}

func (r *Route) target() *sshconfig.Host { return r.Hosts[len(r.Hosts)-1] }

func (r *Route) jumps() []*sshconfig.Host { return r.Hosts[:len(r.Hosts)-1] }

// Key is equal for two routes only if they may share a connection.
func (r *Route) Key() string { return r.Digest }

// Env returns the config's SendEnv variables out of env, and then its SetEnv.
func (r *Route) Env(env []string) []string {
	var sent []string
	for _, pair := range env {
		name, _, _ := strings.Cut(pair, "=")
		if slices.ContainsFunc(r.target().SendEnv, func(pattern string) bool { return sshconfig.Match(pattern, name) }) {
			sent = append(sent, pair)
		}
	}
	return append(sent, r.target().SetEnv...)
}

// Shareable reports whether the connection may outlive the launch that makes it.
func (r *Route) Shareable() bool { return r.Master == "" && len(r.target().Forwards) == 0 }

// ForwardsAgent reports whether the destination is given an ssh-agent.
func (r *Route) ForwardsAgent() bool { return r.target().ForwardAgent != "" }

// WithoutAgent returns the same route, but with no ssh-agent forwarded to the destination.
func (r *Route) WithoutAgent() *Route {
	without, target := *r, *r.target()
	target.ForwardAgent = ""
	without.Hosts = append(slices.Clone(r.jumps()), &target)
	return &without
}

// Alive returns the config's ServerAliveInterval and ServerAliveCountMax, or zeros.
func (r *Route) Alive() (interval time.Duration, count int) {
	if h := r.target(); h.AliveInterval > 0 {
		return h.AliveInterval, h.AliveCount
	}
	return 0, 0
}

// Escape returns the config's EscapeChar, or false for none.
func (r *Route) Escape() (ch byte, ok bool) {
	switch text := strings.TrimPrefix(r.target().EscapeChar, `\`); {
	case len(text) == 2 && text[0] == '^':
		return text[1] & 0x1f, true
	case len(text) == 1:
		return text[0], true
	}
	return 0, false
}

// ParseForward reads the argument of -L, or of -R if remote is set.
func ParseForward(spec string, remote bool) (transport.Forward, error) {
	return forward.Parse(spec, remote)
}

// Aliases lists the config's Host aliases.
func Aliases(configFile string, env []string) ([]string, error) {
	return sshconfig.Aliases(configFile, env)
}

// Askpass relays a question and exits if ssh started this process as its
// SSH_ASKPASS.
func Askpass() { prompt.Askpass() }
