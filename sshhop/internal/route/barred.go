package route

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"aid/sshhop/internal/transport"
)

// From macOS 15, a program that is not Apple's may be barred from the local network, as in a
// multiplexer's pane. It gets "no route to host", and so does an ssh from Homebrew. Apple's own ssh gets through.
// An empty file, named after the route's digest, records for switchLife that it did.
const barredPrefix = "barred1-" // the digit is the format's version

// whyAppleSSH is the reason for a route's switch to Apple's ssh.
const whyAppleSSH = "only /usr/bin/ssh could reach it"

// appleSSH returns the path of Apple's ssh on the platform goos, or "".
func appleSSH(goos string) string {
	if goos != "darwin" {
		return ""
	}
	return "/usr/bin/ssh"
}

// pastBar makes one attempt, through Apple's ssh if the usual way is known or found to be barred.
func (r *Route) pastBar(ctx context.Context, d transport.Dialing) (transport.Conn, error) {
	if r.knownBarred() {
		d.Step("last time, " + whyAppleSSH)
		conn, err := r.attempt(ctx, d, r.AppleSSH)
		// A host that is away says nothing about the bar. Other failures may be peculiar to this ssh.
		if failure, ok := errors.AsType[*transport.Error](err); ok && failure.Stage != transport.StageNetwork {
			_ = os.Remove(r.barredFile())
		}
		return conn, err
	}
	conn, used, err := r.eitherTransport(ctx, d)
	failure, ok := errors.AsType[*transport.Error](err)
	if !ok || !failure.MaybeBarred || r.AppleSSH == "" || used == r.AppleSSH || ctx.Err() != nil {
		return conn, err
	}
	d.Step(failure.Msg + ": going through " + r.AppleSSH)
	if conn, err = r.attempt(ctx, d, r.AppleSSH); err == nil && r.barredFile() != "" {
		_ = os.WriteFile(r.barredFile(), nil, 0o600) // a failure only costs another try the usual way
	}
	return conn, err
}

// barredFile is empty if there is nowhere to remember a bar, or no way past one.
func (r *Route) barredFile() string {
	if r.RunDir == "" || r.AppleSSH == "" {
		return ""
	}
	return filepath.Join(r.RunDir, barredPrefix+r.Digest[:32])
}

// knownBarred reports whether a recent dial of this route got through only with Apple's ssh.
func (r *Route) knownBarred() bool { return isRecent(r.barredFile()) }
