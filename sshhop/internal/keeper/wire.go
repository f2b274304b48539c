// Package keeper shares a pool of connections between launches. A keeper is a
// background dl that serves one destination on a unix socket, and leaves when
// it has no connection left.
//
// It hands out waiting sessions, moves their bytes, and runs forwards and pool.Lend. It never
// sees a launch's script as anything but bytes, so none can get another's
// environment.
package keeper

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/route"
	"aid/sshhop/internal/transport"
)

// A conversation opens with one byte. For opOpen it carries the descriptors of
// three pipes: stdin, stdout and stderr. Messages follow. Their format is
// private to one Build: that is part of each socket's name, and a keeper serves
// only a dl of its own. Only opRetire and its one-byte reply have to stay as they are.
const (
	opOpen    = 'o'
	opForward = 'f'
	opLend    = 'l'
	opRetire  = 'r'

	opRoundTrips = 't'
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
	msgForward // forwardRequest
	msgLearn   // a piece of shell code, for pool.Learn
	msgCheck   // asks whether a forward is current
	msgStarted // for pool.Session.Started
	msgLend    // a script, for pool.Lend
	msgRecall  // a pool.LinkID, for pool.RoundTrips
	msgMeasure // the same, and asks for a new sample
)

// From the keeper.
const (
	msgOpened kind = iota + 'A' // pool.Info, or nothing for a forward
	msgBeat
	msgSlowLogin
	msgNeedRecipe
	msgQuestion // transport.Question, in JSON
	msgStep     // the text
	msgExit     // the status, in one byte
	msgFailure  // transport.Error, in JSON
	msgLost
	msgCurrent    // an answer to msgCheck
	msgRetired    // the other answer
	msgUnreached  // why a forward's connection did not reach its target
	msgRoundTrips // durations, in binary
)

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
	mu   sync.Mutex // keeps each message in one piece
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

// receiveInTime is receive, but gives up on a keeper that is silent for frozenAfter.
func (p *peer) receiveInTime() (kind, []byte, error) {
	_ = p.conn.SetReadDeadline(time.Now().Add(frozenAfter))
	defer p.conn.SetReadDeadline(time.Time{}) //nolint:errcheck // a closed socket shows at the next read
	return p.receive()
}

// beat tells a launch that has to wait that its keeper is at work, not frozen.
func (p *peer) beat() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	first := time.AfterFunc(beatEvery, func() {
		for ctx.Err() == nil {
			p.send(msgBeat, nil)
			time.Sleep(beatEvery)
		}
	})
	return func() {
		first.Stop()
		cancel()
	}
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

// infoFields lists the fields of info by their types, in the order in which they are sent.
func infoFields(info *pool.Info) (texts []*string, flags []*bool, lists []*[]string) {
	l := &info.Login
	return []*string{(*string)(&info.Nonce), (*string)(&info.Link), &l.Shell, &l.Path, &l.Home, &l.ClaimDir, &l.Trouble, &l.Files.Stamp, &l.Names},
		[]*bool{&info.Reused, &l.TimedOut, &l.Hooks.Direnv, &l.Hooks.Mise},
		[]*[]string{&l.Set, &l.Unset, &l.Perishable, &l.Limits, &l.Files.Present, &l.Files.Absent, &info.Library}
}

// encodeInfo separates the fields with NUL, the one byte that no variable holds.
// A list begins with its length.
func encodeInfo(info pool.Info) []byte {
	var fields []string
	texts, flags, lists := infoFields(&info)
	for _, text := range texts {
		fields = append(fields, strings.ReplaceAll(*text, "\x00", ""))
	}
	for _, flag := range flags {
		fields = append(fields, strconv.FormatBool(*flag))
	}
	for _, list := range lists {
		fields = append(append(fields, strconv.Itoa(len(*list))), *list...)
	}
	return []byte(strings.Join(fields, "\x00"))
}

func decodeInfo(body []byte) (info pool.Info) {
	fields := strings.Split(string(body), "\x00")
	take := func(count int) (taken []string) {
		taken, fields = fields[:count:count], fields[count:]
		return taken
	}
	texts, flags, lists := infoFields(&info)
	for _, text := range texts {
		*text = take(1)[0]
	}
	for _, flag := range flags {
		*flag = take(1)[0] == "true"
	}
	for _, list := range lists {
		if count, _ := strconv.Atoi(take(1)[0]); count > 0 {
			*list = take(count)
		}
	}
	return info
}

// encodeForward does the same, since JSON would alter a path that is not UTF-8.
func encodeForward(req forwardRequest) []byte {
	fields := []string{string(req.Link), strconv.FormatBool(req.Forward.Remote), strconv.Itoa(req.Forward.MaxConnections)}
	for _, e := range []transport.Endpoint{req.Forward.Listen, req.Forward.Target} {
		fields = append(fields, e.Host, strconv.Itoa(e.Port), e.Path)
	}
	return []byte(strings.Join(fields, "\x00"))
}

func decodeForward(body []byte) forwardRequest {
	endpoint := func(f []string) transport.Endpoint {
		port, _ := strconv.Atoi(f[1])
		return transport.Endpoint{Host: f[0], Port: port, Path: f[2]}
	}
	f := strings.Split(string(body), "\x00")
	limit, _ := strconv.Atoi(f[2])
	return forwardRequest{pool.LinkID(f[0]), transport.Forward{Remote: f[1] == "true", MaxConnections: limit, Listen: endpoint(f[3:]), Target: endpoint(f[6:])}}
}
