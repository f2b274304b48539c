// Package keeper shares a pool of connections between launches. A keeper is a
// background dl that serves one destination on a unix socket, and leaves when
// it has no connection left.
//
// It hands out waiting shells and moves their bytes. It never sees a launch's
// script as anything but bytes, which is why none can get another's environment.
package keeper

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/route"
	"aid/sshhop/internal/shell"
	"aid/sshhop/internal/transport"
)

// A conversation opens with one byte. For opOpen it carries the descriptors of
// three pipes: stdin, stdout and stderr. Messages follow. Their format is
// private to one Build: that is part of each socket's name, and a keeper serves
// only a dl of its own. Only opRetire and its one-byte reply have to stay as they are.
const (
	opOpen   = 'o'
	opRetire = 'r'
)

// kind is the first byte of a message. A length and a body follow. The messages
// of a warm launch avoid JSON, whose first use takes a tenth of that launch.
type kind byte

// From a launch.
const (
	msgOpen   kind = iota + 1 // openRequest, in binary
	msgRecipe                 // Recipe, in JSON
	msgAnswer                 // the text
	msgNoAnswer
	msgResize // transport.Size, in binary
	msgGoodbye
)

// From the keeper.
const (
	msgOpened kind = iota + 'A' // pool.Info
	msgBeat
	msgNeedRecipe
	msgQuestion // transport.Question, in JSON
	msgStep     // the text
	msgExit     // the status, in one byte
	msgFailure  // transport.Error, in JSON
	msgLost
)

// A keeper that has been silent for frozenAfter, before the shell is open, is replaced.
const beatEvery, frozenAfter = 500 * time.Millisecond, 5 * time.Second

type openRequest struct {
	pool.Request
	Options pool.Options
}

// Recipe is what a keeper needs to dial for a launch. It is asked for at each
// dial. The last one is kept, but only to end the command of a killed launch.
type Recipe struct {
	Route   *route.Route
	Environ []string
	RunDir  string
	CanAsk  bool
}

// peer is one end of a conversation.
type peer struct {
	conn *net.UnixConn
	in   *bufio.Reader
	mu   sync.Mutex
}

func newPeer(conn *net.UnixConn) *peer {
	return &peer{conn: conn, in: bufio.NewReader(conn)}
}

// send needs no check: a peer that has gone shows at the next read.
func (p *peer) send(k kind, body []byte) {
	head := binary.BigEndian.AppendUint32([]byte{byte(k)}, uint32(len(body)))
	p.mu.Lock()
	defer p.mu.Unlock()
	_, _ = p.conn.Write(append(head, body...))
}

func (p *peer) receive() (kind, []byte, error) {
	var head [5]byte
	if _, err := io.ReadFull(p.in, head[:]); err != nil {
		return 0, nil, err
	}
	body := make([]byte, binary.BigEndian.Uint32(head[1:]))
	_, err := io.ReadFull(p.in, body)
	return kind(head[0]), body, err
}

func (p *peer) sendFailure(err error) {
	if errors.Is(err, transport.ErrLost) {
		p.send(msgLost, nil)
		return
	}
	failure, ok := errors.AsType[*transport.Error](err)
	if !ok {
		failure = transport.Fail(transport.StageNetwork, "%w", err).WithHint("try again, or with --no-share")
	}
	p.send(msgFailure, toJSON(*failure))
}

// Both ends are one build, so none of the following can fail.

type fixedBody interface{ openRequest | transport.Size }

func toBinary[T fixedBody](value T) []byte {
	body, _ := binary.Append(nil, binary.BigEndian, value)
	return body
}

func fromBinary[T fixedBody](body []byte) (value T) {
	_, _ = binary.Decode(body, binary.BigEndian, &value)
	return value
}

type jsonBody interface {
	Recipe | transport.Question | transport.Error
}

func toJSON[T jsonBody](value T) []byte {
	body, _ := json.Marshal(value)
	return body
}

func fromJSON[T jsonBody](body []byte) (value T) {
	_ = json.Unmarshal(body, &value)
	return value
}

// encodeInfo parts the fields with NUL, the one byte that no variable holds.
func encodeInfo(info pool.Info) []byte {
	l := info.Login
	return []byte(strings.Join(slices.Concat([]string{
		string(info.Nonce), strconv.FormatBool(info.Reused),
		l.Shell, l.Path, l.ClaimDir, l.Trouble, strconv.FormatBool(l.TimedOut), strings.Join(l.Unset, " "),
	}, l.Set), "\x00"))
}

func decodeInfo(body []byte) pool.Info {
	f := strings.Split(string(body), "\x00")
	return pool.Info{Nonce: shell.Nonce(f[0]), Reused: f[1] == "true", Login: shell.Login{
		Shell: f[2], Path: f[3], ClaimDir: f[4], Trouble: f[5], TimedOut: f[6] == "true", Unset: strings.Fields(f[7]), Set: f[8:],
	}}
}
