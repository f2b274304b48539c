// Package forward holds what both transports need for -L and -R: their
// spelling, the listening end on this machine, and the relay of connections.
package forward

import (
	"cmp"
	"net"
	"path/filepath"
	"strconv"
	"strings"

	"aid/sshhop/internal/transport"
)

// maxSocketPath fits sun_path on every supported system.
const maxSocketPath = 103

// Parse reads the argument of ssh's -L or -R. Local paths become absolute. For -L, a
// port alone stands for the same port on the far side's localhost.
func Parse(spec string, remote bool) (transport.Forward, error) {
	f, flag := transport.Forward{Remote: remote}, "-L"
	if remote {
		flag = "-R"
	}
	bad := func(why string) (transport.Forward, error) {
		hint := "write [ADDRESS:]PORT or a socket's path, then a colon, then HOST:PORT or a socket's path"
		return f, transport.Fail(transport.StageConfig, "bad forward %s %q: %s", flag, spec, why).WithHint(hint)
	}
	fields := split(spec)
	if !remote && spec != "" && strings.Trim(spec, "0123456789") == "" {
		fields = []string{spec, "localhost", spec}
	}
	cut := len(fields) - 2
	if isPath(fields[len(fields)-1]) {
		cut++
	}
	if cut < 1 || cut > 2 {
		return bad("it needs one place to listen and one target")
	}
	var why string
	if f.Listen, why = endpoint(fields[:cut]); why != "" {
		return bad(why)
	}
	if f.Target, why = endpoint(fields[cut:]); why != "" {
		return bad(why)
	}
	switch {
	case f.Target.Host == "*":
		return bad("the target has no host")
	case f.Listen.Path != "", f.Listen.Host != "":
	case remote:
		// Asked for localhost, sshd settles for ::1 alone when the port is taken.
		f.Listen.Host = "127.0.0.1"
	default:
		f.Listen.Host = "localhost"
	}
	local := &f.Listen
	if remote {
		local = &f.Target
	}
	if local.Path != "" {
		var err error
		if local.Path, err = filepath.Abs(local.Path); err != nil {
			return bad(err.Error())
		}
	}
	if max(len(f.Listen.Path), len(f.Target.Path)) > maxSocketPath {
		return bad("the path is too long for a socket")
	}
	return f, nil
}

// split cuts at colons, except those in brackets or after a backslash.
func split(spec string) []string {
	var fields []string
	var field []byte
	for i := 0; i < len(spec); i++ {
		switch end := strings.IndexByte(spec[i:], ']'); {
		case spec[i] == '[' && len(field) == 0 && end > 0:
			field = append(field, spec[i+1:i+end]...)
			i += end
		case spec[i] == '\\' && i+1 < len(spec):
			i++
			field = append(field, spec[i])
		case spec[i] == ':':
			fields, field = append(fields, string(field)), nil
		default:
			field = append(field, spec[i])
		}
	}
	return append(fields, string(field))
}

func isPath(field string) bool { return strings.Contains(field, "/") }

// endpoint reads a path, a port, or a host and a port.
func endpoint(fields []string) (e transport.Endpoint, why string) {
	last := fields[len(fields)-1]
	if len(fields) == 1 && isPath(last) {
		return transport.Endpoint{Path: last}, ""
	}
	port, err := strconv.ParseUint(last, 10, 16)
	if err != nil || port == 0 {
		return e, strconv.Quote(last) + " is not a port from 1 to 65535"
	}
	e.Port = int(port)
	if len(fields) == 2 {
		e.Host = cmp.Or(fields[0], "*")
	}
	if strings.ContainsAny(e.Host, "/[]\\ \t\n") {
		return e, strconv.Quote(e.Host) + " is not a host"
	}
	return e, ""
}

// Flag is ssh's flag for f.
func Flag(f transport.Forward) string {
	switch {
	case f.Remote:
		return "-R"
	case f.Target == transport.Endpoint{}:
		return "-D"
	}
	return "-L"
}

// Spec is the argument of Flag.
func Spec(f transport.Forward) string {
	spell := func(e transport.Endpoint) string {
		network, address := Address(e)
		if network == "unix" {
			return strings.NewReplacer(`\`, `\\`, ":", `\:`, "[", `\[`).Replace(address)
		}
		return address
	}
	if f.Target == (transport.Endpoint{}) {
		return spell(f.Listen)
	}
	return spell(f.Listen) + ":" + spell(f.Target)
}

// Address spells e for package net.
func Address(e transport.Endpoint) (network, address string) {
	switch {
	case e.Path != "":
		return "unix", e.Path
	case e.Host == "*":
		e.Host = ""
	}
	return "tcp", net.JoinHostPort(e.Host, strconv.Itoa(e.Port))
}
