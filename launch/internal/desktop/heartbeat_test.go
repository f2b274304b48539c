package desktop

import (
	"bufio"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func TestHeartbeatLastsAsLongAsTheCommandIsInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var h heartbeat
		stdin, feed := io.Pipe()
		defer feed.Close()
		var beats atomic.Int64
		lines := bufio.NewScanner(h.into(t.Context(), stdin))
		go func() {
			for lines.Scan() {
				beats.Add(1)
			}
		}()
		beatsIn := func(d time.Duration) int64 {
			time.Sleep(d)
			synctest.Wait()
			return beats.Swap(0)
		}
		for range 2 {
			for range 10 {
				h.noteUse()
				if got := beatsIn(5 * beatEvery); got < 4 {
					t.Fatalf("a command that is in use had %d beats in the time of 5", got)
				}
			}
			beatsIn(beatFor)
			if got := beatsIn(time.Hour); got != 0 {
				t.Fatalf("an idle command had %d beats", got)
			}
		}
	})
}
