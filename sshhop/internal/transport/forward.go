package transport

import "context"

// Forward carries connections from Listen on one side to Target on the other.
type Forward struct {
	Remote bool // listen on the host, as -R does
	Listen Endpoint
	Target Endpoint
	// MaxConnections is how many connections it carries at once, or 0 for any number.
	MaxConnections int
}

// Endpoint is a unix socket if Path is set, and otherwise a TCP address.
type Endpoint struct {
	Host string
	Port int
	Path string
}

// Prohibited begins the reason for a connection that the server's settings forbid.
const Prohibited = "administratively prohibited"

type forwardFailureKey struct{}

// OnForwardFailure returns a context for starting a forward. For as long as that forward
// runs, report is given the reason for each connection that does not reach the target.
func OnForwardFailure(ctx context.Context, report func(reason string)) context.Context {
	return context.WithValue(ctx, forwardFailureKey{}, report)
}

// ReportForwardFailure calls the function that OnForwardFailure put into ctx, if there is one.
func ReportForwardFailure(ctx context.Context, reason string) {
	if report, ok := ctx.Value(forwardFailureKey{}).(func(string)); ok {
		report(reason)
	}
}
