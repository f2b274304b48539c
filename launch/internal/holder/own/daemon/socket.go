package daemon

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"aid/agents"
	"aid/launch/internal/activity"
	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/transcript"
	"aid/launch/internal/typing"
)

// socketFile is used by a relative path, since that of a session's folder may be too long for a socket.
const socketFile = "socket"

// A conversation is a request and an answer, each in JSON. Both ends are the same
// build. After the answer to opAttach, the client sends resizedByte for each new
// size of its terminal, and either end detaches by closing the connection.
type (
	request struct {
		Op          op
		Agent       *wire.Agent       `json:",omitempty"`
		Script      []byte            `json:",omitempty"`
		AwaitAttach bool              `json:",omitempty"`
		Offset      int64             `json:",omitempty"`
		Token       string            `json:",omitempty"`
		Lines       int               `json:",omitempty"`
		Input       typing.Input      `json:",omitzero"`
		For         []agents.Activity `json:",omitempty"`
		Notify      *notifyRequest    `json:",omitempty"`
	}
	answer struct {
		Error   string          `json:",omitempty"`
		Clients int             `json:",omitempty"`
		State   *activity.State `json:",omitempty"`
		Screen  []byte          `json:",omitempty"`
		Input   wire.Input      `json:",omitzero"`
		Receipt typing.Receipt  `json:",omitzero"`
		Turn    transcript.Turn `json:",omitzero"`
	}
	op string
)

const (
	opRun     op = "run"
	opClients op = "clients"
	opAttach  op = "attach" // comes with the terminal's descriptor
	opLeave   op = "leave"
	opLook    op = "look"
	opPeek    op = "peek"
	opSend    op = "send"
	opAnswer  op = "answer"
	opWait    op = "wait"
	opNotify  op = "notify"
	opConfirm op = "confirm" // has no answer: see notifier.serveConfirmer
	opFollow  op = "follow"  // is answered with a status, and another for each update

	resizedByte = 'w'
	// maxRequest has room for the largest launch, quoted and in base64.
	maxRequest = 8 << 20
)

// conn is one end of a conversation.
type conn struct{ *os.File }

// ask has one whole conversation, which may take as long as limit, or with 0 any time.
func ask(req request, limit time.Duration) (answer, error) {
	c, err := dial(socketFile)
	if err != nil {
		return answer{}, err
	}
	defer c.Close()
	if limit > 0 {
		_ = c.SetDeadline(time.Now().Add(limit))
	}
	return c.ask(req, nil)
}

// ask sends a request, with the descriptors in rights, and returns the answer.
func (c conn) ask(req request, rights []byte) (a answer, err error) {
	text, _ := json.Marshal(req) // its types cannot fail
	if err := c.writeFirst(text[0], rights); err != nil {
		return a, err
	}
	if _, err := c.Write(text[1:]); err != nil {
		return a, err
	}
	if err := json.NewDecoder(c).Decode(&a); err != nil {
		return a, fmt.Errorf("the holder does not answer: %w", err)
	}
	if a.Error != "" {
		return a, errors.New(a.Error)
	}
	return a, nil
}

// receive reads a request, and the terminal that came with it, if any.
func (c conn) receive() (req request, tty *os.File, err error) {
	first, tty, err := c.readFirst()
	if err != nil {
		return req, nil, err
	}
	return req, tty, json.NewDecoder(io.MultiReader(bytes.NewReader(first), io.LimitReader(c, maxRequest))).Decode(&req)
}

// reply needs no check: a client that has gone has no use for it.
func (c conn) reply(a answer, err error) {
	if err != nil {
		a.Error = err.Error()
	}
	_ = json.NewEncoder(c).Encode(a)
}
