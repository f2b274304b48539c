// Package links opens a workspace's links in this machine's browser, and forwards
// the ports that they and their logins need.
//
// The workspace is not trusted. [Opener.Open] holds the rules for what it may open.
package links

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"aid/launch/internal/desktop/ports"
	"aid/launch/internal/localhost"
	"aid/sshhop/environ"
)

const (
	// A link opens only within window of something that the user did, and only
	// maxPerWindow of them in any such time.
	window       = 15 * time.Second
	maxPerWindow = 3
	// loginTime is how long a login's callback stays forwarded.
	loginTime = 10 * time.Minute
	// maxCallbacks is how many ports one link may have forwarded for its login.
	maxCallbacks = 3
	// maxPages is how many ports stay forwarded for links. Beyond it the oldest is
	// released, so that a long session has room left for a login.
	maxPages = ports.MaxForwards / 2
)

var (
	errUnasked = fmt.Errorf("you have typed nothing in the last %s", window)
	errTooMany = fmt.Errorf("it follows %d others within %s", maxPerWindow, window)
)

// forwarder is what an Opener needs of a [ports.Table].
type forwarder interface {
	SamePort(context.Context, ports.Target) (ports.Lease, error)
	AnyPort(context.Context, ports.Target) (ports.Lease, error)
}

// Opener opens the links of one launch. It is safe for concurrent use.
type Opener struct {
	ports       forwarder
	resolve     resolver
	findBrowser func() (open func(link string) error, err error)
	note        func(string)

	created time.Time
	// openUntil is the time since created up to which links may open.
	openUntil atomic.Int64

	mu           sync.Mutex // protects the fields below, and lets one link open at a time
	links, notes rateLimit
	pages        []ports.Lease // the oldest first
}

// NewOpener returns an Opener that opens nothing until [Opener.UserActed] is called.
// private names the variables that the browser must not inherit.
func NewOpener(machine localhost.Machine, private []string, table *ports.Table, note func(string)) *Opener {
	return &Opener{
		ports: table, resolve: net.DefaultResolver.LookupNetIP, note: note, created: time.Now(),
		findBrowser: func() (func(string) error, error) {
			b, err := findBrowser(environ.Without(machine.Environ, private...), runtime.GOOS)
			return b.open, err
		},
	}
}

// UserActed records that the user has just started the launch or typed a key. It never blocks.
func (o *Opener) UserActed() { o.openUntil.Store(int64(time.Since(o.created) + window)) }

// Open opens a link that the workspace sent, or tells the user why it will not. With
// no browser here it fails quietly, and the agent prints the link as it would without dl.
//
// A link to loopback opens through a forward, and the loopback links in its query are
// forwarded first. Those forwards end with ctx, so pass the context of the launch.
func (o *Opener) Open(ctx context.Context, text string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	err := o.open(ctx, text)
	if err != nil && !errors.Is(err, errNoBrowser) && ctx.Err() == nil && o.notes.allow() {
		o.note("a link was not opened: " + err.Error())
	}
	return err
}

func (o *Opener) open(ctx context.Context, text string) (err error) {
	openInBrowser, err := o.findBrowser()
	if err != nil {
		return err
	}
	l, err := parseLink(text)
	switch {
	case err != nil:
		return err
	case time.Since(o.created) >= time.Duration(o.openUntil.Load()):
		return errUnasked
	case !o.links.allow(): // a link counts even if it fails below, since it costs a look-up and a port
		return errTooMany
	}

	endLogin, err := o.forwardCallbacks(ctx, l)
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			endLogin()
		}
	}()
	to, isLoopback := loopbackOf(ctx, l, o.resolve)
	if !isLoopback {
		return openInBrowser(l.String())
	}
	page, err := o.ports.AnyPort(ctx, to.target)
	if err != nil {
		return fmt.Errorf("port %d cannot be forwarded: %w", to.target.Port, err)
	}
	if err := openInBrowser(to.through(l, page.Port).String()); err != nil {
		page.Release()
		return err
	}
	o.keepPage(page)
	return nil
}

// forwardCallbacks forwards the ports of all the link's callbacks that are on loopback, or none.
// The login's server checks such an address, so no other host or port will do.
func (o *Opener) forwardCallbacks(ctx context.Context, l link) (end func(), err error) {
	targets, err := o.callbackTargets(ctx, l)
	if err != nil {
		return nil, err
	}
	var leases []ports.Lease
	end = func() {
		for _, lease := range leases {
			lease.Release()
		}
	}
	for _, target := range targets {
		lease, err := o.ports.SamePort(ctx, target)
		if err != nil {
			end()
			return nil, fmt.Errorf("the login needs port %d, but %w", target.Port, err)
		}
		leases = append(leases, lease)
	}
	time.AfterFunc(loginTime, end)
	return end, nil
}

// callbackTargets returns the workspace's ports that the link's login may return to.
func (o *Opener) callbackTargets(ctx context.Context, l link) (targets []ports.Target, _ error) {
	callbacks, err := l.callbacks()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, lookupLimit) // for all the names together
	defer cancel()
	for _, callback := range callbacks {
		switch to, isLoopback := loopbackOf(ctx, callback, o.resolve); {
		case !isLoopback:
		case !to.reachesForward:
			return nil, fmt.Errorf("the login returns to %.60s, and only localhost, 127.0.0.1 and [::1] can be forwarded", callback.host())
		case slices.ContainsFunc(targets, func(t ports.Target) bool { return t.Port == to.target.Port }):
		case len(targets) == maxCallbacks:
			return nil, fmt.Errorf("it names more than %d ports on loopback", maxCallbacks)
		default:
			targets = append(targets, to.target)
		}
	}
	return targets, nil
}

// keepPage keeps a link's forward, in place of an earlier lease of that port or else of the oldest.
func (o *Opener) keepPage(page ports.Lease) {
	old := slices.IndexFunc(o.pages, func(kept ports.Lease) bool { return kept.Port == page.Port })
	if old < 0 && len(o.pages) == maxPages {
		old = 0
	}
	if old >= 0 {
		o.pages[old].Release()
		o.pages = slices.Delete(o.pages, old, old+1)
	}
	o.pages = append(o.pages, page)
}

// rateLimit allows maxPerWindow events in any window. The zero value is ready for use.
type rateLimit struct {
	recent []time.Time
}

// allow reports whether an event may happen now, and if so counts it.
func (r *rateLimit) allow() bool {
	r.recent = slices.DeleteFunc(r.recent, func(at time.Time) bool { return time.Since(at) >= window })
	if len(r.recent) >= maxPerWindow {
		return false
	}
	r.recent = append(r.recent, time.Now())
	return true
}
