package ports

import (
	"errors"
	"net/netip"
	"runtime"
	"syscall"
)

var ipv4Loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// freeLoopbacks returns the port on each of this machine's addresses for localhost.
// It fails with ErrTaken if something has the port on any of them.
func freeLoopbacks(port uint16) ([]netip.AddrPort, error) {
	addrs := []netip.Addr{ipv4Loopback, netip.IPv6Loopback()}
	if runtime.GOOS == "darwin" {
		// macOS would let a forward take loopback away from a server that listens on all addresses.
		addrs = append(addrs, netip.IPv4Unspecified(), netip.IPv6Unspecified())
	}
	var free []netip.AddrPort
	for _, addr := range addrs {
		address := netip.AddrPortFrom(addr, port)
		switch _, err := tryBind(address); {
		case errors.Is(err, syscall.EADDRINUSE):
			return nil, ErrTaken
		case err != nil && addr.Is4(): // not every machine has IPv6
			return nil, err
		case err == nil && addr.IsLoopback():
			free = append(free, address)
		}
	}
	return free, nil
}

// tryBind binds a socket as a listener would, closes it, and returns the port that it had.
// The socket never listens, so it takes no connection and no firewall asks about it.
func tryBind(address netip.AddrPort) (port uint16, err error) {
	family, name := syscall.AF_INET6, syscall.Sockaddr(&syscall.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())})
	if address.Addr().Is4() {
		family, name = syscall.AF_INET, &syscall.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	syscall.ForkLock.RLock() // no child may inherit the socket
	defer syscall.ForkLock.RUnlock()
	fd, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
	if err != nil {
		return 0, err
	}
	defer syscall.Close(fd)
	if err := syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1); err != nil {
		return 0, err
	}
	if err := syscall.Bind(fd, name); err != nil {
		return 0, err
	}
	name, err = syscall.Getsockname(fd)
	if bound, ok := name.(*syscall.SockaddrInet4); ok {
		return uint16(bound.Port), nil
	}
	return address.Port(), err
}
