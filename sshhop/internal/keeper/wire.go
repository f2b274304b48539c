// Package keeper shares a pool of connections between launches. A keeper is a
// background dl that serves one destination on a unix socket, and leaves when
// it has no connection left.
//
// It hands out waiting shells and moves their bytes. It never sees a launch as
// anything but bytes, which is why none can get another's environment.
package keeper

import (
	"encoding/json"
	"errors"
	"net"
	"sync"
	"time"

	"aid/sshhop/internal/pool"
	"aid/sshhop/internal/route"
	"aid/sshhop/internal/transport"
)

// A conversation opens with one byte. For opOpen it carries the descriptors of
// three pipes: stdin, stdout and stderr. JSON messages follow. The format is
// private to one build, which is part of each socket's name; only opRetire and
// its one-byte reply have to stay as they are.
const (
	opOpen   = 'o'
	opRetire = 'r'
)

// toKeeper has one field set.
type toKeeper struct {
	Open    *openRequest    `json:",omitempty"`
	Recipe  *Recipe         `json:",omitempty"`
	Answer  *answer         `json:",omitempty"`
	Resize  *transport.Size `json:",omitempty"`
	Abandon *string         `json:",omitempty"`
}

// A keeper that has been silent for frozenAfter, before the shell is open, is replaced.
const beatEvery, frozenAfter = 500 * time.Millisecond, 5 * time.Second

// fromKeeper has one field set, or none as a sign of life.
type fromKeeper struct {
	NeedRecipe bool                `json:",omitempty"`
	Question   *transport.Question `json:",omitempty"`
	Step       string              `json:",omitempty"`
	Opened     *openReply          `json:",omitempty"`
	Exit       *int                `json:",omitempty"`
	Failure    *transport.Error    `json:",omitempty"`
	Lost       bool                `json:",omitempty"`
}

type openRequest struct {
	pool.Request
	Options pool.Options
}

// openReply is pool.Info. JSON would mend the invalid UTF-8 in a string.
type openReply struct {
	pool.Info
	Set [][]byte
}

type answer struct {
	Text   []byte
	Failed bool
}

// Recipe is what a keeper needs to dial for a launch. It is asked for at each
// dial, and not kept.
type Recipe struct {
	Route   *route.Route
	Environ []string
	RunDir  string
	CanAsk  bool
}

// peer is one end of a conversation.
type peer struct {
	conn *net.UnixConn
	in   *json.Decoder
	mu   sync.Mutex
}

func newPeer(conn *net.UnixConn) *peer {
	return &peer{conn: conn, in: json.NewDecoder(conn)}
}

// send needs no check: a peer that has gone shows at the next read.
func send[Message toKeeper | fromKeeper](p *peer, message Message) {
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = json.NewEncoder(p.conn).Encode(message)
}

func failureOf(err error) fromKeeper {
	if errors.Is(err, transport.ErrLost) {
		return fromKeeper{Lost: true}
	}
	failure, ok := errors.AsType[*transport.Error](err)
	if !ok {
		failure = transport.Fail(transport.StageNetwork, "try again, or with --no-share", "%v", err)
	}
	return fromKeeper{Failure: failure}
}
