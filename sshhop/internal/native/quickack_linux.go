package native

import (
	"net"

	"golang.org/x/sys/unix"
)

// quickAck sends any acknowledgement that the kernel is holding back.
func quickAck(socket *net.TCPConn) {
	if raw, err := socket.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) })
	}
}
