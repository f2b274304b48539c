package stdio

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// epollWatch waits in Go's own poller. While a thread waits in a system call instead,
// the runtime keeps checking on it, and wakes some twenty times after each keystroke.
//
// That poller takes only non-blocking descriptors. So it is given an
// epoll instance, which is readable whenever the one file in it is.
type epollWatch struct{ epoll *os.File }

func newWatch(file *os.File) (watch, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	closed := withFd(file, func(fd int32) {
		err = unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, int(fd), &unix.EpollEvent{Events: unix.EPOLLIN})
	})
	if errors.Join(closed, err, unix.SetNonblock(epoll, true)) != nil {
		_ = unix.Close(epoll)
		return newPollWatch(file, 0) // epoll refuses a regular file, and /dev/null
	}
	return epollWatch{os.NewFile(uintptr(epoll), "epoll")}, nil
}

func (w epollWatch) wait() error {
	conn, err := w.epoll.SyscallConn()
	if err != nil {
		return err
	}
	closed := conn.Read(func(epoll uintptr) (done bool) {
		var ready int
		ready, err = unix.EpollWait(int(epoll), make([]unix.EpollEvent, 1), 0)
		return ready != 0
	})
	return errors.Join(closed, err)
}

func (w epollWatch) stop() { _ = w.epoll.Close() }
