package daemon

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"aid/launch/internal/pollfile"
)

// This file has Unix sockets as files. Package net would add a tenth to the size of the holder.

// listen makes a socket at path.
func listen(path string) (*os.File, error) {
	return newSocket(path, "listen", func(fd int) error {
		if err := unix.Bind(fd, &unix.SockaddrUnix{Name: path}); err != nil {
			return err
		}
		return unix.Listen(fd, unix.SOMAXCONN)
	})
}

// dial connects to the socket at path. It never waits: if the listener's queue is full, it fails.
func dial(path string) (conn, error) {
	file, err := newSocket(path, "connect to", func(fd int) error { return unix.Connect(fd, &unix.SockaddrUnix{Name: path}) })
	return conn{file}, err
}

// newSocket makes a non-blocking socket, and lets setUp bind or connect it.
func newSocket(path, action string, setUp func(fd int) error) (*os.File, error) {
	fd, err := closedOnExec(func() (int, error) { return unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0) })
	if err == nil {
		if err = unix.SetNonblock(fd, true); err == nil {
			err = setUp(fd)
		}
		if err == nil {
			return os.NewFile(uintptr(fd), path), nil
		}
		_ = unix.Close(fd)
	}
	return nil, &os.PathError{Op: action, Path: path, Err: err}
}

// accept waits for the next connection to a listener.
func accept(listener *os.File) (conn, error) {
	fd, err := awaitDescriptor(listener, func(fd int) (int, error) {
		accepted, _, err := unix.Accept(fd)
		return accepted, err
	})
	if err != nil {
		return conn{}, err
	}
	return conn{pollfile.New(fd, socketFile)}, nil
}

// writeFirst sends the first byte of a conversation, with the descriptors in rights. A new socket has room for it.
func (c conn) writeFirst(first byte, rights []byte) error {
	return pollfile.WithFd(c.File, func(fd int) error { return unix.Sendmsg(fd, []byte{first}, rights, nil, 0) })
}

// readFirst waits for what writeFirst has sent. The terminal is nil if no descriptor came.
func (c conn) readFirst() (first []byte, tty *os.File, err error) {
	first, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	fd, err := awaitDescriptor(c.File, func(fd int) (int, error) {
		n, controlled, _, _, err := unix.Recvmsg(fd, first, control, 0)
		if err != nil {
			return noDescriptor, err
		}
		first = first[:n]
		if messages, _ := unix.ParseSocketControlMessage(control[:controlled]); len(messages) == 1 {
			if fds, _ := unix.ParseUnixRights(&messages[0]); len(fds) > 0 {
				return fds[0], nil
			}
		}
		return noDescriptor, nil
	})
	if err == nil && fd != noDescriptor {
		tty = pollfile.New(fd, "terminal")
	}
	return first, tty, err
}

const noDescriptor = -1

// awaitDescriptor calls take each time that socket can be read, until take no longer asks to be tried again.
func awaitDescriptor(socket *os.File, take func(fd int) (int, error)) (taken int, err error) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return noDescriptor, err
	}
	waitErr := raw.Read(func(fd uintptr) bool {
		taken, err = closedOnExec(func() (int, error) { return take(int(fd)) })
		return !errors.Is(err, unix.EAGAIN)
	})
	if waitErr != nil {
		return noDescriptor, waitErr
	}
	return taken, err
}

// closedOnExec keeps the descriptor that open returns from every child, also one that starts meanwhile.
// macOS has no flag for that. open must not block.
func closedOnExec(open func() (int, error)) (int, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fd, err := open()
	if err == nil && fd != noDescriptor {
		unix.CloseOnExec(fd)
	}
	return fd, err
}
