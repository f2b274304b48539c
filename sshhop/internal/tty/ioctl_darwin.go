package tty

import "golang.org/x/sys/unix"

const (
	getModes         = unix.TIOCGETA
	setModes         = unix.TIOCSETA
	flushAndSetModes = unix.TIOCSETAF
	disabledKey      = 0xff
)

// countUnread asks how many bytes wait to be read. It is FIONREAD.
const countUnread = 0x4004667f
