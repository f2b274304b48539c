package pool

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// errAgain means that nothing was sent, and another slot or connection may do.
var errAgain = errors.New("try again")

// opening is one call of Open.
type opening struct {
	*Pool
	req   Request
	dial  Dial
	began time.Time
}

// Open returns a waiting session. It calls dial if no connection has room.
func (p *Pool) Open(ctx context.Context, req Request, dial Dial) (*Session, error) {
	o := &opening{Pool: p, req: req, dial: dial, began: time.Now()}
	if !req.Control {
		o.review(ctx)
	}
	for {
		if sh, err := o.try(ctx); !errors.Is(err, errAgain) {
			return sh, err
		}
	}
}

// review drops the probe, spares and links that this launch must not reuse.
func (o *opening) review(ctx context.Context) {
	o.mu.Lock()
	if o.req.FreshLogin || o.probe != nil && !o.req.OwnLogin && o.expired(o.probe) {
		o.probe = nil
		o.dropSpares(func(*slot) bool { return true })
	}
	links := slices.DeleteFunc(slices.Clone(o.links), func(l *link) bool { return l.retired })
	o.mu.Unlock()

	var pings sync.WaitGroup
	for _, l := range links {
		switch {
		case !l.conn.Trusted() || age(l.born) > maxLinkAge:
			o.retire(l)
		case o.sleptOn(l):
			pings.Go(func() { o.checkAfterSleep(ctx, l) })
		case o.req.Verify:
			pings.Go(func() { o.answers(ctx, l) })
		}
	}
	pings.Wait()
}

func (o *opening) try(ctx context.Context) (*Session, error) {
	pr, err := o.startProbe(ctx)
	if err != nil {
		return nil, err
	}
	if pr != nil && o.req.Unproven {
		// The launch's session opens meanwhile, but gets no command until the probe's has answered.
		if conn, ok := pr.slot.link.conn.(transport.Reserver); ok && !isClosed(pr.slot.ready.known) {
			defer conn.Reserve()()
		}
		if err := o.await(ctx, pr.slot.link, pr.slot.ready); err != nil {
			return nil, err
		}
	}
	s := o.takeSpare(o.req)
	if s == nil {
		l, err := o.reserve(ctx)
		if err != nil {
			return nil, err
		}
		s = o.start(l, forLaunch(o.req.Pty, pr))
	}
	sh := &Session{Session: s, Info: Info{Nonce: s.nonce, Reused: o.reuses(s.link), Link: s.link.id, Library: s.libraryIDs}}
	sh.Started = func() { s.started.set(nil) }
	if err = o.await(ctx, s.link, s.ready); err == nil && pr != nil {
		sh.Login, err = o.awaitLogin(ctx, pr)
	}
	if err != nil {
		_ = s.Close()
		return nil, err
	}
	if !o.req.Control {
		o.handOut(s, o.req)
	}
	return sh, nil
}

// awaitLogin returns the result of pr, without the parts that this launch has no use for.
func (o *opening) awaitLogin(ctx context.Context, pr *probe) (shell.Login, error) {
	if !isClosed(pr.done.known) {
		defer time.AfterFunc(slowLogin, func() { ReportSlowLogin(ctx) }).Stop()
	}
	if err := o.await(ctx, pr.slot.link, pr.done); err != nil {
		return shell.Login{}, err
	}
	login := pr.login
	if !pr.born.Before(o.began) {
		login.Files = shell.Files{} // they were read just now
	} else if o.reuses(pr.slot.link) && !o.req.FreshLogin {
		login.Names = "" // long, and a missing command is looked up in a fresh login
	}
	return login, nil
}

// startProbe returns the probe that this launch relies on, if it needs one.
func (o *opening) startProbe(ctx context.Context) (*probe, error) {
	if o.req.Control || o.opts.NoLogin {
		return nil, nil //nolint:nilnil // no probe is a good answer
	}
	o.mu.Lock()
	pr := o.probe
	o.mu.Unlock()
	if !pr.serves(o.req) {
		l, err := o.reserve(ctx)
		if err != nil {
			return nil, err
		}
		o.mu.Lock()
		if pr = o.probe; !pr.serves(o.req) {
			pr = o.newProbe(l, o.req)
			o.probe = pr
		} else {
			defer o.releaseSlot(l)
		}
		o.mu.Unlock()
	}
	o.mu.Lock()
	crowded := pr.slot.link.room() <= 0
	o.mu.Unlock()
	if crowded {
		// The launch would dial, which is futile if the host refuses the probe.
		return pr, o.await(ctx, pr.slot.link, pr.slot.opened)
	}
	// The probe's session goes first, for servers that allow just one session.
	return pr, o.await(ctx, pr.slot.link, pr.slot.queued)
}

func (o *opening) reuses(l *link) bool { return l.born.Before(o.began) }

// await waits for a step that depends on l. A kept link may have died unnoticed,
// so it is pinged if the step is slow, and its failure gives errAgain.
func (o *opening) await(ctx context.Context, l *link, step *outcome) error {
	var doubt <-chan time.Time
	if o.reuses(l) && !o.req.Control && !isClosed(step.known) {
		doubt = time.After(Patience)
	}
	for {
		select {
		case <-step.known:
			if o.reuses(l) && errors.Is(step.err, transport.ErrLost) {
				o.retire(l)
				if !o.req.Control {
					return errAgain
				}
			}
			return step.err
		case <-ctx.Done():
			return ctx.Err()
		case <-doubt:
			if !o.answers(ctx, l) {
				return errAgain
			}
		}
	}
}

// outcome is the result of a step that runs in the background.
type outcome struct {
	known chan struct{}
	once  sync.Once
	err   error
}

func newOutcome() *outcome { return &outcome{known: make(chan struct{})} }

// set records the first result only.
func (o *outcome) set(err error) {
	o.once.Do(func() {
		o.err = err
		close(o.known)
	})
}
