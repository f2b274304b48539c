package bsdhost

import (
	"errors"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// enter sets up the mounts of this new namespace, and replaces the process with program.
func enter(bin, socket, program string, argv []string) error {
	runtime.LockOSThread() // capabilities belong to a thread
	proc, err := unix.OpenTree(unix.AT_FDCWD, "/proc", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err != nil {
		return os.NewSyscallError("open_tree", err)
	}
	if err := unix.Mount("tmpfs", "/proc", "tmpfs", 0, "mode=755"); err != nil {
		return os.NewSyscallError("mount", err)
	}
	if _, missing := os.Stat("/etc/machine-id"); missing == nil {
		err = unix.Mount(os.DevNull, "/etc/machine-id", "", unix.MS_BIND, "")
	}
	err = errors.Join(err,
		os.MkdirAll(realProc, 0o755), unix.MoveMount(proc, "", unix.AT_FDCWD, realProc, unix.MOVE_MOUNT_F_EMPTY_PATH),
		os.Mkdir(realBin, 0o755), unix.Mount("/usr/bin", realBin, "", unix.MS_BIND|unix.MS_REC, ""),
		unix.Mount(bin, "/usr/bin", "", unix.MS_BIND, ""),
		os.Symlink(socket, kernelSocket),
		// A Mac has /dev/fd and /dev/stdin, which on Linux lead here.
		os.Mkdir("/proc/self", 0o755), os.Symlink(realProc+"/self/fd", "/proc/self/fd"),
		// An ordinary user was lent capabilities for the mounts, and must not keep them.
		unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0),
	)
	if err != nil {
		return err
	}
	return unix.Exec(program, argv, os.Environ())
}
