package native

import (
	"encoding/binary"
	"io"
	"net"
	"slices"

	"golang.org/x/crypto/ssh"
)

// From the agent protocol, draft-miller-ssh-agent.
const (
	agentFailure                    = 5
	agentAddSmartcardKey            = 20
	agentAddSmartcardKeyConstrained = 26
	agentExtension                  = 27
	agentMaxMessage                 = 256 << 10
)

func serveAgent(socket string, requests <-chan ssh.NewChannel) {
	for request := range requests {
		go func() {
			agent, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
			if err != nil {
				_ = request.Reject(ssh.ConnectionFailed, "no agent")
				return
			}
			defer agent.Close()
			channel, requests, err := request.Accept()
			if err != nil {
				return
			}
			defer channel.Close()
			go ssh.DiscardRequests(requests)
			for err == nil {
				err = relayToAgent(agent, channel)
			}
		}()
	}
}

// relayToAgent passes on one request and its answer.
//
// ssh tells the agent that a connection is forwarded, with a proof that
// x/crypto/ssh does not give out. So the agent takes the host for a local
// client, and what only those may do is refused here: loading a library, and
// the extension by which a key restricted with "ssh-add -h" gets used.
func relayToAgent(agent, host io.ReadWriter) error {
	request, err := readAgentMessage(host)
	if err != nil {
		return err
	}
	answer := []byte{0, 0, 0, 1, agentFailure}
	if !slices.Contains([]byte{agentAddSmartcardKey, agentAddSmartcardKeyConstrained, agentExtension}, request[4]) {
		if _, err := agent.Write(request); err != nil {
			return err
		}
		if answer, err = readAgentMessage(agent); err != nil {
			return err
		}
	}
	_, err = host.Write(answer)
	return err
}

// readAgentMessage returns a message with its length in front.
func readAgentMessage(r io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	if size == 0 || size > agentMaxMessage {
		return nil, io.ErrUnexpectedEOF
	}
	message := make([]byte, 4+size)
	binary.BigEndian.PutUint32(message, size)
	_, err := io.ReadFull(r, message[4:])
	return message, err
}
