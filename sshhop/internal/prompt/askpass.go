package prompt

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"aid/sshhop/environ"
	"aid/sshhop/internal/accept"
	"aid/sshhop/internal/carrier"
	"aid/sshhop/internal/transport"
)

// socketVar tells this program, when ssh starts it as SSH_ASKPASS, where to send the question.
const socketVar = "DL_ASKPASS_SOCKET"

// Relay returns env for a child that has no terminal, such that any ssh under
// it asks u for as long as ctx lasts. The caller calls stop after that.
func (u *User) Relay(ctx context.Context, env []string, runDir string) (_ []string, stop func()) {
	nobody := slices.Concat(env, []string{"SSH_ASKPASS_REQUIRE=never"})
	self, err := os.Executable()
	if !u.Present() || err != nil {
		return nobody, func() {}
	}
	dir, err := carrier.SocketDir(runDir)
	if err != nil {
		return nobody, func() {}
	}
	socket := filepath.Join(dir, "ask")
	listener, err := new(net.ListenConfig).Listen(ctx, "unix", socket)
	if err != nil {
		return nobody, func() { _ = os.Remove(dir) }
	}
	go accept.Each(listener.Accept, func(conn net.Conn) { u.answer(ctx, conn) })
	env = slices.Concat(env, []string{"SSH_ASKPASS=" + self, "SSH_ASKPASS_REQUIRE=force", socketVar + "=" + socket})
	return env, func() { _, _ = listener.Close(), os.Remove(dir) }
}

func (u *User) answer(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	var q transport.Question
	if json.NewDecoder(conn).Decode(&q) != nil {
		return
	}
	if q.Kind == transport.Notice {
		// ssh wants a security key touched, and ends the helper once it has been.
		u.Tell(ctx, q.Text)
		defer u.AwaitApproval()()
		_, _ = conn.Read(make([]byte, 1))
	} else if answer, err := u.Ask(ctx, q.Kind, q.Text); err == nil {
		if strings.HasPrefix(q.Text, "(") { // a question of the server's, which may now ring a phone
			context.AfterFunc(ctx, u.AwaitApproval())
		}
		_, _ = fmt.Fprintln(conn, answer)
	}
}

// Askpass does the work of SSH_ASKPASS and exits, if that is what this process
// was started as. A question has a space in it, which no workspace has.
func Askpass() {
	socket := os.Getenv(socketVar)
	if socket == "" || len(os.Args) != 2 || !strings.ContainsAny(os.Args[1], " :") {
		return
	}
	q := transport.Question{Text: os.Args[1], Kind: transport.Secret}
	switch style := os.Getenv("SSH_ASKPASS_PROMPT"); {
	case style == "none":
		q.Kind = transport.Notice
	case style == "confirm", strings.Contains(q.Text, "(yes/no"), strings.Contains(q.Text, "type 'yes'"):
		q.Kind = transport.Visible
	}
	os.Exit(relayQuestion(socket, q))
}

func relayQuestion(socket string, q transport.Question) (status int) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return 1
	}
	defer conn.Close()
	if json.NewEncoder(conn).Encode(q) != nil {
		return 1
	}
	if n, err := io.Copy(os.Stdout, conn); err != nil || n == 0 {
		return 1
	}
	return 0
}

// Preferred returns the user's own SSH_ASKPASS program as an Asker if they have
// told ssh to prefer it to the terminal, and otherwise ask.
func Preferred(env []string, ask transport.Asker) transport.Asker {
	program := environ.LookPath(env, environ.Get(env, "SSH_ASKPASS"))
	if when := environ.Get(env, "SSH_ASKPASS_REQUIRE"); program == "" || when != "force" && when != "prefer" {
		return ask
	}
	return func(ctx context.Context, q transport.Question) (string, error) {
		if q.Kind == transport.Notice {
			if ask == nil {
				return "", nil
			}
			return ask(ctx, q)
		}
		cmd := exec.CommandContext(ctx, program, strings.TrimLeft(q.Text, "-"))
		cmd.Env = env
		out, err := cmd.Output()
		answer, _, _ := strings.Cut(string(out), "\n")
		return strings.TrimSuffix(answer, "\r"), err
	}
}
