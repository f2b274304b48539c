package transport

import "context"

type approvalKey struct{}

// OnApproval returns a context with which a dial calls report if its login waits for the
// user without a question, as for the touch of a security key. Earlier reports are kept.
func OnApproval(ctx context.Context, report func()) context.Context {
	return context.WithValue(ctx, approvalKey{}, func() {
		ReportApproval(ctx)
		report()
	})
}

// ReportApproval calls the functions that OnApproval put into ctx. They may end ctx.
func ReportApproval(ctx context.Context) {
	if report, ok := ctx.Value(approvalKey{}).(func()); ok {
		report()
	}
}
