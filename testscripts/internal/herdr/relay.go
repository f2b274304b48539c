package herdr

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"strings"
)

// Manner is how a relay treats requests.
type Manner string

// The manners.
const (
	// Passes hands each request on to herdr.
	Passes Manner = "passes"
	// Refuses answers each with an error, and Silent answers none.
	Refuses Manner = "refuses"
	Silent  Manner = "silent"
)

// Relay serves a socket that stands before herdr's, until it is closed. It writes
// each request to log as a line.
func (p *Pane) Relay(socket string, manner Manner, log io.Writer) (io.Closer, error) {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return nil, err
	}
	go serveEach(listener, func(conn net.Conn) {
		defer conn.Close()
		line, _ := bufio.NewReader(conn).ReadString('\n')
		if !strings.HasSuffix(line, "\n") {
			return
		}
		fmt.Fprint(log, line)
		switch manner {
		case Refuses:
			fmt.Fprintln(conn, `{"id":"","error":{"code":"invalid_request","message":"no"}}`)
		case Silent:
			_, _ = io.Copy(io.Discard, conn) // until the caller gives up
		case Passes:
			p.pass(line, conn)
		}
	})
	return listener, nil
}

func (p *Pane) pass(line string, caller io.Writer) {
	conn, err := net.Dial("unix", p.Socket)
	if err != nil {
		return // the test is over
	}
	defer conn.Close()
	fmt.Fprint(conn, line)
	answer, _ := bufio.NewReader(conn).ReadString('\n')
	fmt.Fprint(caller, answer)
}
