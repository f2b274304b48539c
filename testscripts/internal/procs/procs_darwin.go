package procs

import (
	"unsafe"

	"golang.org/x/sys/unix"

	"aid/sshhop/environ"
)

// Find returns the process with this id, unless it has ended.
func Find(pid int) (Process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Process{}, false
	}
	return fromKernel(info)
}

func all() ([]Process, error) {
	var live []Process
	infos, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	for i := range infos {
		if p, ok := fromKernel(&infos[i]); ok {
			live = append(live, p)
		}
	}
	return live, err
}

func fromKernel(info *unix.KinfoProc) (p Process, live bool) {
	const stopped, zombie = 4, 5 // SSTOP and SZOMB in sys/proc.h
	pid := int(info.Proc.P_pid)
	session, _ := unix.Getsid(pid) // it may have ended since
	return Process{
		Pid: pid, Name: unix.ByteSliceToString(info.Proc.P_comm[:]), Stopped: info.Proc.P_stat == stopped,
		Parent: int(info.Eproc.Ppid), Group: int(info.Eproc.Pgid), Session: session, Foreground: int(info.Eproc.Tpgid),
		Started: int(info.Proc.P_starttime.Nano()),
	}, pid != 0 && info.Proc.P_stat != zombie
}

// Argv is the command line.
func (p Process) Argv() []string {
	argv, _ := p.arguments()
	return argv
}

// Environ is the environment as it was given to exec, duplicates included. While System
// Integrity Protection is on, that of a restricted program, as Apple's own may be, is empty.
func (p Process) Environ() []string {
	_, variables := p.arguments()
	return variables
}

func (p Process) arguments() (argv, variables []string) {
	data, _ := unix.SysctlRaw("kern.procargs2", p.Pid) // it may have ended, or be another user's
	return environ.ParseProcArgs(data)
}

// Dir is the working directory, or "" if the process has ended.
func (p Process) Dir() string {
	// This is proc_pidinfo with PROC_PIDVNODEPATHINFO, for which Go has no function without cgo.
	const procInfo, pidInfo, vnodePaths = 336, 2, 9
	var dirs [2]struct { // the working directory, then the root
		_    [152]byte // struct vnode_info
		path [unix.PathMax]byte
	}
	_, _, errno := unix.Syscall6(procInfo, pidInfo, uintptr(p.Pid), vnodePaths, 0, uintptr(unsafe.Pointer(&dirs)), unsafe.Sizeof(dirs))
	if errno != 0 {
		return ""
	}
	return unix.ByteSliceToString(dirs[0].path[:])
}

// PeakMemory is for the benchmarks, which need Linux.
func (p Process) PeakMemory() int64 { panic("the peak memory of a process is read only on Linux") }
