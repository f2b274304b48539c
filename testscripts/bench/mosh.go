package main

import (
	"bytes"
	"fmt"
	"net"
	"regexp"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"
)

var moshGreeting = regexp.MustCompile(`(?s)MOSH CONNECT (\d+) (\S+).*pid = (\d+)`)

// mosh starts a shell line on box under mosh-server, as the mosh script does, and returns the
// client's command. That has mosh's default prediction, and a relay with this round trip.
func (b *bench) mosh(roundTrip time.Duration, line string) []string {
	out, err := b.ssh("-n", "-tt", "box", "LANG=C.UTF-8 mosh-server new -i 127.0.0.1 -c 256 -- "+line).CombinedOutput()
	greeting := moshGreeting.FindStringSubmatch(string(out))
	if greeting == nil {
		check(fmt.Errorf("mosh-server did not start (%w): %s", err, out))
	}
	port, key, pid := must(strconv.Atoi(greeting[1])), greeting[2], must(strconv.Atoi(greeting[3]))
	b.afterRow(func() { _ = syscall.Kill(pid, syscall.SIGTERM) }) // it may have ended with its client
	return []string{"MOSH_KEY=" + key, "mosh-client", "127.0.0.1", strconv.Itoa(b.relayUDP(port, roundTrip))}
}

// relayUDP carries one client's datagrams to a port on loopback and back, each delayed by half
// the round trip. It returns its own port.
func (b *bench) relayUDP(port int, roundTrip time.Duration) int {
	loopback := net.IPv4(127, 0, 0, 1)
	front := must(net.ListenUDP("udp", &net.UDPAddr{IP: loopback}))
	b.afterRow(func() { front.Close() })
	back := must(net.ListenUDP("udp", &net.UDPAddr{IP: loopback}))
	b.afterRow(func() { back.Close() })
	var client, server atomic.Pointer[net.UDPAddr]
	server.Store(&net.UDPAddr{IP: loopback, Port: port})
	carry := func(from, to *net.UDPConn, sender, receiver *atomic.Pointer[net.UDPAddr]) {
		buf := make([]byte, 64<<10)
		for {
			n, address, err := from.ReadFromUDP(buf)
			if err != nil {
				return
			}
			sender.Store(address)
			datagram := bytes.Clone(buf[:n])
			time.AfterFunc(roundTrip/2, func() { _, _ = to.WriteToUDP(datagram, receiver.Load()) }) // the row may have ended
		}
	}
	go carry(front, back, &client, &server)
	go carry(back, front, &server, &client)
	return front.LocalAddr().(*net.UDPAddr).Port
}
