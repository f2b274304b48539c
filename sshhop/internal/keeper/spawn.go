package keeper

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

// arg marks a process as a keeper. The socket's path follows it.
const arg = "--internal-keeper"

// listenerFD is the socket, which the first launch makes so that it need not
// wait for the keeper to come up.
const listenerFD = 3

func dial(socket string) (*net.UnixConn, error) {
	return net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
}

// lock guards the making and the removing of keepers' sockets.
func lock(ctx context.Context, socket string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	file := flock.New(filepath.Join(filepath.Dir(socket), "keeper.lock"))
	_, err = file.TryLockContext(ctx, 2*time.Millisecond)
	return func() { _ = file.Close() }, err
}

// dialOrSpawn starts a keeper unless one answers.
func dialOrSpawn(ctx context.Context, socket string) (*net.UnixConn, error) {
	if conn, err := dial(socket); err == nil {
		return conn, nil
	}
	unlock, err := lock(ctx, socket)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if conn, err := dial(socket); err == nil {
		return conn, nil
	}

	_ = os.Remove(socket) // stale, if it is there at all
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	conn, err := dial(socket)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Chmod(socket, 0o600), spawn(listener, socket)); err != nil {
		_ = conn.Close()
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	return conn, nil
}

// spawn gives the keeper nothing of its caller: no environment, directory,
// stream or terminal.
func spawn(listener *net.UnixListener, socket string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	file, err := listener.File()
	if err != nil {
		return err
	}
	defer file.Close()
	cmd := exec.Command(self, arg, socket) //nolint:noctx // outlives this process
	cmd.Env = []string{}
	cmd.Dir = "/"
	cmd.ExtraFiles = []*os.File{file}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // only reaps it, should it leave first
	return nil
}

// closeInherited lets go of the descriptors that the caller's shell left open,
// such as a lock or a pipe whose reader waits for its end. Go's own are marked.
func closeInherited() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if fd > listenerFD && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
