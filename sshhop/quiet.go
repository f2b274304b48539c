package sshhop

import "context"

type quietKey struct{}

// Quietly returns a context for work that goes on while a command has the terminal.
// With it a Hop shows no progress and no banner, and fails where it would ask a question.
func Quietly(ctx context.Context) context.Context { return context.WithValue(ctx, quietKey{}, true) }

func isQuiet(ctx context.Context) bool { return ctx.Value(quietKey{}) != nil }
