package keeper

import (
	"context"
	"encoding/binary"
	"time"

	"aid/sshhop/internal/pool"
)

// RoundTrips is pool.RoundTrips, done by the keeper that is running.
func (c *Client) RoundTrips(ctx context.Context, link pool.LinkID, measure bool) []time.Duration {
	conn, err := dial(c.Socket)
	if err != nil {
		return nil
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request, p := msgRecall, newPeer(conn)
	if measure {
		request = msgMeasure
	}
	_, _ = conn.Write([]byte{opRoundTrips})
	p.send(request, []byte(link))
	_, body, err := p.receive()
	if err != nil {
		return nil
	}
	samples := make([]time.Duration, len(body)/binary.Size(time.Duration(0)))
	_, _ = binary.Decode(body, binary.BigEndian, samples) // both ends are one build
	return samples
}

func (s *server) serveRoundTrips(ctx context.Context, client *peer) {
	request, link, err := client.receive()
	if p, _ := s.current(); err == nil && p != nil {
		body, _ := binary.Append(nil, binary.BigEndian, p.RoundTrips(ctx, pool.LinkID(link), request == msgMeasure))
		client.send(msgRoundTrips, body)
	}
}
