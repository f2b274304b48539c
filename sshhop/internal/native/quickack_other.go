//go:build !linux

package native

import "net"

func quickAck(*net.TCPConn) {}
