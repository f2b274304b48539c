package forward

import (
	"io"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// closedPeer is a socket on macOS whose peer has written and closed. Its bytes are read only after CloseWrite.
type closedPeer struct {
	io.Writer
	unread io.Reader
	shut   chan struct{}
	closed atomic.Bool
}

func (p *closedPeer) Read(b []byte) (int, error) {
	if <-p.shut; p.closed.Load() {
		return 0, io.ErrClosedPipe
	}
	return p.unread.Read(b[:1])
}

func (p *closedPeer) CloseWrite() error {
	close(p.shut)
	return syscall.ENOTCONN
}

func (p *closedPeer) Close() error {
	p.closed.Store(true)
	return nil
}

func TestAnswerOfAClosedPeerArrives(t *testing.T) {
	answer := strings.Repeat("x", 1<<18)
	var got strings.Builder
	server := &closedPeer{Writer: io.Discard, unread: strings.NewReader(answer), shut: make(chan struct{})}
	splice(server, struct {
		io.ReadCloser
		io.Writer
	}{io.NopCloser(strings.NewReader("request")), &got})
	if got.Len() != len(answer) {
		t.Errorf("got %d bytes of %d", got.Len(), len(answer))
	}
}
