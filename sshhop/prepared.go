package sshhop

import (
	"context"
	"time"

	"aid/sshhop/internal/pool"
)

// preparedSession is a session that was opened to log in, and is kept for the next
// command so that the login costs no extra round trip.
type preparedSession struct {
	*pool.Session
	// serves is the request that it can stand in for.
	serves pool.Request
	opened time.Time
}

// sessionOpener opens a session that waits for a script.
type sessionOpener func(context.Context, pool.Request) (*pool.Session, error)

// prepare opens a session, and keeps it for the next command.
func (c *connector) prepare(ctx context.Context, req pool.Request, open sessionOpener) error {
	c.dropPrepared()
	sh, err := open(ctx, req)
	if err != nil {
		return err
	}
	serves := pool.Request{Pty: req.Pty, Watch: req.Watch, OwnLogin: req.OwnLogin}
	c.prepared.Swap(&preparedSession{sh, serves, time.Now()}).close()
	return nil
}

// nextSession returns the prepared session if that fits req, or else a new one. One
// that does not fit is closed first, since the server may allow no second session.
func (c *connector) nextSession(ctx context.Context, req pool.Request) (*pool.Session, error) {
	kept := c.prepared.Swap(nil)
	if kept != nil && kept.serves == req {
		kept.Reused = kept.Reused || time.Since(kept.opened) > preparedFresh
		return kept.Session, nil
	}
	kept.close()
	return c.session(ctx, req)
}

func (c *connector) dropPrepared() { c.prepared.Swap(nil).close() }

// close does nothing if p is nil.
func (p *preparedSession) close() {
	if p != nil {
		_ = p.Close()
	}
}
