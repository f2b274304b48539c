package session

import (
	"context"
	"testing"

	"aid/launch/internal/holder"
	"aid/launch/internal/plan"
)

func (fakeHolder) Drawback() string { return "" }

// Open answers with the host's next reply. One with no error and no listing starts the session.
func (h fakeHolder) Open(_ context.Context, o holder.Opening, _ holder.Start) (holder.Opened, error) {
	r := h.host.next("open " + h.name)
	if r.err != nil || r.sessions != nil {
		return holder.Opened{Sessions: r.sessions}, r.err
	}
	return holder.Opened{Session: Session{Record: o.Record, HeldBy: h.name}}, nil
}

func TestOpener(t *testing.T) {
	var host *fakeHost
	missing := reply{err: &holder.MissingError{Install: func(context.Context) error { return host.next("install").err }}}
	unavailable := func(why string) reply { return reply{err: &holder.UnavailableError{Why: why, Hint: "mend " + why}} }
	var done reply
	const installs = "open own; install; "
	for _, test := range []struct {
		name        string
		replies     []reply
		calls, want string
	}{
		{"at once", []reply{done}, "open own", "one in own"},
		{"the holder is copied", []reply{missing, done, done}, installs + "open own", "one in own"},
		{"the copy fails", []reply{missing, drop}, "open own; install", "255: lost the connection ()"},
		{"it cannot run", []reply{missing, done, unavailable("noexec"), done}, installs + "open own; open tmux", "one in tmux"},
		{
			"it does not stay", []reply{missing, done, missing, done, missing, done, missing, done, missing, done},
			installs + installs + installs + installs + "open own; open tmux", "one in tmux",
		},
		{"none can run", []reply{unavailable("a"), unavailable("b")}, "open own; open tmux", "255: a; b (mend b)"},
		{"it is there already", []reply{listing(idle("one"))}, "open own", "one in own"},
		{"a lost one has its name", []reply{listing(lost("one")), done}, "open own; remove one; open own", "one in own"},
		{"a drop is not retried", []reply{drop}, "open own", "255: lost the connection ()"},
	} {
		var a *Account
		a, host = newAccount(t, test.replies...)
		a.holders = holder.Set{a.holders[1], a.holders[0]} // the best comes last
		opener := a.NewOpener(t.Context(), Query{Name: "one"}, Launch{})
		var s Session
		err := plan.Start(t.Context(), nil, func() plan.Plan { return plan.Plan{Needs: opener.Needs()} }, func(p plan.Plan) (err error) {
			s, err = opener.Open(t.Context(), p)
			return err
		})
		if got := outcome(s.Name+" in "+s.HeldBy, err); got != test.want || host.asked() != test.calls {
			t.Errorf("%s: got %q after %q; want %q after %q", test.name, got, host.asked(), test.want, test.calls)
		}
	}
}
