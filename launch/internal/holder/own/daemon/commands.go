// Package daemon is the holder itself: the program that runs on the host.
//
// One process serves one session. It owns the command's pty, keeps the latest
// output in a ring, and keeps a model of the screen in the background, from which
// it reads the command's activity. It listens on a socket in the session's folder, which only the account can enter. Each
// command of package wire is a short-lived process that talks to that socket. An
// attach hands over its terminal, so the bytes pass through the holder alone.
package daemon

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/screen"
)

// Main runs one command of package wire, or the holder's own "serve" or "run-notify".
func Main(args []string) error {
	if len(args) < 2 || args[0] != strconv.Itoa(wire.Version) {
		return fmt.Errorf("this program is run by dl, with version %d of its protocol", wire.Version)
	}
	switch command, args := args[1], args[2:]; {
	case command == "start" && len(args) == 2:
		return start(args)
	case command == "serve" && len(args) == 2:
		columns, _ := strconv.Atoi(args[0])
		rows, _ := strconv.Atoi(args[1])
		return serve(screen.Size{Columns: columns, Rows: rows})
	case command == "run" && len(args) >= 1:
		return run(args[0] == "attached", strings.Join(args[1:], ""))
	case command == "notify" && len(args) == 2:
		return setNotify(args[0], args[1])
	case command == "run-notify" && len(args) == 2:
		seconds, _ := strconv.Atoi(args[1])
		runNotify(args[0], time.Duration(seconds)*time.Second)
		return nil
	case command == "confirm":
		return confirm()
	case command == "clients":
		return clients()
	case command == "attach" && len(args) == 1:
		offset, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return err
		}
		return attach(offset)
	case command == "leave" && len(args) == 1:
		return leave(args[0])
	case command == "look":
		return look()
	case command == "look-all" && len(args) == 1:
		return lookAll(args[0])
	case command == "follow" && len(args) == 1:
		return followAll(strings.FieldsFunc(args[0], func(r rune) bool { return r == '\n' }))
	case command == "end":
		return end()
	case command == "peek" && len(args) == 1:
		return peek(args[0])
	case command == "send", command == "submit", command == "ask":
		return send()
	case command == "answer" && len(args) == 1:
		return printTurn(args[0])
	case command == "watch-files" && len(args) == 1:
		return watchFiles(args[0])
	case command == "wait":
		return waitFor(args)
	default:
		return fmt.Errorf("unknown command %q", command)
	}
}

// listenerFD is where serve finds its socket. start makes it, so that the next
// command need not wait for the holder to come up.
const listenerFD = 3

func start(size []string) error {
	listener, err := listen(socketFile)
	if err != nil {
		return err
	}
	cmd := exec.Command(os.Args[0], append([]string{os.Args[1], "serve"}, size...)...) //nolint:noctx // outlives this process
	cmd.ExtraFiles = []*os.File{listener}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := writePid(holderFile, cmd.Process.Pid); err != nil {
		return errors.Join(err, cmd.Process.Kill())
	}
	return nil
}

func run(awaitAttach bool, agent string) (err error) {
	req := request{Op: opRun, AwaitAttach: awaitAttach}
	if agent != "" {
		if err := json.Unmarshal([]byte(agent), &req.Agent); err != nil {
			return err
		}
	}
	if req.Script, err = io.ReadAll(os.Stdin); err != nil {
		return err
	}
	_, err = ask(req, 0)
	return err
}

func leave(token string) error {
	a, err := ask(request{Op: opLeave, Token: token}, attachWait)
	if a.Input.Known {
		fmt.Println(a.Input)
	}
	return err
}

// attach lends this terminal to the holder, and tells it of each new size until it hangs up.
func attach(offset int64) error {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	conn, err := dial(socketFile)
	if err != nil {
		return err
	}
	// The holder makes the terminal non-blocking, which the shell that shares it does not expect.
	defer syscall.SetNonblock(syscall.Stdin, false) //nolint:errcheck // it may have hung up
	_ = conn.SetDeadline(time.Now().Add(attachWait))
	if _, err := conn.ask(request{Op: opAttach, Offset: offset, Token: os.Getenv(wire.TokenVariable)}, unix.UnixRights(syscall.Stdin)); err != nil {
		return err
	}
	_ = conn.SetDeadline(time.Time{})
	go func() {
		for range resized {
			_, _ = conn.Write([]byte{resizedByte}) // a holder that has gone ends the read below
		}
	}()
	_, _ = io.Copy(io.Discard, conn)
	return nil
}
