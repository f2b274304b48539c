package desktop

import (
	"context"

	"aid/launch/internal/desktop/channel"
	"aid/launch/internal/desktop/credentials"
	"aid/launch/internal/plan"
	"aid/sshhop"
)

// GitLogin lends git's login to a step that comes before a launch's command, and so before its [Desktop] serves.
// The zero value lends nothing.
type GitLogin struct {
	Hop   *sshhop.Hop
	Hosts []string
	// Environ is what git here gets.
	Environ []string
	Note    func(string)
}

// SessionSetup prepares a step in a new session. folder is as for [SessionSetup].
func (l GitLogin) SessionSetup(folder string) plan.Script {
	return SessionSetup(Features{GitHosts: l.Hosts}, folder, false)
}

// ToSession serves the session in whose folder inSession runs commands, until end is called.
func (l GitLogin) ToSession(ctx context.Context, inSession func(sshhop.Command) sshhop.Command) (end func()) {
	if len(l.Hosts) == 0 {
		return func() {}
	}
	start, end := l.serve(ctx, sessionFolder(l.Hop, inSession))
	start()
	return end
}

// ToCommand returns the setup of a step that is in no session. start is for [sshhop.Streams.Started]. Call end once the step is over.
func (l GitLogin) ToCommand(ctx context.Context) (setup plan.Script, start, end func()) {
	if len(l.Hosts) == 0 {
		return plan.Script{}, nil, func() {}
	}
	f := launchFolder(l.Hop)
	start, end = l.serve(ctx, f)
	return launchSetup(Features{GitHosts: l.Hosts}, f), start, end
}

func (l GitLogin) serve(ctx context.Context, f folder) (start, end func()) {
	lender := credentials.NewLender(l.Hosts, l.Environ, l.Note)
	r := newRelay(sshhop.Quietly(ctx), f, &heartbeat{}, channel.Kinds{credentials.KindName: lender.Kind()})
	return r.start, func() {
		r.finish()()
		for _, text := range lender.Recap(false) {
			l.Note(text)
		}
	}
}
