package native

import (
	"io"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheOnlyChannelGoesToTheFirstCaller(t *testing.T) {
	for _, refusedAfter := range []time.Duration{time.Second, 3 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			answer := func(after time.Duration, err error) func() grant {
				return func() grant {
					time.Sleep(after)
					return grant{err: err}
				}
			}
			var q queue
			first, second := q.join(answer(refusedAfter, io.EOF)), q.join(answer(2*time.Second, nil))
			if a, b := <-first, <-second; a.err != nil || b.err == nil {
				t.Errorf("with a refusal after %v, the first got %v and the second %v", refusedAfter, a.err, b.err)
			}
		})
	}
}
