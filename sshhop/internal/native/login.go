package native

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"aid/sshhop/internal/sshconfig"
	"aid/sshhop/internal/transport"
	"aid/sshhop/terminal"
)

// login picks the ways of logging in to one host, one after another.
type login struct {
	*Dialer
	host    *sshconfig.Host
	wire    *wire
	suspect bool

	offered []string // the methods that the server takes; nil until it has said
	keys    []*identity
	listed  bool
	agent   net.Conn
	prompts map[string]int // attempts, by method

	last  string   // the latest attempt, in words
	tried []string // every attempt
	notes []string // why something could not be tried
	// unable is why the system's ssh might do better. It is urgent if the server wants just that.
	unable string
	urgent bool

	// banner is shown only before the server's questions, since a launch that goes well prints nothing.
	banner string
}

func (l *login) next(ctx context.Context, state *ssh.ClientAuthContext) (ssh.AuthMethod, error) {
	if l.wire.cut.Load() { // x/crypto reports this as a failed attempt
		return nil, l.interruption()
	}
	l.offered = append([]string{}, state.AllowedMethods...)
	for _, method := range l.host.Methods {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if !slices.Contains(l.offered, method) {
			continue
		}
		if l.Yield && l.unable != "" && (l.urgent || method != "publickey") {
			break
		}
		if auth := l.try(ctx, method); auth != nil {
			return auth, nil
		}
	}
	if l.Yield && l.unable != "" {
		return nil, &UnableError{Why: l.unable, Abandoned: true}
	}
	return nil, l.refusal()
}

// try returns the method's next attempt, or nil if it has none left.
func (l *login) try(ctx context.Context, method string) ssh.AuthMethod {
	switch {
	case method == "publickey":
		if !l.listed {
			l.keys, l.listed = l.identities(ctx), true
		}
		if len(l.keys) == 0 {
			return nil
		}
		key := l.keys[0]
		l.keys = l.keys[1:]
		return ssh.PublicKeysCallback(func() ([]ssh.Signer, error) { return l.offer(ctx, key), nil })
	case method == "gssapi-with-mic":
		l.unable = l.host.Alias + " offers Kerberos"
		return nil
	case l.suspect, l.prompts[method] >= l.host.PasswordPrompts:
		return nil
	case !l.User.Present():
		l.note("nobody can be asked for a password")
		return nil
	}
	l.prompts[method]++
	if l.banner != "" {
		l.User.Tell(ctx, l.banner)
		l.banner = ""
	}
	if method == "password" {
		return ssh.PasswordCallback(func() (string, error) {
			text := l.host.User + "@" + l.host.HostName + "'s password: "
			if l.prompts[method] > 1 {
				text = "Permission denied, please try again.\n" + text
			}
			password, err := l.ask(ctx, transport.Secret, text)
			if err == nil {
				l.attempt("a password")
			}
			return password, err
		})
	}
	l.attempt(method)
	return l.challenges(ctx, method)
}

func (l *login) challenges(ctx context.Context, method string) ssh.AuthMethod {
	// A server that refuses without a question would do so again.
	attempts := l.prompts[method]
	l.prompts[method] = l.host.PasswordPrompts
	return ssh.KeyboardInteractive(func(name, instruction string, questions []string, echo []bool) ([]string, error) {
		l.prompts[method] = attempts
		if text := strings.TrimSpace(name + "\n" + instruction); text != "" {
			l.User.Tell(ctx, terminal.Text(text))
		}
		answers := make([]string, len(questions))
		for i, question := range questions {
			kind := transport.Secret
			if echo[i] {
				kind = transport.Visible
			}
			var err error
			// The prefix keeps a server from passing its question off as a local one.
			if answers[i], err = l.ask(ctx, kind, fmt.Sprintf("(%s@%s) %s", l.host.User, l.host.HostName, terminal.Text(question))); err != nil {
				return nil, err
			}
		}
		context.AfterFunc(ctx, l.User.AwaitApproval()) // the server may now ring a phone
		return answers, nil
	})
}

func (l *login) ask(ctx context.Context, kind transport.QuestionKind, text string) (string, error) {
	answer, err := l.User.Ask(ctx, kind, text)
	if err != nil {
		l.note("a question got no answer from the terminal")
		l.prompts["password"], l.prompts["keyboard-interactive"] = l.host.PasswordPrompts, l.host.PasswordPrompts
	}
	return answer, err
}

func (l *login) attempt(what string) {
	l.last = what
	if !slices.Contains(l.tried, what) {
		l.tried = append(l.tried, what)
	}
}

func (l *login) note(text string) {
	if !slices.Contains(l.notes, text) {
		l.notes = append(l.notes, text)
	}
}

// interruption is the error for a login whose connection ended before the server had decided.
func (l *login) interruption() error {
	var tried string
	if len(l.tried) > 0 {
		tried = " (tried " + strings.Join(l.tried, ", ") + ")"
	}
	return transport.Fail(transport.StageNetwork, "lost the connection to %s during the login%s", l.host.Account(), tried).
		WithHint("try again; if it always ends there, see the server's log")
}

func (l *login) refusal() error {
	details := []string{"it takes " + strings.Join(l.offered, ", ")}
	if len(l.tried) > 0 {
		details = append(details, "tried "+strings.Join(l.tried, ", "))
	} else if slices.Contains(l.offered, "publickey") {
		details = append(details, "there is no key to try")
	}
	hint := "check the user name, and name the right key with IdentityFile or load it with ssh-add"
	if l.unable != "" {
		details = append(details, l.unable)
		hint = "that takes the system's ssh: install it, and use --transport auto"
	}
	return transport.Fail(transport.StageLogin, "%s refused the login (%s)", l.host.Account(), strings.Join(append(details, l.notes...), "; ")).
		WithHint(hint)
}

func (l *login) close() {
	if l.agent != nil {
		_ = l.agent.Close()
	}
}
