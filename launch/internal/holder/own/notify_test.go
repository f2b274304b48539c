package own

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"aid/sshhop"
)

func TestRerunAfterDrops(t *testing.T) {
	dropped, refused := &sshhop.Error{Stage: sshhop.StageLost}, &sshhop.Error{Stage: sshhop.StageLogin}
	for _, row := range []struct {
		name string
		// Each run takes that long, and ends with err. The attach ends after two minutes.
		takes time.Duration
		err   error
		want  string
	}{
		{"the holder has ended", 0, nil, "[0s]"},
		{"a refused login", 0, refused, "[0s]"},
		{"an outage", 0, dropped, "[0s 1s 3s 7s 15s 31s 1m1s 1m31s]"},
		{"a drop now and then", 50 * time.Second, dropped, "[0s 51s 1m42s]"},
		{"closed for being quiet", 50 * time.Second, sshhop.ErrSessionClosed, "[0s 50s 1m40s]"},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			defer cancel()
			var starts []time.Duration
			began := time.Now()
			rerunAfterDrops(ctx, func() error {
				starts = append(starts, time.Since(began))
				time.Sleep(row.takes)
				return row.err
			})
			if got := fmt.Sprint(starts); got != row.want {
				t.Errorf("%s: ran at %s, want %s", row.name, got, row.want)
			}
		})
	}
}
