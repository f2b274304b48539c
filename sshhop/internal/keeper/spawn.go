package keeper

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"
)

// arg marks a process as a keeper. The socket's path and the Build follow it.
const arg = "--internal-keeper"

// listenerFD is the socket, which the first launch makes so that it need not
// wait for the keeper to come up.
const listenerFD = 3

// executable is this program's file as it was at the start; Main calls it first.
// An upgrade may put another in its place at any time after that.
var executable = sync.OnceValues(func() (path, build string) {
	path, err := os.Executable()
	if err != nil {
		return "", ""
	}
	file, err := os.Stat(path)
	if err != nil {
		return "", ""
	}
	return path, strconv.FormatInt(file.Size(), 36) + "-" + strconv.FormatInt(file.ModTime().UnixNano(), 36)
})

// Build tells this program from its other builds, and is the version of the
// keeper's protocol. It is empty if the program's file cannot be found.
func Build() string {
	_, build := executable()
	return build
}

func dial(socket string) (*net.UnixConn, error) {
	return net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
}

// errLocked means that the lock stays taken, as by a launch that was suspended while it started a keeper.
var errLocked = errors.New("another dl holds the keepers' lock")

// lock guards the making and the removing of keepers' sockets.
func lock(ctx context.Context, socket string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	file := flock.New(filepath.Join(filepath.Dir(socket), "keeper.lock"))
	if _, err = file.TryLockContext(ctx, lockEvery); errors.Is(err, context.DeadlineExceeded) {
		err = errLocked
	}
	return func() { _ = file.Close() }, err
}

// errNotRunning is for a Client that may not start a keeper.
var errNotRunning = errors.New("none is running")

// connect connects to the keeper, and starts one unless one answers. It also
// returns the socket's file, which tells this keeper from a successor.
func (c *Client) connect(ctx context.Context) (*net.UnixConn, os.FileInfo, error) {
	socket := c.Socket
	file, _ := os.Stat(socket)
	if conn, err := dial(socket); err == nil {
		return conn, file, nil
	}
	if c.JoinOnly {
		return nil, nil, errNotRunning
	}
	unlock, err := lock(ctx, socket)
	if err != nil {
		return nil, nil, err
	}
	defer unlock()
	conn, err := dial(socket)
	if err != nil {
		conn, err = start(socket)
	}
	file, _ = os.Stat(socket)
	return conn, file, err
}

// replaceFrozen makes way for another keeper, unless a launch has done so
// already. The frozen one is asked to retire, which it does if it ever thaws.
func replaceFrozen(ctx context.Context, socket string, frozen os.FileInfo) error {
	unlock, err := lock(ctx, socket)
	defer unlock()
	if err != nil || !isFile(socket, frozen) {
		return err
	}
	if conn, err := dial(socket); err == nil {
		_, _ = conn.Write([]byte{opRetire})
		_ = conn.Close()
	}
	_ = os.Remove(socket)
	return nil
}

// isFile reports whether path still names the file that it once did.
func isFile(path string, file os.FileInfo) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(file, now)
}

// start starts a keeper and connects to it. The caller holds the lock.
func start(socket string) (*net.UnixConn, error) {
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

// spawn starts the keeper's process with nothing of its caller's: no environment,
// directory, stream or terminal.
func spawn(listener *net.UnixListener, socket string) error {
	self, build := executable()
	file, err := listener.File()
	if err != nil {
		return err
	}
	defer file.Close()
	// The shell exits at once, so that the keeper is nobody's descendant. Otherwise
	// whatever ends this dl with all that it started would end a shared keeper too.
	cmd := exec.Command("/bin/sh", "-c", `"$@" &`, "sh", self, arg, socket, build) //nolint:noctx // outlives this process
	cmd.Env = []string{}
	cmd.Dir = "/"
	cmd.ExtraFiles = []*os.File{file}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	go cmd.Wait() //nolint:errcheck // only reaps the shell
	return nil
}

// closeInherited lets go of the descriptors that the caller's shell left open,
// such as a lock or a pipe whose reader waits for its end. Go's own are close-on-exec.
func closeInherited() {
	dir, err := os.Open("/dev/fd")
	if err != nil {
		return
	}
	defer dir.Close()
	// ReadDir would stat each entry on macOS, and stop at the runtime's kqueue, for which that fails.
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		fd, _ := strconv.Atoi(name)
		flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0)
		if fd > listenerFD && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
