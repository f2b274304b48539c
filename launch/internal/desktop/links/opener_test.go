package links

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/desktop/ports"
)

const (
	outside   = "https://192.0.2.1/"
	sparePort = 50000
)

// desk is an Opener with stand-ins for the browser, the resolver and the forwards.
type desk struct {
	*Opener
	t *testing.T
	// taken is a port that this machine uses itself.
	taken      uint16
	browserErr error

	mu sync.Mutex // protects events
	// events is what has happened since the last check, in order.
	events []string
}

// withDesk runs test on a fake clock, just after the launch's start.
func withDesk(t *testing.T, test func(*desk)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		d := &desk{t: t}
		open := func(link string) error {
			d.record("open %s", link)
			return d.browserErr
		}
		d.Opener = &Opener{
			ports: d, resolve: resolveFromTable, created: time.Now(),
			findBrowser: func() (func(string) error, error) { return open, nil },
			note:        func(text string) { d.record("note %s", strings.TrimPrefix(text, "a link was not opened: ")) },
		}
		d.UserActed()
		test(d)
	})
}

func resolveFromTable(ctx context.Context, _, name string) ([]netip.Addr, error) {
	switch far := netip.MustParseAddr("192.0.2.1"); name {
	case "far.test":
		return []netip.Addr{far}, nil
	case "near.test":
		return []netip.Addr{netip.MustParseAddr("::ffff:127.0.1.1")}, nil
	case "both.test":
		return []netip.Addr{far, netip.IPv6Loopback()}, nil
	case "zero.test":
		return []netip.Addr{netip.IPv4Unspecified()}, nil
	case "slow.test":
		<-ctx.Done()
	}
	return nil, errors.New("no such host")
}

func (d *desk) SamePort(_ context.Context, to ports.Target) (ports.Lease, error) {
	if to.Port == d.taken {
		return ports.Lease{}, ports.ErrTaken
	}
	return d.lease(to.Port, to), nil
}

func (d *desk) AnyPort(_ context.Context, to ports.Target) (ports.Lease, error) {
	if to.Port == d.taken || to.Port < 1024 {
		return d.lease(sparePort, to), nil
	}
	return d.lease(to.Port, to), nil
}

func (d *desk) lease(port uint16, to ports.Target) ports.Lease {
	d.record("forward %d to %v", port, to)
	return ports.Lease{Port: port, Release: sync.OnceFunc(func() { d.record("release %d", port) })}
}

func (d *desk) record(format string, args ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.events = append(d.events, fmt.Sprintf(format, args...))
}

func (d *desk) saw(want ...string) {
	d.t.Helper()
	synctest.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.Equal(d.events, want) {
		d.t.Errorf("got %.200q, want %.200q", d.events, want)
	}
	d.events = nil
}

func (d *desk) opens(link string, events ...string) {
	d.t.Helper()
	if err := d.Open(d.t.Context(), link); err != nil {
		d.t.Errorf("%.100q: %v", link, err)
	}
	d.saw(events...)
}

func (d *desk) refuses(link string, events ...string) {
	d.t.Helper()
	if d.Open(d.t.Context(), link) == nil {
		d.t.Errorf("%.100q was not refused", link)
	}
	d.saw(events...)
}

func login(callback string) string {
	return outside + "authorize?state=1&redirect_uri=" + url.QueryEscape(callback)
}

func TestOnlyWebLinksOpen(t *testing.T) {
	for _, link := range []string{
		"", "file:///etc/passwd", "javascript:alert(1)//http://far.test", "vscode://file/x", "ftp://far.test",
		"-https://far.test", " https://far.test", "//far.test", "far.test", "http:far.test", `http:\\far.test`,
	} {
		withDesk(t, func(d *desk) { d.refuses(link, "note it is not an http or https link") })
	}
	withDesk(t, func(d *desk) {
		d.opens("HTTP://Far.Test/Path?a=$(b)&c#D", "open http://far.test/Path?a=$(b)&c#D")
		d.opens(`https://far.test:8443/a "b"`, "open https://far.test:8443/a%20%22b%22")
	})
}

func TestLinksOpenOnlySoonAfterTheUserActed(t *testing.T) {
	withDesk(t, func(d *desk) {
		time.Sleep(15*time.Second - time.Millisecond)
		d.opens(outside, "open "+outside)
		time.Sleep(time.Millisecond)
		d.refuses(outside, "note you have typed nothing in the last 15s")
		d.refuses("http://localhost:3000", "note you have typed nothing in the last 15s")
		d.UserActed()
		d.opens(outside, "open "+outside)
	})
}

