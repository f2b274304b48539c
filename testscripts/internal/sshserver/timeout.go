package sshserver

import "golang.org/x/crypto/ssh"

// minScript is less than any script of dl's, and more than a spare session is sent.
const minScript = 512

// countedChannel enters its server's sessions in use once it has been sent a script.
type countedChannel struct {
	ssh.Channel
	server *Server
	read   int
}

func (c *countedChannel) Read(p []byte) (int, error) {
	n, err := c.Channel.Read(p)
	if c.read += n; n > 0 && c.read >= minScript {
		c.server.inUse.Store(c, true)
	}
	return n, err
}

// TimeOut closes the sessions that are in use, as sshd's ChannelTimeout would if they
// were quiet: with no exit status, and with no signal but the hang-up of a pty.
func (s *Server) TimeOut() {
	var inUse []*countedChannel // the client may open others at once, and those are to stay
	for channel := range s.inUse.Range {
		inUse = append(inUse, channel.(*countedChannel))
	}
	for _, channel := range inUse {
		channel.Close()
	}
}
