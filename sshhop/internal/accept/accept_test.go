package accept

import (
	"io"
	"net"
	"syscall"
	"testing"
	"testing/synctest"
)

func TestOnlyAClosedListenerEndsTheLoop(t *testing.T) {
	for _, closed := range []error{&net.OpError{Op: "accept", Err: net.ErrClosed}, io.EOF} {
		synctest.Test(t, func(t *testing.T) {
			results, handled := []error{nil, syscall.EMFILE, syscall.ECONNABORTED, nil, closed}, 0
			Each(func() (_ net.Conn, err error) {
				err, results = results[0], results[1:]
				return nil, err
			}, func(net.Conn) { handled++ })
			if handled != 2 {
				t.Errorf("%d connections were handled, want those before and after the failures", handled)
			}
		})
	}
}
