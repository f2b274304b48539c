package prompt

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"aid/sshhop/internal/transport"
)

func TestQuestionsAreOffTheClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ponder := func(context.Context, transport.Question) (string, error) {
			time.Sleep(time.Hour)
			return "yes", nil
		}
		start := time.Now()
		ctx, user, end := Begin(t.Context(), 10*time.Second, ponder, false)
		defer end()
		time.Sleep(4 * time.Second)
		if answer, err := user.Ask(ctx, transport.Visible, "well?"); answer != "yes" || err != nil {
			t.Fatalf("Ask = %q, %v", answer, err)
		}
		<-ctx.Done()
		if took := time.Since(start); took != time.Hour+10*time.Second {
			t.Errorf("the attempt ended after %v", took)
		}
	})
}

func TestQuietUserIsToldButNotAsked(t *testing.T) {
	var heard []string
	ctx, user, end := Begin(t.Context(), time.Hour, func(_ context.Context, q transport.Question) (string, error) {
		heard = append(heard, q.Text)
		return "", nil
	}, true)
	defer end()
	user.Tell(ctx, "news")
	if _, err := user.Ask(ctx, transport.Secret, "password?"); !errors.Is(err, ErrNobody) || len(heard) != 1 {
		t.Errorf("Ask returned %v, and the user heard %q", err, heard)
	}
}