func TestAtMostThreeLinksAndThreeNotesAtATime(t *testing.T) {
	withDesk(t, func(d *desk) {
		for range 3 {
			d.opens(outside, "open "+outside)
			time.Sleep(time.Second)
		}
		for range 3 {
			d.UserActed() // typing does not raise the limit
			d.refuses(outside, "note it follows 3 others within 15s")
		}
		d.refuses(outside)
		time.Sleep(12 * time.Second) // only the first is 15 s old
		d.opens(outside, "open "+outside)
		d.refuses(outside)
	})
}

func TestNoBrowserFailsQuietly(t *testing.T) {
	withDesk(t, func(d *desk) {
		d.findBrowser = func() (func(string) error, error) { return nil, errNoBrowser }
		d.refuses(login("http://localhost:1455/"))
	})
}

func TestCallbackIsForwardedFirstAndForTenMinutes(t *testing.T) {
	for callback, target := range map[string]string{
		"http://localhost:1455/callback":      "localhost:1455",
		"http://127.0.0.1:1455/auth/callback": "127.0.0.1:1455",
		"http://[::1]:1455":                   "[::1]:1455",
		"HTTP://0x7f.1:1455/":                 "127.0.0.1:1455",
	} {
		withDesk(t, func(d *desk) {
			d.opens(login(callback), "forward 1455 to "+target, "open "+login(callback))
			time.Sleep(10*time.Minute - time.Millisecond)
			d.saw()
			time.Sleep(time.Millisecond)
			d.saw("release 1455")
		})
	}
}

func TestAnyLoopbackLinkInTheQueryIsACallback(t *testing.T) {
	const back = "http://localhost:1455/back?x=1"
	wrap := func(page, inner string) string { return page + "?a=b&returnTo=" + url.QueryEscape(inner) }
	for _, link := range []string{
		wrap(outside, back),
		outside + "?next=" + back,
		outside + "?" + url.QueryEscape(back),
		wrap(outside, url.QueryEscape(back)),
		wrap(outside, login(back)),
		wrap(outside, wrap("/sso", wrap("/authorize", back))),
		wrap(outside, "id=1&to="+url.QueryEscape(back)),
		login(back) + "&cancel=http://127.0.0.1:1455/",
	} {
		withDesk(t, func(d *desk) { d.opens(link, "forward 1455 to localhost:1455", "open "+link) })
		withDesk(t, func(d *desk) {
			d.taken = 1455
			d.refuses(link, "note the login needs port 1455, but it is taken on this machine")
		})
	}
	for _, text := range []string{"https://far.test/", "http://é.test/", "http://localhost:3000 is refused", "localhost:3000", "100%"} {
		withDesk(t, func(d *desk) { d.opens(wrap(outside, text), "open "+wrap(outside, text)) })
	}
	withDesk(t, func(d *desk) {
		d.taken = 2002
		const two = outside + "?a=http://localhost:2001&b=http://localhost:2002"
		d.refuses(two, "forward 2001 to localhost:2001", "release 2001", "note the login needs port 2002, but it is taken on this machine")
		d.refuses(two+"&c=http://localhost:2003&d=http://localhost:2004", "note it names more than 3 ports on loopback")
		d.refuses(wrap(outside, "http://me@localhost:3000/"), "note its returnTo is not a plain http or https link")
	})
}

func TestOtherCallbacksNeedNoForward(t *testing.T) {
	for _, callback := range []string{"https://far.test/back", "myapp://done", "urn:ietf:wg:oauth:2.0:oob", "/home", ""} {
		withDesk(t, func(d *desk) { d.opens(login(callback), "open "+login(callback)) })
	}
}

