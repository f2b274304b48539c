package sshconfig

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"

	"aid/sshhop/environ"
	"aid/sshhop/internal/transport"
)

// settings is the output of "ssh -G": the values of each lower-case keyword.
type settings map[string][]string

func parseSettings(text string) settings {
	s := make(settings, 100)
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		s[key] = append(s[key], value)
	}
	return s
}

// text returns a keyword's value, with "none" as "".
func (s settings) text(key string) string {
	if values := s[key]; len(values) > 0 && values[0] != "none" {
		return values[0]
	}
	return ""
}

// on reports whether a keyword has any value but a way of saying no.
func (s settings) on(key string) bool {
	return !slices.Contains([]string{"", "no", "false", "off"}, strings.ToLower(s.text(key)))
}

func (s settings) number(key string) int {
	n, _ := strconv.Atoi(s.text(key)) // unset is zero
	return n
}

func (s settings) list(key string) []string {
	return strings.FieldsFunc(s.text(key), func(r rune) bool { return r == ',' })
}

// paths undoes ssh's joining of paths with spaces: after an absolute path, a
// word that does not start another is more of the same.
func (s settings) paths(key string) []string {
	var paths []string
	rooted := func(p string) bool { return p != "" && (p[0] == '/' || p[0] == '~') }
	for word := range strings.SplitSeq(s.text(key), " ") {
		if last := len(paths) - 1; last >= 0 && rooted(paths[last]) && !rooted(word) {
			paths[last] += " " + word
		} else if word != "" {
			paths = append(paths, word)
		}
	}
	return paths
}

// onlySSH lists the settings that, when on, take the system's ssh.
var onlySSH = []string{
	"ProxyUseFdpass", "PKCS11Provider", "KnownHostsCommand", "RevokedHostKeys", "VerifyHostKeyDNS",
	"HostbasedAuthentication", "GSSAPIKeyExchange", "CheckHostIP", "NoHostAuthenticationForLocalhost",
	"BindAddress", "BindInterface", "Tunnel", "RefuseConnection",
}

// host interprets the output of "ssh -G" for a caller.
func (r *Resolver) host(alias, text string) (*Host, error) {
	s := parseSettings(text)
	digest := sha256.Sum256([]byte(text))
	h := &Host{
		Alias:    alias,
		HostName: s["hostname"][0],
		User:     s["user"][0],
		Port:     s.number("port"),
		Digest:   hex.EncodeToString(digest[:]),

		AddressFamily:      s.text("addressfamily"),
		ConnectTimeout:     time.Duration(s.number("connecttimeout")) * time.Second,
		NoConnectTimeout:   s.text("connecttimeout") == "0",
		ConnectionAttempts: s.number("connectionattempts"),
		AliveInterval:      time.Duration(s.number("serveraliveinterval")) * time.Second,
		AliveCount:         s.number("serveralivecountmax"),

		Ciphers:               s.list("ciphers"),
		MACs:                  s.list("macs"),
		KexAlgorithms:         s.list("kexalgorithms"),
		HostKeyAlgorithms:     s.list("hostkeyalgorithms"),
		PubkeyAlgorithms:      append(s.list("pubkeyacceptedalgorithms"), s.list("pubkeyacceptedkeytypes")...),
		CASignatureAlgorithms: s.list("casignaturealgorithms"),
		RequiredRSASize:       s.number("requiredrsasize"),

		Strict:         s.strictness(),
		HostKeyAlias:   strings.ToLower(s.text("hostkeyalias")),
		HashKnownHosts: s.on("hashknownhosts"),

		Methods:         s.methods(),
		IdentitiesOnly:  s.on("identitiesonly"),
		AddKeysToAgent:  s.on("addkeystoagent"),
		BatchMode:       s.on("batchmode"),
		PasswordPrompts: s.number("numberofpasswordprompts"),

		ExitOnForwardFailure: s.on("exitonforwardfailure"),
		ForwardX11:           s.on("forwardx11") && environ.Get(r.Environ, "DISPLAY") != "",
		Forks:                s.on("forkafterauthentication"),
		SendEnv:              s["sendenv"],
		SetEnv:               s["setenv"],
		EscapeChar:           s.text("escapechar"),
	}

	// ssh has expanded the tokens in some values, and left them in the others.
	x := &expander{Resolver: r, host: h}
	h.ProxyCommand = x.tokens(s.text("proxycommand"), false)
	h.ProxyJump = x.tokens(s.text("proxyjump"), false)
	h.ControlPath = x.abs(s.text("controlpath"))
	h.RevokedHostKeys = x.abs(s.text("revokedhostkeys"))
	h.UserKnownHosts = each(s.paths("userknownhostsfile"), x.abs)
	h.GlobalKnownHosts = each(s.paths("globalknownhostsfile"), x.abs)
	h.IdentityFiles = each(s["identityfile"], x.path)
	h.CertificateFiles = each(s["certificatefile"], x.path)
	h.Agent, h.ForwardAgent = x.agents(s)
	h.Forwards = x.forwards(s)
	h.NeedsSSH = needsSSH(s, h)
	return h, x.err
}

