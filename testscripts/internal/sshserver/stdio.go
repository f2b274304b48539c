package sshserver

import (
	"io"
	"net"
)

// ServeStreams serves one connection on a pair of streams, such as stdin and stdout.
func (s *Server) ServeStreams(in io.Reader, out io.Writer) {
	near, far := net.Pipe()
	go func() {
		_, _ = io.Copy(far, in) // any end of the input ends the connection
		far.Close()
	}()
	go func() {
		_, _ = io.Copy(out, far)
		far.Close()
	}()
	s.ServeConn(near)
}
