package sshserver

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"golang.org/x/crypto/ssh"
)

// The payloads of RFC 4254 section 7, and of OpenSSH's PROTOCOL section 2.4.
type (
	tcpAddress struct {
		Host string
		Port uint32
		Rest []byte `ssh:"rest"`
	}
	unixAddress struct {
		Path string
		Rest []byte `ssh:"rest"`
	}
)

func (a tcpAddress) String() string { return net.JoinHostPort(a.Host, strconv.Itoa(int(a.Port))) }

// serveRequests refuses what it does not know, which also answers keepalives.
func (c *connection) serveRequests(requests <-chan *ssh.Request) {
	for request := range requests {
		var (
			tcp   tcpAddress
			unix  unixAddress
			reply []byte
			ok    bool
		)
		switch request.Type {
		case "tcpip-forward":
			if ssh.Unmarshal(request.Payload, &tcp) == nil {
				reply, ok = c.listenTCP(tcp)
			}
		case "cancel-tcpip-forward":
			ok = ssh.Unmarshal(request.Payload, &tcp) == nil && c.cancel(tcp.String())
		case "streamlocal-forward@openssh.com":
			ok = ssh.Unmarshal(request.Payload, &unix) == nil && c.listenUnix(unix.Path)
		case "cancel-streamlocal-forward@openssh.com":
			ok = ssh.Unmarshal(request.Payload, &unix) == nil && c.cancel(unix.Path)
		}
		_ = request.Reply(ok, reply) // the client may have gone
	}
}

// listenTCP binds loopback whatever was asked, as with GatewayPorts off.
func (c *connection) listenTCP(address tcpAddress) (reply []byte, ok bool) {
	listener, err := net.Listen("tcp", tcpAddress{Host: "127.0.0.1", Port: address.Port}.String())
	if err != nil {
		return nil, false
	}
	if address.Port == 0 {
		address.Port = uint32(listener.Addr().(*net.TCPAddr).Port)
		reply = ssh.Marshal(struct{ Port uint32 }{address.Port})
	}
	address.Rest = ssh.Marshal(tcpAddress{Host: "127.0.0.1", Port: 1}) // the origin
	c.mu.Lock()
	defer c.mu.Unlock()
	c.offer(address.String(), listener, "forwarded-tcpip", ssh.Marshal(address))
	return reply, true
}

func (c *connection) listenUnix(path string) bool {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return false
	}
	listener.SetUnlinkOnClose(false) // sshd leaves the file behind
	c.mu.Lock()
	defer c.mu.Unlock()
	c.offer(path, listener, "forwarded-streamlocal@openssh.com", ssh.Marshal(struct{ Path, Reserved string }{Path: path}))
	return os.Chmod(path, 0o600) == nil
}

// forwardAgent gives this session and all later ones the client's ssh-agent.
func (c *connection) forwardAgent() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.agentDir != "" {
		return true
	}
	dir, err := os.MkdirTemp("", "ssh-")
	if err != nil {
		return false
	}
	c.agentDir = dir
	listener, err := net.Listen("unix", filepath.Join(dir, "agent"))
	if err != nil {
		return false
	}
	c.offer(dir, listener, "auth-agent@openssh.com", nil)
	return true
}

// offer opens a channel to the client for each connection. The caller holds c.mu.
func (c *connection) offer(name string, listener net.Listener, kind string, payload []byte) {
	c.listeners[name] = listener
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				if channel, requests, err := c.conn.OpenChannel(kind, payload); err == nil {
					join(channel, requests, conn)
				}
			}()
		}
	}()
}

func (c *connection) cancel(name string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	listener, ok := c.listeners[name]
	return ok && listener.Close() == nil
}

func (c *connection) closeListeners() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, listener := range c.listeners {
		listener.Close()
	}
	os.RemoveAll(c.agentDir)
}

func dial(request ssh.NewChannel) {
	var (
		tcp              tcpAddress
		unix             unixAddress
		network, address string
	)
	if request.ChannelType() == "direct-tcpip" && ssh.Unmarshal(request.ExtraData(), &tcp) == nil {
		network, address = "tcp", tcp.String()
	} else if ssh.Unmarshal(request.ExtraData(), &unix) == nil {
		network, address = "unix", unix.Path
	}
	conn, err := net.Dial(network, address)
	if err != nil {
		refuse(request)
		return
	}
	defer conn.Close()
	if channel, requests, err := request.Accept(); err == nil {
		join(channel, requests, conn)
	}
}

// join copies both ways, and passes each EOF on.
func join(channel ssh.Channel, requests <-chan *ssh.Request, conn net.Conn) {
	defer channel.Close()
	var inbound sync.WaitGroup
	inbound.Go(func() { copyThenEOF(conn.(halfCloser), channel) })
	go func() {
		ssh.DiscardRequests(requests)
		inbound.Wait()
		conn.Close()
	}()
	copyThenEOF(channel, conn)
	inbound.Wait()
}

type halfCloser interface {
	io.Writer
	CloseWrite() error
}

// copyThenEOF has no error to report: either end may leave at any time.
func copyThenEOF(to halfCloser, from io.Reader) {
	_, _ = io.Copy(to, from)
	_ = to.CloseWrite()
}
