package stdio

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// fifoPatience is how long a named FIFO may be silent before it is read anyway.
const fifoPatience = time.Second

// newWatch does not trust a named FIFO's silence. macOS shows its end to select only until
// somebody has read that end, as the first command in "{ cat; dl ...; } <fifo" does.
func newWatch(file *os.File) (watch, error) {
	var stat unix.Stat_t
	_ = withFd(file, func(fd int32) { _ = unix.Fstat(int(fd), &stat) }) // Read reports a closed file
	if stat.Mode&unix.S_IFMT == unix.S_IFIFO && stat.Dev != 0 {         // a pipe is on no device
		return newPollWatch(file, fifoPatience)
	}
	return newPollWatch(file, 0)
}
