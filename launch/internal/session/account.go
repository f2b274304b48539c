// Package session keeps a command running in a workspace while nobody is
// connected. It decides which session a command line means, starts it if need
// be, and stays attached to it through dropped links. It also drives a session
// without attaching: see [Account.Peek], [Account.Send] and [Account.Wait].
//
// Sessions belong to an account on a host: start with [Open]. They are recorded
// there, by their holders. This machine records only the places to ask for them,
// which [Survey] does, what it last saw there, and which sessions its own dl processes hold.
package session

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"aid/agents"
	"aid/launch/internal/config"
	"aid/launch/internal/env"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/localhost"
	"aid/sshhop"
	"aid/sshhop/shellword"
)

// Session is a persistent session, as it stood when it was listed or started.
type Session = holder.Session

// UI is how this package speaks to the user.
type UI interface {
	Note(msg string)
	Warn(msg string)
	Progress(msg string) (done func())
}

// Options says which account's sessions are meant.
type Options struct {
	Machine localhost.Machine
	UI      UI
	// Hop leads to the account. It is nil for a stopped workspace, which has no sessions.
	Hop *sshhop.Hop
	// Name is the workspace as messages name it.
	Name  string
	Route Route
	// Holder is the config's choice of a holder for new sessions, or "".
	Holder    string
	DetachKey config.Key
	// GitHosts are those of the line's --git-credentials, which a line that attaches must repeat.
	GitHosts []string
	// Agent returns the row of that name, or the zero value for a plain command.
	Agent func(name string) agents.Agent
}

// Account is the sessions of one account on one host.
type Account struct {
	opts    Options
	store   *holder.Store
	holders holder.Set
	holds   holds
	seen    seenCache
	// driver is the store, unless the workspace is stopped.
	driver driver
	// stream is [holder.Store.Follow]. It is nil if the workspace is stopped.
	stream func(context.Context, func(holder.Snapshot) error) error
	// reconnect waits until the link is back after a drop.
	reconnect func(context.Context) error
	// id is as [sshhop.Hop.Account] returns it, or "" if the workspace is stopped.
	id string
	// token tells this dl's attach from any other.
	token string
	// bringsRelay is nil if no attach does.
	bringsRelay func(Session) bool
}

// Open returns the account at the far end of a hop. It runs nothing there.
func Open(opts Options) *Account {
	// A session outlives the pane that starts it, so it is not inside that pane's tmux.
	unset := append(env.OfOneLaunch(), "TMUX", "TMUX_PANE")
	a := &Account{opts: opts, store: &holder.Store{Hop: opts.Hop, Where: opts.Name, Unset: unset}, token: rand.Text()}
	a.holders, a.holds = a.allHolders(), holds{machine: opts.Machine}
	a.driver, a.seen.link = stopped{}, linkOf(opts.Machine, opts.Route.Address)
	if opts.Hop != nil {
		a.id = opts.Hop.Account()
		a.driver, a.stream, a.seen.file = a.store, a.streamFromHolders, a.files().seen()
		a.store.Client = clientID(opts.Hop, opts.Machine)
		a.reconnect = func(ctx context.Context) error { return opts.Hop.Reconnect(ctx, nil) }
	}
	return a
}

// Close lets go of the sessions that this dl holds. They go on, and the hop stays open.
func (a *Account) Close() {
	a.store.Close()
	a.holds.releaseOthers("")
}

// list returns the account's sessions, oldest first.
func (a *Account) list(ctx context.Context) ([]Session, error) { return a.driver.List(ctx, a.holders) }

// survey is list with each session's activity, as [holder.Store.Survey] has it. It caches a full listing.
func (a *Account) survey(ctx context.Context, name string) ([]Session, error) {
	a.seen.load()
	sessions, err := a.driver.Survey(ctx, a.holders, name)
	if err == nil && name == "" {
		a.seen.replace(sessions)
	}
	return sessions, err
}

// Running returns the sessions that still run, or may: one whose record cannot be read counts.
func (a *Account) Running(ctx context.Context) ([]Session, error) {
	sessions, err := a.list(ctx)
	return slices.DeleteFunc(sessions, func(s Session) bool { return s.State == holder.Ended || s.State == holder.Lost }), err
}

// Within returns those of sessions that were started in folder, or below it.
func Within(sessions []Session, folder string) []Session {
	return slices.DeleteFunc(slices.Clone(sessions), func(s Session) bool { return !strings.HasPrefix(s.Dir+"/", folder+"/") })
}

func (o Options) unreadable(s Session) error {
	return fault.New(fault.NoLaunch, "the record of session %s on %s is damaged, or of a newer format", s.Name, o.Name).
		WithHint("upgrade dl; the session was left as it is")
}

// AttachLine is the command line that returns to s. For an agent it is aid's,
// which sets the hint that a session manager needs.
func (a *Account) AttachLine(s Session) string {
	words := []string{"dl", "attach", a.opts.Route.Address, s.Name}
	if s.Agent != "" {
		words = []string{"aid", a.opts.Route.Address, "--name", s.Name}
	}
	for _, host := range a.opts.GitHosts {
		if slices.Contains(s.GitHosts, host) {
			words = append(words, "--git-credentials", host)
		}
	}
	return shellword.Line(append(words, a.opts.Route.ConfigFlag(a.opts.Machine)...))
}

// WarnOfGitHosts warns if git in s will not ask for a login that the line offers, or will ask for one that is not lent.
func (a *Account) WarnOfGitHosts(s Session, lent []string) {
	for _, host := range a.opts.GitHosts {
		if !slices.Contains(s.GitHosts, host) {
			a.opts.UI.Warn("git in session " + s.Name + " will not ask for your login for " + host + "\nhint: only a new session takes a new host")
		}
	}
	if slices.ContainsFunc(s.GitHosts, func(host string) bool { return !slices.Contains(lent, host) }) {
		a.opts.UI.Note("git in session " + s.Name + " lacks a login that it was started with; to lend it, attach with the same --git-credentials")
	}
}

// identity is the session manager's pane that dl was started in, if any.
func (o Options) identity() holder.Identity {
	get := o.Machine.Getenv
	return holder.Identity{Agent: get("HERDR_AGENT"), Workspace: get("HERDR_WORKSPACE_ID"), Tab: get("HERDR_TAB_ID"), Pane: get("HERDR_PANE_ID")}
}