func each(paths []string, expand func(string) string) []string {
	var out []string
	for _, path := range paths {
		if path != "none" {
			out = append(out, expand(path))
		}
	}
	return out
}

func needsSSH(s settings, h *Host) string {
	for _, key := range onlySSH {
		if s.on(strings.ToLower(key)) {
			return key
		}
	}
	switch {
	case s.on("permitlocalcommand") && s.on("localcommand"):
		return "LocalCommand"
	case h.ForwardX11:
		return "ForwardX11"
	case slices.ContainsFunc(h.Forwards, func(f transport.Forward) bool { return f.Target == transport.Endpoint{} }):
		return "a SOCKS forward"
	}
	return ""
}

func (s settings) strictness() Strictness {
	switch value := Strictness(strings.ToLower(s.text("stricthostkeychecking"))); {
	case value == "":
		return StrictAsk
	case value == StrictAsk, value == StrictAcceptNew:
		return value
	case s.on("stricthostkeychecking"):
		return StrictYes
	}
	return StrictNo
}

func (s settings) methods() []string {
	switches := map[string]string{
		"gssapi-with-mic":      "gssapiauthentication",
		"publickey":            "pubkeyauthentication",
		"keyboard-interactive": "kbdinteractiveauthentication",
		"password":             "passwordauthentication",
	}
	methods := s.list("preferredauthentications")
	if len(methods) == 0 {
		// ssh starts with Kerberos. Stock configs switch that on for every host,
		// so here it comes after the keys, which need no second connection.
		methods = []string{"publickey", "gssapi-with-mic", "keyboard-interactive", "password"}
	}
	return slices.DeleteFunc(methods, func(m string) bool { return !s.on(switches[m]) })
}

// agents returns the socket of the agent to log in with, and of the one to forward.
func (x *expander) agents(s settings) (login, forwarded string) {
	socket := func(value string) string {
		if name, ok := strings.CutPrefix(value, "$"); ok {
			value = environ.Get(x.Environ, name)
		}
		return x.abs(value)
	}
	if s["identityagent"] == nil || s.text("identityagent") == "SSH_AUTH_SOCK" {
		login = socket("$SSH_AUTH_SOCK")
	} else {
		login = socket(s.text("identityagent"))
	}
	switch value := s.text("forwardagent"); {
	case !s.on("forwardagent"):
		return login, ""
	case strings.EqualFold(value, "yes"), strings.EqualFold(value, "true"):
		return login, login
	default:
		return login, socket(value)
	}
}

func (x *expander) forwards(s settings) []transport.Forward {
	if s.on("clearallforwardings") {
		return nil
	}
	var forwards []transport.Forward
	add := func(remote bool, value string) {
		listen, target := splitForward(value)
		f := transport.Forward{Remote: remote, Listen: endpoint(listen), Target: endpoint(target)}
		if f.Listen.Path == "" && f.Listen.Host == "" {
			f.Listen.Host = "localhost"
			if !remote && s.on("gatewayports") {
				f.Listen.Host = "*"
			}
		}
		if remote {
			f.Target.Path = x.abs(f.Target.Path)
		} else {
			f.Listen.Path = x.abs(f.Listen.Path)
		}
		// ssh lists a local forward to a socket a second time, as a dynamic one.
		if !slices.ContainsFunc(forwards, func(g transport.Forward) bool { return g.Remote == remote && g.Listen == f.Listen }) {
			forwards = append(forwards, f)
		}
	}
	for _, value := range slices.Concat(s["localforward"], s["dynamicforward"]) {
		add(false, value)
	}
	for _, value := range s["remoteforward"] {
		add(true, value)
	}
	return forwards
}

// splitForward parts "LISTEN TARGET", where either may be a path with spaces.
func splitForward(value string) (listen, target string) {
	if i := max(strings.LastIndex(value, " /"), strings.LastIndex(value, " [")); i >= 0 {
		return value[:i], value[i+1:]
	}
	listen, target, _ = strings.Cut(value, " ")
	return listen, target
}

// endpoint reads "port", "[host]:port" or a path.
func endpoint(text string) transport.Endpoint {
	if strings.Contains(text, "/") {
		return transport.Endpoint{Path: text}
	}
	if text == "" || text == "[socks]:0" {
		return transport.Endpoint{}
	}
	var e transport.Endpoint
	i := strings.LastIndex(text, ":")
	if i >= 0 {
		if e.Host = strings.Trim(text[:i], "[]"); e.Host == "" {
			e.Host = "*"
		}
	}
	e.Port, _ = strconv.Atoi(text[i+1:]) // ssh has checked it
	return e
}
