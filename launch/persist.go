package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/term"

	"aid/agents"
	"aid/launch/internal/fault"
	"aid/launch/internal/holder"
	"aid/launch/internal/state"
	"aid/sshhop"
)

// sessionHolder keeps commands running in a workspace while nobody is attached.
// It is all that this package knows of how that is done.
type sessionHolder interface {
	List(ctx context.Context) ([]holder.Session, error)
	// Create returns holder.ErrExists if the record's name is taken.
	Create(ctx context.Context, r holder.Record, id holder.Identity, cmd sshhop.Command, columns, rows int) error
	Attach(ctx context.Context, a holder.Attachment, terminal sshhop.Command) error
	Output(ctx context.Context, s holder.Session, to io.Writer) error
	Remove(ctx context.Context, s holder.Session) error
}

func (j *job) holder() sessionHolder {
	if j.sessionHolder == nil {
		j.sessionHolder = &holder.Tmux{Hop: j.hop, Where: j.shownName(), Unset: slices.Concat(agents.Markers(), paneIdentity)}
	}
	return j.sessionHolder
}

func (j *job) persistent() bool {
	return j.Flags.Persist != nil && *j.Flags.Persist || j.Flags.Name != nil || j.Flags.Detach
}

// sessionName is that of --name, or "".
func (j *job) sessionName() string {
	if j.Flags.Name == nil {
		return ""
	}
	return *j.Flags.Name
}

func (j *job) checkSessionFlags() error {
	f := j.Flags
	switch {
	case !j.persistent():
		return nil
	case f.Persist != nil && !*f.Persist:
		return fault.New(fault.Usage, "--name and --detach cannot go with --no-persist").WithHint("leave out one of them")
	case f.Name != nil && (*f.Name == "" || *f.Name != asSessionName(*f.Name)):
		return fault.New(fault.Usage, "%q cannot be a session's name", *f.Name).
			WithHint("use up to 48 letters, digits, dots, dashes and _, with no dot or dash first")
	case f.Timeout != 0 || f.MaxOutput != 0:
		return fault.New(fault.Usage, "--timeout and --max-output cannot go with a persistent session").
			WithHint("add --no-persist, or end it later with dl end")
	case f.Detach && len(f.LocalForward)+len(f.RemoteForward) > 0:
		return fault.New(fault.Usage, "-L and -R end with dl, so they cannot go with --detach").
			WithHint("give them to the line that attaches")
	case !f.Detach && !f.DryRun && !j.wantsPty():
		return fault.New(fault.Usage, "a persistent session needs a pty").WithHint("run it in a terminal, or add --detach")
	}
	return nil
}

func asSessionName(text string) string {
	name := strings.TrimLeft(strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("._-", r) {
			return r
		}
		return '-'
	}, text), ".-")
	return name[:min(len(name), 48)]
}

// persist runs a plan as a persistent session, or returns to the one that it means.
func (j *job) persist(ctx context.Context, p plan, signals signals) (int, error) {
	var s holder.Session
	err := signals.interruptible(ctx, func(ctx context.Context) (err error) {
		s, err = j.findOrCreate(ctx, p)
		return err
	})
	if err != nil {
		return 0, err
	}
	j.recent().Touch(j.recentName())
	if j.Flags.Detach {
		j.UI.Note("session " + s.Name + " is " + string(s.State) + "; to attach: " + j.attachLine(s))
		return 0, nil
	}
	return j.attend(ctx, s, signals)
}

// findOrCreate returns a session that this dl then holds.
func (j *job) findOrCreate(ctx context.Context, p plan) (holder.Session, error) {
	cmd := j.command(p, nil)
	dir, err := j.hop.Check(ctx, cmd)
	if err != nil {
		return holder.Session{}, err
	}
	if err := j.rememberHost(ctx); err != nil {
		return holder.Session{}, err
	}
	want := j.wish(p, dir)
	for {
		sessions, err := j.holder().List(ctx)
		if err != nil {
			return holder.Session{}, err
		}
		found, name, err := j.choose(ctx, want, sessions)
		if err != nil || found != nil {
			return *cmp.Or(found, &holder.Session{}), err
		}
		s, err := j.create(ctx, want.record(name, p.env), cmd, sessions)
		// If another launch took the name meanwhile, choose again.
		if !errors.Is(err, holder.ErrExists) {
			return s, err
		}
	}
}

// choose returns the session that the line means, or else a name for a new one.
func (j *job) choose(ctx context.Context, want wish, sessions []holder.Session) (*holder.Session, string, error) {
	sessions = slices.DeleteFunc(slices.Clone(sessions), func(s holder.Session) bool { return s.State == holder.Lost })
	if name := j.sessionName(); name != "" {
		s := sessionNamed(sessions, name)
		switch {
		case s == nil:
			return nil, name, nil
		case s.State == holder.Unknown:
			return nil, "", j.unreadableSession(*s)
		}
		if news := want.news(*s); news != "" {
			return nil, "", fault.New(fault.Usage, "session %s is already there, and this line asks for %s", name, news).
				WithHint("choose another --name, or attach with: " + j.attachLine(*s))
		}
		j.markInUse(ctx, j.heldFile(s.ID))
		return s, "", nil
	}

	// Looking and holding are one step, or two panes could both take one session.
	unlock, err := state.Lock(ctx, j.heldFile("all"))
	if err != nil {
		return nil, "", err
	}
	defer unlock()
	for _, s := range sessions {
		if s.State != holder.Running || !want.returnsTo(s) {
			continue
		}
		if free, _ := state.TryLock(j.heldFile(s.ID)); free != nil {
			free()
			j.markInUse(ctx, j.heldFile(s.ID))
			return &s, "", nil
		}
	}
	name := want.baseName()
	for n := 2; sessionNamed(sessions, name) != nil; n++ {
		name = fmt.Sprint(want.baseName(), "-", n)
	}
	return nil, name, nil
}

// create first clears away a lost session of the same name.
func (j *job) create(ctx context.Context, record holder.Record, cmd sshhop.Command, sessions []holder.Session) (holder.Session, error) {
	if lost := sessionNamed(sessions, record.Name); lost != nil {
		if err := j.removeSession(ctx, *lost); err != nil {
			return holder.Session{}, err
		}
	}
	columns, rows, _ := term.GetSize(int(j.Stdout.Fd()))
	j.markInUse(ctx, j.heldFile(record.ID))
	err := j.holder().Create(ctx, record, j.identity(), cmd, cmp.Or(max(columns, 0), 80), cmp.Or(max(rows, 0), 24))
	if err != nil {
		j.forgetHeld(record.ID)
	}
	return holder.Session{Record: record, State: holder.Running}, err
}

func sessionNamed(sessions []holder.Session, name string) *holder.Session {
	if i := slices.IndexFunc(sessions, func(s holder.Session) bool { return s.Name == name }); i >= 0 {
		return &sessions[i]
	}
	return nil
}

func (j *job) unreadableSession(s holder.Session) error {
	return fault.New(fault.NoLaunch, "the record of session %s on %s is damaged, or of a newer format", s.Name, j.shownName()).
		WithHint("upgrade dl; the session was left as it is")
}

func (j *job) identity() holder.Identity {
	return holder.Identity{
		Agent: j.getenv("HERDR_AGENT"), Workspace: j.getenv("HERDR_WORKSPACE_ID"),
		Tab: j.getenv("HERDR_TAB_ID"), Pane: j.getenv("HERDR_PANE_ID"),
	}
}
