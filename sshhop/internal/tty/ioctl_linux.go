package tty

import "golang.org/x/sys/unix"

const (
	getModes         = unix.TCGETS
	setModes         = unix.TCSETS
	flushAndSetModes = unix.TCSETSF
	disabledKey      = 0
)

// countUnread asks how many bytes wait to be read.
const countUnread = unix.TIOCINQ
