package session

import (
	"cmp"
	"context"
	"sync"

	"aid/launch/internal/holder"
)

// maxEnding is how many sessions are ended at once. It leaves room among the ten
// SSH sessions that sshd allows a connection.
const maxEnding = 6

// End ends a session, with the jobs that its command has left, and forgets its output.
// With no name, the account must have just one.
func (a *Account) End(ctx context.Context, name string) error {
	s, err := a.find(ctx, name)
	if err != nil {
		return err
	}
	return a.end(ctx, s, holder.EndJobs)
}

// EndAmong ends the one of sessions that a NAME means. They are those of one folder, so if it means none of them, it means the folder.
func (a *Account) EndAmong(ctx context.Context, sessions []Session, name string) error {
	if len(sessions) == 0 {
		return nil
	} else if len(fitting(sessions, name)) == 0 {
		name = ""
	}
	s, err := a.pick(sessions, name)
	if err != nil {
		return err
	}
	return a.end(ctx, s, holder.EndJobs)
}

// EndAll ends every session, and returns those that it has ended. A failure with one does not spare the others.
func (a *Account) EndAll(ctx context.Context) (ended []Session, _ error) {
	sessions, err := a.list(ctx)
	if err != nil {
		return nil, err
	}
	errs, turns := make([]error, len(sessions)), make(chan struct{}, maxEnding)
	var ending sync.WaitGroup
	for i, s := range sessions {
		if s.State == holder.Unknown {
			errs[i] = a.opts.unreadable(s)
			continue
		}
		turns <- struct{}{}
		ending.Go(func() {
			errs[i] = a.end(ctx, s, holder.EndJobs)
			<-turns
		})
	}
	ending.Wait()
	for i, s := range sessions {
		if errs[i] == nil {
			ended = append(ended, s)
		}
	}
	return ended, cmp.Or(errs...)
}

// remove forgets a session that is over. If its command has exited, its jobs go on, as after a plain launch.
func (a *Account) remove(ctx context.Context, s Session) error { return a.end(ctx, s, holder.KeepJobs) }

func (a *Account) end(ctx context.Context, s Session, jobs holder.Jobs) error {
	a.holds.delete(s.ID)
	a.seen.remove(s)
	return a.holders.Of(s.Record).Remove(ctx, s, jobs)
}
