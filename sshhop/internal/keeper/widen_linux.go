package keeper

import "golang.org/x/sys/unix"

func widen(fd uintptr) {
	_, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, wideAfter) // a narrow pipe works too
}
