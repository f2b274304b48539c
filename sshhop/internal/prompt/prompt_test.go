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

func TestLinkToOpenIsShownAndWaitedFor(t *testing.T) {
	for said, want := range map[string]time.Duration{"welcome": 10 * time.Second, "open https://example.com/a": 70 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			told := make(chan string, 1)
			start := time.Now()
			ctx, user, end := Begin(t.Context(), 10*time.Second, func(_ context.Context, q transport.Question) (string, error) {
				told <- q.Text
				return "", nil
			}, false)
			defer end()
			user.ShowLoginLink(ctx, func() []string { return []string{said} })
			<-ctx.Done()
			if took := time.Since(start); took != want || (len(told) == 1) != (said != "welcome") {
				t.Errorf("after %q the attempt took %v, with %d notices", said, took, len(told))
			}
		})
	}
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
