package ptys

import "golang.org/x/sys/unix"

const getModes, setModes = unix.TCGETS, unix.TCSETS

// NoChar switches a control character off.
const NoChar = 0
