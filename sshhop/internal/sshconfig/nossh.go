package sshconfig

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kevinburke/ssh_config"
)

const installSSH = "install OpenSSH's client, which reads any config, or simplify that line"

// form is the shape of a directive's value.
type form int

const (
	unreadable form = iota
	ignored         // makes no difference to a launch
	oneWord
	yesNo
	number
	wholeLine
	fileList
	repeated // every line adds its words
	algorithms
)

func formOf(key string) form {
	switch key {
	case "hostname", "user", "hostkeyalias", "identityagent", "forwardagent", "proxyjump", "addressfamily",
		"stricthostkeychecking", "preferredauthentications", "escapechar":
		return oneWord
	case "identitiesonly", "batchmode", "hashknownhosts", "pubkeyauthentication", "passwordauthentication",
		"kbdinteractiveauthentication":
		return yesNo
	case "port", "connecttimeout", "connectionattempts", "serveraliveinterval", "serveralivecountmax",
		"numberofpasswordprompts", "requiredrsasize":
		return number
	case "proxycommand":
		return wholeLine
	case "userknownhostsfile", "globalknownhostsfile":
		return fileList
	case "identityfile", "certificatefile", "sendenv", "setenv":
		return repeated
	case "ciphers", "macs", "kexalgorithms", "hostkeyalgorithms", "pubkeyacceptedalgorithms":
		return algorithms
	case "loglevel", "compression", "tcpkeepalive", "requesttty", "remotecommand", "controlmaster", "controlpath",
		"controlpersist", "addkeystoagent", "usekeychain", "ignoreunknown", "updatehostkeys", "visualhostkey", "ipqos",
		"gssapiauthentication", "gssapidelegatecredentials", "forwardx11", "forwardx11trusted":
		return ignored
	}
	return unreadable
}

// withoutSSH stands in for "ssh -G". What it cannot be sure to read as ssh
// would is an error.
func (r *Resolver) withoutSSH(q Query) (string, error) {
	s := settings{}
	if q.User != "" {
		s["user"] = []string{q.User}
	}
	if q.Port != 0 {
		s["port"] = []string{strconv.Itoa(q.Port)}
	}
	if q.Jump != "" {
		s["proxyjump"] = []string{q.Jump}
	}
	first := &pass{settings: s, name: q.Host}
	if err := r.apply(first); err != nil {
		return "", err
	}
	s["hostname"] = []string{first.hostName()}
	if first.wantsFinal {
		if err := r.apply(&pass{settings: s, name: s.text("hostname"), final: true}); err != nil {
			return "", err
		}
	}
	if err := r.finish(s, q.Host); err != nil {
		return "", err
	}
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(s)) {
		for _, value := range s[key] {
			text.WriteString(key + " " + value + "\n")
		}
	}
	return text.String(), nil
}

// pass is one reading of the files. "Match final" asks for a second, under the host's real name.
type pass struct {
	settings
	name              string
	final, wantsFinal bool
}

func (p *pass) hostName() string {
	return strings.ToLower(strings.NewReplacer("%h", p.name, "%%", "%").Replace(cmp.Or(p.text("hostname"), "%h")))
}

func (r *Resolver) apply(p *pass) error {
	for _, root := range roots(r.File, r.Environ) {
		if err := root.walk(r.Environ, 0, p.visit); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) visit(l line, block *bool) error {
	words := l.words()
	criteria := strings.ToLower(strings.Join(words, " "))
	patterns := words != nil && !strings.Contains(criteria, "?") // the library misreads ?
	switch {
	case l.key == "host" && patterns:
		*block = hostMatches(words, p.name)
	case l.key == "match" && criteria == "all":
		*block = true
	case l.key == "match" && criteria == "final all":
		*block, p.wantsFinal = p.final, true
	case l.key == "match" && patterns && len(words) == 2 && strings.HasPrefix(criteria, "host "):
		*block = hostMatches(strings.Split(strings.ToLower(words[1]), ","), p.hostName())
	case l.key == "host", l.key == "match", *block && !p.set(l):
		return l.fail("this "+l.key+" line cannot be read without ssh", installSSH)
	}
	return nil
}

// set applies a line that is in force, and reports whether it was understood.
func (s settings) set(l line) bool {
	words, form := l.words(), formOf(l.key)
	switch {
	case form == ignored:
		return true
	case form == wholeLine && l.value != "":
		words = []string{l.value}
	case form == unreadable, len(words) == 0, !valid(l.key, form, words):
		return false
	}
	switch proxy := l.key == "proxycommand" || l.key == "proxyjump"; {
	case l.key == "setenv" && s[l.key] != nil: // only the first line counts
	case form == repeated:
		s[l.key] = append(s[l.key], slices.DeleteFunc(words, func(w string) bool { return slices.Contains(s[l.key], w) })...)
	case s[l.key] != nil, proxy && len(s["proxycommand"])+len(s["proxyjump"]) > 0:
	default:
		s[l.key] = []string{strings.Join(words, " ")}
	}
	return true
}

func valid(key string, form form, words []string) bool {
	among := func(choices ...string) bool { return slices.Contains(choices, strings.ToLower(words[0])) }
	switch {
	case form == fileList:
		return true
	case form == repeated:
		return !slices.ContainsFunc(words, func(w string) bool { return w == "" || w[0] == '-' })
	case len(words) > 1, words[0] == "":
		return false
	case form == yesNo:
		return among("yes", "no", "true", "false")
	case form == number:
		_, err := strconv.ParseUint(words[0], 10, 16)
		return err == nil
	case form == algorithms:
		return !strings.ContainsAny(words[0][:1], "+-^") && !strings.ContainsAny(words[0], "*?!")
	case key == "stricthostkeychecking":
		return among("yes", "no", "true", "false", "off", "ask", "accept-new")
	}
	return true
}

// finish adds the defaults, and expands what "ssh -G" would have.
func (r *Resolver) finish(s settings, alias string) error {
	name, _ := account(r.Environ)
	fallback := func(key string, values ...string) {
		if s[key] == nil {
			s[key] = values
		}
	}
	fallback("user", name)
	fallback("identityfile", "~/.ssh/id_rsa", "~/.ssh/id_ecdsa", "~/.ssh/id_ed25519") // the library's are outdated
	for _, key := range []string{
		"port", "stricthostkeychecking", "userknownhostsfile", "globalknownhostsfile", "pubkeyauthentication",
		"passwordauthentication", "kbdinteractiveauthentication", "numberofpasswordprompts", "serveralivecountmax", "escapechar",
	} {
		fallback(key, ssh_config.Default(key))
	}
	h := &Host{Alias: alias, HostName: s.text("hostname"), User: s.text("user"), Port: s.number("port"), HostKeyAlias: s.text("hostkeyalias")}
	x := &expander{Resolver: r, host: h}
	for _, key := range []string{"userknownhostsfile", "identityagent", "forwardagent"} {
		for i, value := range s[key] {
			s[key][i] = x.tokens(value, true)
		}
	}
	return x.err
}