func TestLoginThatWouldReturnToThisMachineOpensNothing(t *testing.T) {
	const (
		notPlain = "its redirect_uri is not a plain http or https link"
		only     = ", and only localhost, 127.0.0.1 and [::1] can be forwarded"
	)
	for link, note := range map[string]string{
		login("http://localhost:1455/"):                     "the login needs port 1455, but it is taken on this machine",
		outside + "?redirect%5Furi=http://localhost:1455/":  "the login needs port 1455, but it is taken on this machine",
		login("http://127.0.0.2:3000/"):                     "the login returns to 127.0.0.2" + only,
		login("http://0.0.0.0:3000/"):                       "the login returns to 0.0.0.0" + only,
		login("http://near.test:3000/"):                     "the login returns to near.test" + only,
		login("//localhost:3000/"):                          notPlain,
		login(`http:\\localhost:3000`):                      notPlain,
		login(" ht\ttp://localhost:3000"):                   notPlain,
		login("http://far.test@localhost:3000"):             notPlain,
		outside + "?redirect_uri=http://localhost:3000/%zz": notPlain,
		login(outside) + "&redirect_uri=http://localhost:1": "it has more than one redirect_uri",
	} {
		withDesk(t, func(d *desk) {
			d.taken = 1455
			d.refuses(link, "note "+note)
		})
	}
}

func TestLoopbackInAnySpellingLeadsToTheWorkspace(t *testing.T) {
	for _, c := range []struct{ host, target, opened string }{
		{host: "localhost"},
		{host: "LocalHost."},
		{host: "app.localhost", opened: "app.localhost"},
		{host: "0.0.0.0"},
		{host: "0"},
		{host: "0x"},
		{host: "[::]"},
		{host: "near.test"},
		{host: "both.test"},
		{host: "zero.test"},
		{"127.0.0.1", "127.0.0.1", "127.0.0.1"},
		{"127.1.", "127.0.0.1", "127.0.0.1"},
		{"2130706433", "127.0.0.1", "127.0.0.1"},
		{"0X7F000001", "127.0.0.1", "127.0.0.1"},
		{"0177.0.0.01", "127.0.0.1", "127.0.0.1"},
		{"[0:0::0001]", "[::1]", "[::1]"},
		{host: "127.8.9.10", target: "127.8.9.10"},
		{host: "[::ffff:7f00:1]", target: "127.0.0.1"},
	} {
		withDesk(t, func(d *desk) {
			d.taken = 3000
			d.opens("http://"+c.host+":3000/a?b",
				"forward 50000 to "+cmp.Or(c.target, "localhost")+":3000", "open http://"+cmp.Or(c.opened, "localhost")+":50000/a?b")
		})
	}
	withDesk(t, func(d *desk) {
		d.opens("http://localhost:3000", "forward 3000 to localhost:3000", "open http://localhost:3000")
		d.opens("https://localhost/", "forward 50000 to localhost:443", "open https://localhost:50000/")
	})
}

func TestHostsThatBrowsersRewriteAreRefused(t *testing.T) {
	for _, host := range []string{
		"", "%6cocalhost", "ｌocalhost", "127。0。0。1", "①27.0.0.1", "local\u00adhost", `localhost\.far.test`, "/localhost",
		"localhost..", "[::1%25lo]", "[127.0.0.1]", "::1", "127.0.0.256", "127.0.0.0.1", "4294967296", "08", "far.1",
	} {
		withDesk(t, func(d *desk) { d.refuses("http://"+host+":3000/", "note "+errHost.Error()) })
	}
}

func TestUnknownNamesAreLeftToTheBrowser(t *testing.T) {
	withDesk(t, func(d *desk) {
		start := time.Now()
		for _, link := range []string{"http://localhost.far.test/", "http://notlocalhost/", "http://slow.test/"} {
			d.opens(link, "open "+link)
		}
		if waited := time.Since(start); waited != 2*time.Second {
			t.Errorf("the look-ups took %v", waited)
		}
	})
}

func TestFailedBrowserLeavesNoForward(t *testing.T) {
	withDesk(t, func(d *desk) {
		d.browserErr = errors.New("it crashed")
		const link = "http://localhost:3000/?redirect_uri=http://localhost:1455"
		d.refuses(link, "forward 1455 to localhost:1455", "forward 3000 to localhost:3000", "open "+link,
			"release 3000", "release 1455", "note it crashed")
	})
}

func TestTheTenLatestPagesStayForwarded(t *testing.T) {
	withDesk(t, func(d *desk) {
		visit := func(port int, after ...string) {
			time.Sleep(time.Hour)
			d.UserActed()
			link := fmt.Sprint("http://localhost:", port)
			d.opens(link, append([]string{fmt.Sprintf("forward %d to localhost:%[1]d", port), "open " + link}, after...)...)
		}
		for i := range 10 {
			visit(3000 + i)
		}
		visit(3000, "release 3000") // its earlier lease
		visit(4000, "release 3001")
	})
}
