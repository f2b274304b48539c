package ptys

import "golang.org/x/sys/unix"

const getModes, setModes = unix.TIOCGETA, unix.TIOCSETA

// NoChar switches a control character off.
const NoChar = 0xff
