package sshconfig

import (
	"cmp"
	"crypto/sha1" //nolint:gosec // ssh defines %C by it
	"encoding/hex"
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"

	"aid/sshhop/environ"
	"aid/sshhop/internal/transport"
)

// expander expands the values of one host, and keeps the first error.
type expander struct {
	*Resolver
	host *Host
	err  error
}

// account is the local user. Like ssh, it believes passwd before HOME.
func account(env []string) (name, home string) {
	if u, err := user.Current(); err == nil {
		return u.Username, u.HomeDir
	}
	return environ.Get(env, "USER"), environ.Get(env, "HOME")
}

// tilde expands a leading ~ or ~user.
func tilde(path, home string) string {
	if !strings.HasPrefix(path, "~") {
		return path
	}
	name, rest, _ := strings.Cut(path[1:], "/")
	if name != "" {
		u, err := user.Lookup(name)
		if err != nil {
			return path
		}
		home = u.HomeDir
	}
	return filepath.Join(home, rest)
}

// abs makes a path absolute, and leaves "" alone.
func (x *expander) abs(path string) string {
	if strings.HasPrefix(path, "~") {
		_, home := account(x.Environ)
		path = tilde(path, home)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(x.Dir, path)
}

func (x *expander) path(value string) string { return x.abs(x.tokens(value, true)) }

// tokens expands %x, and ${NAME} too if variables is set.
func (x *expander) tokens(value string, variables bool) string {
	var out strings.Builder
	for rest := value; rest != ""; {
		switch {
		case rest[0] == '%' && len(rest) > 1:
			text, ok := x.token(rest[1])
			if !ok {
				x.fail(fmt.Sprintf("unknown token %s in %q", rest[:2], value), "write %% for a percent sign")
			}
			out.WriteString(text)
			rest = rest[2:]
		case variables && strings.HasPrefix(rest, "${"):
			var name string
			name, rest, _ = strings.Cut(rest[2:], "}")
			text := environ.Get(x.Environ, name)
			if text == "" {
				x.fail(fmt.Sprintf("%q names the unset variable %s", value, name), "set it, or take it out of the config")
			}
			out.WriteString(text)
		default:
			out.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return out.String()
}

func (x *expander) fail(msg, hint string) {
	if x.err == nil {
		x.err = transport.Fail(transport.StageConfig, "ssh config: %s", msg).WithHint(hint)
	}
}

func (x *expander) token(c byte) (string, bool) {
	h := x.host
	switch c {
	case '%':
		return "%", true
	case 'h':
		return h.HostName, true
	case 'n':
		return h.Alias, true
	case 'k':
		return cmp.Or(h.HostKeyAlias, h.Alias), true
	case 'p':
		return strconv.Itoa(h.Port), true
	case 'r':
		return h.User, true
	case 'j':
		return h.ProxyJump, true
	case 'i':
		return strconv.Itoa(os.Getuid()), true
	case 'u':
		name, _ := account(x.Environ)
		return name, true
	case 'd':
		_, home := account(x.Environ)
		return home, true
	case 'l', 'L':
		name, err := os.Hostname()
		if c == 'L' {
			name, _, _ = strings.Cut(name, ".")
		}
		return name, err == nil
	case 'C':
		sum := sha1.Sum([]byte(x.tokens("%l%h%p%r", false))) //nolint:gosec // a file name, not a signature
		return hex.EncodeToString(sum[:]), true
	}
	return "", false
}
