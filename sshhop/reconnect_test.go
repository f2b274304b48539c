package sshhop

import (
	"net/netip"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"aid/sshhop/internal/knock"
)

func TestBackOffStartsOverOnANewNetwork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start, wifi := time.Now(), knock.Networks{netip.MustParseAddr("192.0.2.1")}
		pace := newBackOff(func() knock.Networks {
			if since := time.Since(start); since > time.Second && since < 6*time.Second {
				return nil
			}
			return wifi
		})
		var tries []int64
		for range 8 {
			pace.wait(t.Context())
			tries = append(tries, time.Since(start).Milliseconds())
		}
		if want := []int64{250, 750, 1750, 3750, 5750, 6150, 6400, 6900}; !slices.Equal(tries, want) {
			t.Errorf("tries at %v ms, want %v", tries, want)
		}
	})
}
