package tty

import "golang.org/x/sys/unix"

const (
	getModes         = unix.TIOCGETA
	setModes         = unix.TIOCSETA
	flushAndSetModes = unix.TIOCSETAF
	disabledKey      = 0xff
)
