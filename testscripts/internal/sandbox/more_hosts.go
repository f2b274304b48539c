package sandbox

import (
	"cmp"
	"fmt"
	"os"

	"aid/testscripts/internal/link"
	"aid/testscripts/internal/sshd"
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
		config = append(config, s.hostEntry(names[i], l)...)
	}
	return names, remove, os.WriteFile(s.SSHConfig, append(config, before...), 0o600)
}

// hostEntry is the ssh config for a server behind l that has the host key of box.
func (s *Sandbox) hostEntry(name string, l *link.Link) string {
	return fmt.Sprintf("Host %s\n  HostName 127.0.0.1\n  Port %d\n  HostKeyAlias [127.0.0.1]:%d\n", name, l.Port(), s.Link.Port())
}

// Place is a host with a server, a home and a link of its own.
type Place struct {
	Home string
	Link *link.Link
	// Close stops the server and the link.
	Close func()
}

// AddPlace starts another real server like that of box. Its name stays in the ssh config.
func (s *Sandbox) AddPlace(name string) (Place, error) {
	box, home := s.Box.sshd, s.Work+"/"+name
	server := &sshd.Server{
		Program: box.Program, Dir: s.Short + "/" + name, HostKey: box.HostKey, AuthorizedKeys: box.AuthorizedKeys,
		Home: home, Shell: box.Shell, Env: box.Env, Config: box.Config,
	}
	config, err := os.ReadFile(s.SSHConfig)
	if err = cmp.Or(err, os.MkdirAll(home, 0o700)); err != nil {
		return Place{}, err
	}
	if err := server.Start(); err != nil {
		return Place{}, err
	}
	l, err := link.Start(func() string { return fmt.Sprint("127.0.0.1:", server.Port()) })
	if err != nil {
		server.Stop()
		return Place{}, err
	}
	place := Place{Home: home, Link: l, Close: func() {
		l.Close()
		server.Stop()
	}}
	if err := os.WriteFile(s.SSHConfig, append([]byte(s.hostEntry(name, l)), config...), 0o600); err != nil {
		place.Close()
		return Place{}, err
	}
	return place, nil
}
