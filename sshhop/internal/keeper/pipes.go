package keeper

import (
	"errors"
	"io"
	"net"
	"os"
	"syscall"

	"aid/sshhop/internal/rawio"
)

// pipes are one side's ends of stdin, stdout and stderr. Each launch has its
// own, so a reader that stalls holds up no other.
type pipes struct{ stdin, stdout, stderr *os.File }

func (p pipes) complete() bool { return p.stderr != nil }

func (p pipes) close() {
	_, _, _ = p.stdin.Close(), p.stdout.Close(), p.stderr.Close() // some may be nil or closed
}

// sendOpen begins a conversation, and returns the launch's ends.
func sendOpen(conn *net.UnixConn) (pipes, error) {
	var ours, theirs pipes
	var errs [4]error
	theirs.stdin, ours.stdin, errs[0] = os.Pipe()
	ours.stdout, theirs.stdout, errs[1] = os.Pipe()
	ours.stderr, theirs.stderr, errs[2] = os.Pipe()
	defer theirs.close()
	rights := syscall.UnixRights(int(theirs.stdin.Fd()), int(theirs.stdout.Fd()), int(theirs.stderr.Fd()))
	_, _, errs[3] = conn.WriteMsgUnix([]byte{opOpen}, rights, nil)
	if err := errors.Join(errs[:]...); err != nil {
		ours.close()
		return pipes{}, err
	}
	return ours, nil
}

// receiveOp reads the byte that begins a conversation, which is 0 if none came.
func receiveOp(conn *net.UnixConn) (byte, pipes) {
	const count = 3
	op, control := make([]byte, 1), make([]byte, syscall.CmsgSpace(count*4))
	_, n, _, _, _ := conn.ReadMsgUnix(op, control)
	messages, err := syscall.ParseSocketControlMessage(control[:max(n, 0)])
	if err != nil || len(messages) != 1 {
		return op[0], pipes{}
	}
	fds, _ := syscall.ParseUnixRights(&messages[0])
	var files [count]*os.File
	for i, fd := range fds[:min(len(fds), count)] {
		_ = syscall.SetNonblock(fd, true) // so that Close calls off a read or a write
		files[i] = os.NewFile(uintptr(fd), "pipe")
	}
	return op[0], pipes{files[0], files[1], files[2]}
}

// wideAfter is the flow that earns a pipe a buffer of that size, which makes it
// a quarter faster. Not every pipe gets one, since a user's total is limited.
const wideAfter = 1 << 20

// widening is a pipe that grows once it proves busy.
type widening struct {
	file   *os.File
	stream io.ReadWriter
	moved  int
}

func newWidening(pipe *os.File) *widening { return &widening{file: pipe, stream: rawio.Wrap(pipe)} }

func (w *widening) Read(p []byte) (int, error)  { return w.count(w.stream.Read(p)) }
func (w *widening) Write(p []byte) (int, error) { return w.count(w.stream.Write(p)) }

func (w *widening) count(n int, err error) (int, error) {
	if w.moved < wideAfter && w.moved+n >= wideAfter {
		if raw, err := w.file.SyscallConn(); err == nil {
			_ = raw.Control(widen)
		}
	}
	w.moved += n
	return n, err
}
