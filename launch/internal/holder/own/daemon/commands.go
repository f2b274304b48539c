// Package daemon is the holder itself: the program that runs on the host.
//
// One process serves one session. It owns the command's pty, keeps the latest
// output in a ring, and keeps a model of the screen in the background. It listens
// on a socket in the session's folder, which only the account can enter. Each
// command of package wire is a short-lived process that talks to that socket. An
// attach hands over its terminal, so the bytes pass through the holder alone.
package daemon

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/screen"
)

// Main runs one command of package wire, or the holder's own "serve".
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
	case command == "run" && len(args) == 1:
		return run(args[0] == "attached")
	case command == "clients":
		return clients()
	case command == "attach" && len(args) == 1:
		offset, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return err
		}
		return attach(offset)
	default:
		return fmt.Errorf("unknown command %q", command)
	}
}

// listenerFD is where serve finds its socket. start makes it, so that the next
// command need not wait for the holder to come up.
const listenerFD = 3

func start(size []string) error {
	listener, err := net.ListenUnix("unix", socketAddr)
	if err != nil {
		return err
	}
	file, err := listener.File()
	if err != nil {
		return err
	}
	cmd := exec.Command(os.Args[0], append([]string{os.Args[1], "serve"}, size...)...) //nolint:noctx // outlives this process
	cmd.ExtraFiles = []*os.File{file}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	if err := writePid(holderFile, cmd.Process.Pid); err != nil {
		return errors.Join(err, cmd.Process.Kill())
	}
	return nil
}

func run(awaitAttach bool) error {
	script, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	conn, err := dial()
	if err != nil {
		return err
	}
	_, err = conn.ask(request{Op: opRun, Script: script, AwaitAttach: awaitAttach}, nil)
	return err
}

func clients() error {
	conn, err := dial()
	if errors.Is(err, syscall.EAGAIN) {
		// So many have asked a frozen holder that its queue is full.
		fmt.Println(0)
		return nil
	}
	if err != nil {
		return err
	}
	// A holder that is frozen is not gone, and must not hold up a listing.
	_ = conn.SetDeadline(time.Now().Add(frozenAfter))
	answer, err := conn.ask(request{Op: opClients}, nil)
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		return err
	}
	fmt.Println(answer.Clients)
	return nil
}

// attach lends this terminal to the holder, and tells it of each new size until it hangs up.
func attach(offset int64) error {
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	conn, err := dial()
	if err != nil {
		return err
	}
	// The holder makes the terminal non-blocking, which the shell that shares it does not expect.
	defer syscall.SetNonblock(syscall.Stdin, false) //nolint:errcheck // it may have hung up
	_ = conn.SetDeadline(time.Now().Add(attachWait))
	if _, err := conn.ask(request{Op: opAttach, Offset: offset}, unix.UnixRights(syscall.Stdin)); err != nil {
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
