package ports

import (
	"bufio"
	_ "embed"
	"encoding/hex"
	"io"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"aid/sshhop/shlib"
)

var (
	//go:embed listeners.sh
	listenersScript string
	//go:embed watch.sh
	watchScript string
)

// Baseline returns a shell command that prints what the account listens on. Run just
// before the launch's command, with its output in the file ports.v1, it tells
// [Table.Watch] which listeners are not the launch's.
func Baseline() string { return "(\n" + shlib.Compact(listenersScript) + "\nlisteners\n)" }

// The watcher's output is not trusted, so it is read within these bounds.
const (
	maxLineLength = 256
	maxListeners  = 4096
)

// listener is a listening socket in the workspace.
type listener struct {
	Target
	// id tells it from an earlier socket on the same port.
	id string
}

// readReports calls report with each list of listeners that watch.sh prints, until the
// output ends. It passes over lines that make no sense, and fails at one that is too long.
func readReports(output io.Reader, report func([]listener)) error {
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxLineLength)
	var list []listener
	for lines.Scan() {
		if lines.Text() == "." {
			report(list)
			list = nil
		} else if l, ok := parseListener(lines.Text()); ok && len(list) < maxListeners {
			list = append(list, l)
		}
	}
	return lines.Err()
}

// parseListener reads a line of listeners.sh. ok is false unless the listener can be
// reached over the workspace's loopback.
func parseListener(line string) (l listener, ok bool) {
	fields := strings.Fields(line)
	if len(fields) != 3 {
		return listener{}, false
	}
	var address netip.AddrPort
	switch fields[0] {
	case "proc":
		address = parseProcAddress(fields[1])
	case "lsof":
		address, _ = netip.ParseAddrPort(strings.Replace(fields[1], "*", "0.0.0.0", 1)) // the zero value is refused below
	}
	target, ok := TargetAt(address)
	return listener{Target: target, id: fields[2]}, ok && target.Port != 0
}

// TargetAt returns the target for an address that means "this machine", and false for any other.
func TargetAt(address netip.AddrPort) (Target, bool) {
	addr := address.Addr().Unmap().WithZone("")
	if addr.IsUnspecified() {
		return Target{Port: address.Port()}, true
	}
	return Target{Addr: addr, Port: address.Port()}, addr.IsLoopback()
}

// parseProcAddress reads an address of /proc/net/tcp, or returns the zero value. The
// kernel prints each 32-bit word in the host's byte order, taken to be little-endian.
func parseProcAddress(field string) netip.AddrPort {
	hexAddr, hexPort, _ := strings.Cut(field, ":")
	raw, addrErr := hex.DecodeString(hexAddr)
	port, portErr := strconv.ParseUint(hexPort, 16, 16)
	if addrErr != nil || portErr != nil {
		return netip.AddrPort{}
	}
	for word := range slices.Chunk(raw, 4) {
		slices.Reverse(word)
	}
	addr, _ := netip.AddrFromSlice(raw)
	return netip.AddrPortFrom(addr, uint16(port))
}
