package openssh

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"sync"

	"aid/sshhop/internal/transport"
)

// Messages of OpenSSH's PROTOCOL.mux, whose version has been 4 since 2010.
const (
	muxHello      = 0x00000001
	muxAliveCheck = 0x10000004
	muxAlive      = 0x80000005
	muxVersion    = 4
)

// control is a connection to the master that only ever asks whether it lives.
// Unlike "ssh -O check" that costs no process, and it ends when the master does.
type control struct {
	socket net.Conn
	pid    int

	asking sync.Mutex // allows one check at a time
	pids   chan int
	done   chan struct{}
}

func dialControl(ctx context.Context, path string) (*control, error) {
	socket, err := new(net.Dialer).DialContext(ctx, "unix", path)
	if err != nil {
		return nil, err
	}
	c := &control{socket: socket, pids: make(chan int, 1), done: make(chan struct{})}
	go c.read()
	defer context.AfterFunc(ctx, c.close)()
	c.send(muxHello, muxVersion)
	c.pid, err = c.check()
	return c, err
}

// send writes a message of two words. If that fails, so does read.
func (c *control) send(kind, arg uint32) {
	_ = binary.Write(c.socket, binary.BigEndian, []uint32{8, kind, arg})
}

func (c *control) read() {
	defer close(c.done)
	defer c.close()
	for {
		message, err := c.receive()
		if err != nil {
			return
		}
		if len(message) >= 12 && binary.BigEndian.Uint32(message) == muxAlive {
			c.pids <- int(binary.BigEndian.Uint32(message[8:]))
		}
	}
}

func (c *control) receive() ([]byte, error) {
	var size uint32
	if err := binary.Read(c.socket, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size > 1<<16 {
		return nil, errors.New("not a ControlMaster")
	}
	message := make([]byte, size)
	_, err := io.ReadFull(c.socket, message)
	return message, err
}

// check returns the master's process id, or transport.ErrLost.
func (c *control) check() (int, error) {
	c.asking.Lock()
	defer c.asking.Unlock()
	c.send(muxAliveCheck, 0)
	select {
	case pid := <-c.pids:
		return pid, nil
	case <-c.done:
		return 0, transport.ErrLost
	}
}

func (c *control) close() { _ = c.socket.Close() }
