package daemon

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"aid/launch/internal/pollfile"
	"aid/launch/internal/screen"
)

// console is the command's pty.
//
// It is the holder's controlling terminal, and the command is a foreground job on
// it. So the command can stop itself, as an agent does on Ctrl-Z, and all that it
// starts on the pty is in the holder's Unix session, by which dl end finds it.
type console struct {
	master, slave *os.File
	// input orders all writes to master.
	input *input
}

func openConsole(size screen.Size) (console, error) {
	master, slave, err := pollfile.OpenPty()
	if err != nil {
		return console{}, err
	}
	c := console{master: master, slave: slave}
	c.input = &input{command: c.master}
	c.resize(&unix.Winsize{Col: uint16(size.Columns), Row: uint16(size.Rows)})
	return c, unix.IoctlSetInt(int(slave.Fd()), unix.TIOCSCTTY, 0)
}

func (c console) resize(size *unix.Winsize) { pollfile.Resize(c.master, size) }

// copyModes makes the pty like another terminal, as a plain launch would.
func (c console) copyModes(from *os.File) error {
	return pollfile.WithFd(from, func(fd int) error {
		modes, err := term.GetState(fd)
		if err != nil {
			return err
		}
		return term.Restore(int(c.slave.Fd()), modes)
	})
}

// start runs script as the foreground job. It goes through a pipe, so that its
// values are in no file and on no command line.
func (c console) start(script []byte) (*os.Process, error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	go func() {
		defer w.Close()
		_, _ = w.Write(script) // if sh has gone, its status says so
	}()
	cmd := exec.Command("/bin/sh", "-c", `eval "exec 3<&-; $(cat <&3)"`) //nolint:noctx // it is ended by dl end
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = c.slave, c.slave, c.slave, []*os.File{r}
	cmd.SysProcAttr = &syscall.SysProcAttr{Foreground: true, Ctty: int(c.slave.Fd())}
	err = cmd.Start()
	// The holder is now in the background, from where macOS refuses a resize unless SIGTTOU
	// is ignored. Any sooner, the command would inherit that.
	signal.Ignore(syscall.SIGTTOU)
	return cmd.Process, err
}

// wait returns the command's exit status. There is no shell to return to after a Ctrl-Z, so a command that stops is resumed.
func wait(command *os.Process) int {
	for {
		var state syscall.WaitStatus
		if _, err := syscall.Wait4(command.Pid, &state, syscall.WUNTRACED, nil); errors.Is(err, syscall.EINTR) {
			continue
		}
		if status, ended := exitStatus(state); ended {
			return status
		}
		time.Sleep(resumePause)
		_ = syscall.Kill(-command.Pid, syscall.SIGCONT) // it may have been killed meanwhile
	}
}

// waitStatus is the part of syscall.WaitStatus that means the same everywhere. On macOS, Stopped is false for SIGSTOP.
type waitStatus interface {
	Exited() bool
	ExitStatus() int
	Signaled() bool
	Signal() syscall.Signal
}

// exitStatus returns the status as a shell gives it, 128+n for signal n, if the process has ended.
func exitStatus(state waitStatus) (status int, ended bool) {
	if state.Signaled() {
		return 128 + int(state.Signal()), true
	}
	return state.ExitStatus(), state.Exited()
}

// maxLastOutput is more than a pty holds. Anything beyond it comes from the command's children.
const maxLastOutput = 256 << 10

// copyOutput passes on the pty's output until stopOutput is called, and then what the pty still holds.
func (c console) copyOutput(to io.Writer) {
	buf := make([]byte, 32<<10)
	_, _ = io.CopyBuffer(to, struct{ io.Reader }{c.master}, buf) // it ends with the deadline
	_ = pollfile.WithFd(c.master, func(fd int) error {
		for left := maxLastOutput; left > 0; {
			n, err := unix.Read(fd, buf)
			if n <= 0 {
				return err
			}
			_, _ = to.Write(buf[:n])
			left -= n
		}
		return nil
	})
}

func (c console) stopOutput() { _ = c.master.SetReadDeadline(time.Now()) }
