package openssh

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"aid/sshhop/internal/transport"
)

// stampPrefix starts a line that is sent to be echoed. The time since clockStart follows.
const stampPrefix = "dl-sent "

var clockStart = time.Now()

func (c *conn) Ping(ctx context.Context) error {
	return c.pulse.Await(ctx, c.Done(), func() { c.bounce(ctx) })
}

func (c *conn) Measure(ctx context.Context) error {
	return c.meter.Await(ctx, c.Done(), func() { c.bounce(ctx) })
}

func (c *conn) RoundTrips() []time.Duration { return c.meter.Recent() }

// bounce sends the time to a session that is kept to echo it: a master
// cannot be told to send a keepalive.
func (c *conn) bounce(ctx context.Context) {
	c.echoMu.Lock()
	defer c.echoMu.Unlock()
	if c.echo == nil {
		s, err := c.Open(ctx, false)
		if err != nil {
			return
		}
		c.echo = s
		_, _ = io.WriteString(s, "exec cat\n")
		go c.listen(s)
	}
	_, _ = fmt.Fprintf(c.echo, "%s%s\n", stampPrefix, time.Since(clockStart)) // if the session has ended, that too is heard
}

func (c *conn) listen(echo transport.Session) {
	defer echo.Close()
	opened := time.Now()
	for lines := bufio.NewScanner(echo.Stdout()); lines.Scan(); {
		stamp, isStamp := strings.CutPrefix(lines.Text(), stampPrefix)
		if sent, err := time.ParseDuration(stamp); isStamp && err == nil {
			c.meter.Add(time.Since(clockStart) - sent)
		}
	}
	_, _ = io.Copy(io.Discard, echo.Stdout()) // in case a line was too long to scan
	_, err := echo.Wait()
	c.echoMu.Lock()
	defer c.echoMu.Unlock()
	c.echo = nil
	if errors.Is(err, transport.ErrFull) {
		c.meter.Add(time.Since(opened))
	}
	if !errors.Is(err, transport.ErrLost) { // even a refusal came from the far end
		c.pulse.Beat()
	}
}
