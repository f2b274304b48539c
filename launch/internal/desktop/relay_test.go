package desktop

import (
	"testing"
	"testing/synctest"
	"time"

	"aid/launch/internal/console"
)

// This Desktop has no hop, so a relay that did start would panic.
func TestShortLaunchNeedsNoRelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := console.New(console.Options{})
		d := New(t.Context(), Options{Features: Features{Browser: true}, Console: c})
		c.Streams().Started()
		time.Sleep(relayAfter / 2)
		closing := time.Now()
		d.Close()()
		if waited := time.Since(closing); waited > 0 {
			t.Errorf("the launch's end waited for %v", waited)
		}
		time.Sleep(relayAfter)
	})
}
