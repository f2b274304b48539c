package session

import (
	"context"

	"aid/launch/internal/holder"
	"aid/launch/internal/transcript"
	"aid/launch/internal/typing"
)

// driver is the part of [holder.Store] that lists sessions and drives them without attaching.
type driver interface {
	List(ctx context.Context, holders holder.Set) ([]Session, error)
	Survey(ctx context.Context, holders holder.Set, name string) ([]Session, error)
	Await(ctx context.Context, holders holder.Set, name string, watch holder.Watch) ([]Session, error)
	Peek(ctx context.Context, holders holder.Set, name string, lines int) ([]Session, string, error)
	Send(ctx context.Context, holders holder.Set, name string, input typing.Input) ([]Session, typing.Receipt, error)
	Turn(ctx context.Context, holders holder.Set, name, token string) ([]Session, transcript.Turn, error)
	CompareCheckout(ctx context.Context, s Session) (start, now *holder.GitStatus, err error)
}

// stopped is the driver of a workspace that does not run, and so has no sessions.
type stopped struct{}

func (stopped) List(context.Context, holder.Set) ([]Session, error) { return nil, nil }

func (stopped) Survey(context.Context, holder.Set, string) ([]Session, error) { return nil, nil }

func (stopped) Await(context.Context, holder.Set, string, holder.Watch) ([]Session, error) {
	return nil, nil
}

func (stopped) Peek(context.Context, holder.Set, string, int) ([]Session, string, error) {
	return nil, "", nil
}

func (stopped) Send(context.Context, holder.Set, string, typing.Input) ([]Session, typing.Receipt, error) {
	return nil, typing.Receipt{}, nil
}

func (stopped) Turn(context.Context, holder.Set, string, string) ([]Session, transcript.Turn, error) {
	return nil, transcript.Turn{}, nil
}

func (stopped) CompareCheckout(context.Context, Session) (start, now *holder.GitStatus, err error) {
	return nil, nil, nil
}
