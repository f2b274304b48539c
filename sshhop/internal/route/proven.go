package route

import (
	"os"
	"path/filepath"
)

// A server may run a forced command in every session, whatever was asked for. So a route
// gets one session at a time until its server has run dl's own command. An empty file,
// named after the route's digest, records that.
const provenPrefix = "proven1-" // the digit is the format's version

func (r *Route) provenFile() string { return filepath.Join(r.RunDir, provenPrefix+r.Digest[:32]) }

// Proven reports whether the server is known to run the commands that it is given.
func (r *Route) Proven() bool {
	if len(r.Stdio) > 0 || r.RunDir == "" {
		return len(r.Stdio) > 0
	}
	_, err := os.Stat(r.provenFile())
	return err == nil
}

// SetProven records what Proven reports. A failure to write only costs round trips.
func (r *Route) SetProven(proven bool) {
	switch {
	case r.RunDir == "":
	case proven:
		_ = os.WriteFile(r.provenFile(), nil, 0o600)
	default:
		_ = os.Remove(r.provenFile())
	}
}
