package daemon

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"aid/launch/internal/pollfile"
)

// connPair returns the two ends of a conversation.
func connPair(t *testing.T) (client, server conn) {
	fds, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	check(t, err)
	end := func(fd int) conn {
		c := conn{pollfile.New(fd, socketFile)}
		t.Cleanup(func() { _ = c.Close() })
		return c
	}
	return end(fds[0]), end(fds[1])
}

func TestARequestArrivesWithItsDescriptor(t *testing.T) {
	client, server := connPair(t)
	r, w, err := os.Pipe()
	check(t, err)
	defer r.Close()
	sent := request{Op: opAttach, Script: bytes.Repeat([]byte("\xff\x00'"), 1<<18), Offset: 1 << 40}
	go func() {
		got, tty, err := server.receive()
		if err == nil && !reflect.DeepEqual(got, sent) {
			err = errors.New("the request has changed")
		}
		_, _ = tty.WriteString("through the descriptor")
		server.reply(answer{Clients: 1}, errors.Join(err, tty.Close()))
	}()
	a, err := client.ask(sent, unix.UnixRights(int(w.Fd())))
	check(t, errors.Join(err, w.Close()))
	if got, _ := io.ReadAll(r); a.Clients != 1 || string(got) != "through the descriptor" {
		t.Errorf("got %+v and %q", a, got)
	}
}

// answerTo returns what a session with no command answers to some bytes.
func answerTo(t *testing.T, sent []byte) (a answer) {
	client, server := connPair(t)
	go func() {
		_, _ = client.Write(sent) // the holder may hang up first
		_ = pollfile.WithFd(client.File, func(fd int) error { return unix.Shutdown(fd, unix.SHUT_WR) })
	}()
	s := &session{output: newRing(8), script: make(chan request, 1)}
	s.handle(server, nil)
	check(t, json.NewDecoder(client).Decode(&a))
	return a
}

func TestBadRequestsAreRefused(t *testing.T) {
	for _, sent := range []string{
		"", "hello", `{"Op":"run"`, `{"Op":"other"}`, `{"Op":"attach"}`, `{"Op":"run","Script":"` + strings.Repeat("A", maxRequest) + `"}`,
	} {
		if a := answerTo(t, []byte(sent)); a.Error == "" {
			t.Errorf("%.30q is accepted", sent)
		}
	}
}

func FuzzRequest(f *testing.F) {
	for _, seed := range []string{`{"Op":"run","Script":"dHJ1ZQ==","AwaitAttach":true}`, `{"Op":"clients"}`, `{"Op":"attach","Offset":-1}`, "w"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, sent []byte) {
		var req request
		decoded := json.NewDecoder(bytes.NewReader(sent)).Decode(&req) == nil
		if decoded && req.Op.drives() {
			t.Skip("these need a command")
		}
		valid := decoded && (req.Op == opRun || req.Op == opClients)
		if a := answerTo(t, sent); valid != (a.Error == "") {
			t.Fatalf("%q is answered with %+v", sent, a)
		}
	})
}
