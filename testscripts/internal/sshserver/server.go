// Package sshserver is an SSH server that treats its clients as OpenSSH's does,
// so that tests of the hop need nothing but Go.
//
// Like a stock sshd it allows ten sessions a connection, refuses variables, lets
// a command without a pty outlive its client, and, as for root, ignores signals.
package sshserver

import (
	"bytes"
	"errors"
	"net"
	"sync"
	"sync/atomic"

	"golang.org/x/crypto/ssh"
)

const maxSessions = 10

// Server runs commands as the current user. Set its fields before serving.
type Server struct {
	HostKey ssh.Signer
	// Authorized is the key that may log in. If it is nil, there is no login.
	Authorized ssh.PublicKey
	// SecondFactors makes a login need a password and then a code, after the key.
	SecondFactors *Factors
	// Shell is the path of the login shell, and Dir is where it starts.
	Shell, Dir string
	// Wrapper, if set, is a command line that starts the shell, given its path and argv.
	Wrapper []string
	// Env is each session's environment, besides SHELL, TERM and SSH's own.
	Env []string
	// Devpod makes it behave as devpod's server does: EOF closes a pty, and a
	// death by signal is exit status 255.
	Devpod bool
	// Quirks makes it depart from sshd as other servers do.
	Quirks Quirks

	logins atomic.Int64
	group  sharedGroup
	inUse  sync.Map // its keys are of type *countedChannel
}

// Logins counts the connections that have logged in.
func (s *Server) Logins() int { return int(s.logins.Load()) }

// Serve serves connections until the listener is closed, and then ends them.
func (s *Server) Serve(listener net.Listener) {
	defer s.group.close()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close()
		go s.ServeConn(conn)
	}
}

// ServeConn serves one connection until it ends.
func (s *Server) ServeConn(raw net.Conn) {
	defer raw.Close()
	config := &ssh.ServerConfig{NoClientAuth: s.Authorized == nil, PublicKeyCallback: s.checkKey}
	config.AddHostKey(s.HostKey)
	conn, channels, requests, err := ssh.NewServerConn(raw, config)
	if err != nil {
		return
	}
	s.logins.Add(1)
	c := &connection{Server: s, conn: conn, listeners: map[string]net.Listener{}}
	var serving sync.WaitGroup
	serving.Go(func() { c.serveRequests(requests) })
	for channel := range channels {
		c.open(channel)
	}
	serving.Wait()
	c.closeListeners()
}

func (s *Server) checkKey(_ ssh.ConnMetadata, key ssh.PublicKey) (*ssh.Permissions, error) {
	if s.Authorized != nil && !bytes.Equal(key.Marshal(), s.Authorized.Marshal()) {
		return nil, errors.New("unknown key")
	}
	if s.SecondFactors != nil {
		return nil, &ssh.PartialSuccessError{Next: ssh.ServerAuthCallbacks{PasswordCallback: s.SecondFactors.checkPassword}}
	}
	return &ssh.Permissions{}, nil
}

// Factors holds the right answers to a server's questions.
type Factors struct{ Password, Code string }

func (f *Factors) checkPassword(_ ssh.ConnMetadata, password []byte) (*ssh.Permissions, error) {
	if string(password) != f.Password {
		return nil, errors.New("wrong password")
	}
	return nil, &ssh.PartialSuccessError{Next: ssh.ServerAuthCallbacks{KeyboardInteractiveCallback: f.checkCode}}
}

func (f *Factors) checkCode(_ ssh.ConnMetadata, ask ssh.KeyboardInteractiveChallenge) (*ssh.Permissions, error) {
	answers, err := ask("", "", []string{"Verification code: "}, []bool{false})
	if err != nil || answers[0] != f.Code {
		return nil, errors.New("wrong code")
	}
	return &ssh.Permissions{}, nil
}

type connection struct {
	*Server
	conn     ssh.Conn
	sessions atomic.Int64

	mu        sync.Mutex
	listeners map[string]net.Listener // by the address that the client knows
	agentDir  string
}

func (c *connection) open(channel ssh.NewChannel) {
	switch channel.ChannelType() {
	case "session":
		if c.sessions.Load() >= maxSessions {
			refuse(channel)
			return
		}
		c.sessions.Add(1)
		go func() {
			defer c.sessions.Add(-1)
			c.serveSession(channel)
		}()
	case "direct-tcpip", "direct-streamlocal@openssh.com":
		go dial(channel)
	default:
		refuse(channel)
	}
}

func refuse(channel ssh.NewChannel) {
	_ = channel.Reject(ssh.ConnectionFailed, "open failed") // the client may have gone
}
