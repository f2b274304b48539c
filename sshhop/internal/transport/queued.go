package transport

import "context"

type queuedKey struct{}

// OnQueued returns a context with which a Conn may call report before Open returns. From
// then on, no session that is asked for later can take the server's last place from this one.
func OnQueued(ctx context.Context, report func()) context.Context {
	return context.WithValue(ctx, queuedKey{}, report)
}

// ReportQueued calls the function that OnQueued put into ctx, if there is one.
func ReportQueued(ctx context.Context) {
	if report, ok := ctx.Value(queuedKey{}).(func()); ok {
		report()
	}
}
