package stdio

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// A watch waits for a file to have input, and leaves the file's mode alone.
type watch interface {
	// wait returns when a read would not block, or when stop is called.
	wait() error
	stop()
}

// pollWatch works for any file, but keeps a thread in a system call.
type pollWatch struct {
	file        *os.File
	wake, waker *os.File // wake becomes readable when waker is closed
	// patience, unless it is zero, ends a wait even if a read would block.
	patience time.Duration
}

func newPollWatch(file *os.File, patience time.Duration) (watch, error) {
	wake, waker, err := os.Pipe()
	return pollWatch{file, wake, waker, patience}, err
}

func (w pollWatch) wait() (err error) {
	closed := withFd(w.wake, func(wake int32) {
		err = await(w.file, unix.POLLIN, w.patience, unix.PollFd{Fd: wake, Events: unix.POLLIN})
	})
	return errors.Join(closed, err)
}

func (w pollWatch) stop() { _, _ = w.waker.Close(), w.wake.Close() }
