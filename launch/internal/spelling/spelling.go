// Package spelling parses the ways in which a workspace can be written. It looks
// only at the text: the caller finds out what a name refers to.
package spelling

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"aid/launch/internal/fault"
)

// Spelling is one of Local, Folder, Host, Repo, Container and Name.
type Spelling interface{ spelling() }

// Local is this machine.
type Local struct{}

// Folder is a path on this machine, as typed.
type Folder string

// The engines that build containers, as spellings and the config name them.
const (
	Devpod = "devpod"
	Devsy  = "devsy"
)

// Container is the id of an engine's workspace.
type Container struct{ Engine, ID string }

// Name is a bare word: a container's id, an alias, a saved machine or a host name.
type Name string

// Host is an SSH host, and perhaps a directory there.
type Host struct {
	User, Name string
	Port       int
	Dir        string
}

func (Local) spelling()     {}
func (Folder) spelling()    {}
func (Container) spelling() {}
func (Name) spelling()      {}
func (Host) spelling()      {}
func (Repo) spelling()      {}

const forms = "a workspace is local, a name, ./folder, [user@]host[:dir], owner/repo[@branch], a git URL, devpod:ID or devsy:ID"

// Parse returns the first spelling that fits ws.
func Parse(ws string) (Spelling, error) {
	switch {
	case ws == "":
		return nil, fault.New(fault.Usage, "the workspace is empty").
			WithHint("is a shell variable unset? dl ls lists the workspaces")
	case strings.ContainsFunc(ws, unicode.IsControl):
		return nil, fault.New(fault.Usage, "workspace %q holds a control character", ws).WithHint(forms)
	case ws == "local":
		return Local{}, nil
	case isPath(ws):
		return Folder(ws), nil
	}
	// devsy: with anything but an id is a directory on a host named devsy.
	switch engine, id, hasColon := strings.Cut(ws, ":"); {
	case (engine == Devpod || engine == Devsy) && IsDevpodID(id):
		return Container{engine, id}, nil
	case engine == Devpod && hasColon:
		return nil, fault.New(fault.Usage, "%q is not a devpod id", id).
			WithHint("an id is up to 48 lower-case letters, digits and dashes")
	}
	if scheme, rest, ok := strings.Cut(ws, "://"); ok && !strings.ContainsAny(scheme, ":/@") {
		return parseURL(strings.ToLower(scheme), rest)
	}
	authority, dir, hasColon := cutAuthority(ws)
	switch {
	case strings.Contains(authority, "/"):
		return parseShortRepo(ws)
	case hasColon && isGit(authority, dir):
		return parseSCPRepo(authority, dir)
	case hasColon || strings.Contains(ws, "@"):
		host, err := parseAccount(authority)
		host.Dir = dir
		return host, err
	}
	return Name(ws), nil
}

// ParseTarget reads a destination as ssh itself does: [user@]host or an ssh URL.
func ParseTarget(target string) (Host, error) {
	if rest, ok := strings.CutPrefix(target, "ssh://"); ok {
		return parseHostPort(strings.TrimSuffix(rest, "/"))
	}
	return parseAccount(target)
}

// IsDevpodID reports whether devpod and Devsy would take id.
func IsDevpodID(id string) bool {
	return id != "" && len(id) <= 48 && id[0] != '-' && strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
}

// String writes h in a form that Parse can only read as an SSH host.
func (h Host) String() string {
	s := h.Name
	if strings.Contains(s, ":") {
		s = "[" + s + "]"
	}
	if h.User != "" {
		s = h.User + "@" + s
	}
	if h.Port != 0 {
		s += ":" + strconv.Itoa(h.Port)
	}
	switch {
	case h.Dir == "":
	case h.Dir[0] == '/':
		s += h.Dir
	case h.Dir == "~" || strings.HasPrefix(h.Dir, "~/"):
		s += "/" + h.Dir
	default:
		s += "/~/" + h.Dir
	}
	return "ssh://" + s
}

func isPath(ws string) bool {
	first, _, _ := strings.Cut(ws, "/")
	return slices.Contains([]string{"", ".", "..", "~"}, first)
}

func parseURL(scheme, rest string) (Spelling, error) {
	authority, path, hasPath := strings.Cut(rest, "/")
	if scheme != "ssh" || (hasPath && isGit(authority, path)) {
		return parseURLRepo(scheme, authority, path)
	}
	host, err := parseHostPort(authority)
	host.Dir = path
	if hasPath && path != "~" && !strings.HasPrefix(path, "~/") {
		host.Dir = "/" + path
	}
	return host, err
}

// cutAuthority cuts s at its first colon outside an IPv6 address's brackets.
func cutAuthority(s string) (before, after string, found bool) {
	from := 0
	if open := strings.IndexAny(s, "[:"); open >= 0 && s[open] == '[' {
		from = max(strings.Index(s, "]"), 0)
	}
	before, after, found = strings.Cut(s[from:], ":")
	return s[:from] + before, after, found
}

func parseHostPort(s string) (Host, error) {
	if at := strings.LastIndex(s, "@"); at >= 0 && strings.Contains(s[:at], ":") {
		return Host{}, fault.New(fault.Usage, "an ssh URL cannot hold a password").
			WithHint("leave it out; it is asked for if it is needed")
	}
	account, port, hasPort := cutAuthority(s)
	host, err := parseAccount(account)
	if err != nil || !hasPort {
		return host, err
	}
	n, err := strconv.ParseUint(port, 10, 16)
	if err != nil || n == 0 {
		return Host{}, fault.New(fault.Usage, "the port of host %q is not valid", host.Name).
			WithHint("write ssh://[user@]host[:port][/dir], with a port from 1 to 65535")
	}
	host.Port = int(n)
	return host, nil
}

func parseAccount(s string) (Host, error) {
	host := Host{Name: s}
	if at := strings.LastIndex(s, "@"); at >= 0 {
		host = Host{User: s[:at], Name: s[at+1:]}
		// A Windows account is DOMAIN\name.
		if err := checkWord("user", host.User, `\@`); err != nil {
			return Host{}, err
		}
	}
	address := host.Name
	if strings.HasPrefix(address, "[") && strings.HasSuffix(address, "]") {
		address = address[1 : len(address)-1]
	}
	if ip, err := netip.ParseAddr(address); err == nil && ip.Is6() {
		host.Name = address
		return host, checkWord("host", address, ":%")
	}
	return host, checkWord("host", host.Name, "")
}

// checkWord keeps a host or user from ever being read as an option or as shell
// code, which a ProxyCommand's %h and %r would otherwise allow.
func checkWord(what, word, allowed string) error {
	if word == "" {
		return fault.New(fault.Usage, "the %s is empty", what).WithHint(forms)
	}
	if word[0] == '-' {
		return fault.New(fault.Usage, "%s %q starts with a dash", what, word).WithHint(forms)
	}
	for _, r := range word {
		unsafe := r == utf8.RuneError || unicode.IsSpace(r) || !unicode.IsPrint(r) || strings.ContainsRune("'\"`$\\;&|<>(){}[]*?!#~,%@:/", r)
		if unsafe && !strings.ContainsRune(allowed, r) {
			return fault.New(fault.Usage, "%s %q may not hold %q", what, word, r).WithHint(forms)
		}
	}
	return nil
}
