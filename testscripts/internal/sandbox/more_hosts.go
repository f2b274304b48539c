package sandbox

import (
	"fmt"
	"os"

	"aid/testscripts/internal/link"
)

// AddHosts gives box count more names, until remove is called. Each has a port of
// its own, so dl takes them for as many hosts.
func (s *Sandbox) AddHosts(count int) (names []string, remove func(), err error) {
	before, err := os.ReadFile(s.SSHConfig)
	if err != nil {
		return nil, nil, err
	}
	var links []*link.Link
	remove = func() {
		for _, l := range links {
			l.Close()
		}
		_ = os.WriteFile(s.SSHConfig, before, 0o600) // at worst the names stay, and lead nowhere
	}
	var config []byte
	for i := range count {
		l, err := link.Start(s.Box.Addr)
		if err != nil {
			remove()
			return nil, nil, err
		}
		links, names = append(links, l), append(names, fmt.Sprint("host", i+1))
		config = fmt.Appendf(config, "Host %s\n  HostName 127.0.0.1\n  Port %d\n  HostKeyAlias [127.0.0.1]:%d\n", names[i], l.Port(), s.Link.Port())
	}
	return names, remove, os.WriteFile(s.SSHConfig, append(config, before...), 0o600)
}
