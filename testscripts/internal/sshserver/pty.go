package sshserver

import (
	"encoding/binary"
	"errors"
	"os"
	"time"

	"golang.org/x/crypto/ssh"
	"golang.org/x/sys/unix"

	"aid/testscripts/internal/ptys"
)

type windowSize struct{ Cols, Rows, Width, Height uint32 }

func (w windowSize) winsize() unix.Winsize {
	return unix.Winsize{Row: uint16(w.Rows), Col: uint16(w.Cols), Xpixel: uint16(w.Width), Ypixel: uint16(w.Height)}
}

func (s *session) openPty(payload []byte) error {
	var request struct {
		Term                      string
		Cols, Rows, Width, Height uint32
		Modes                     []byte
	}
	err := ssh.Unmarshal(payload, &request)
	if err != nil {
		return err
	}
	if s.master, s.tty, err = ptys.Open(); err != nil {
		return err
	}
	s.files = append(s.files, s.master, s.tty)
	s.env = append(s.env, "TERM="+request.Term, "SSH_TTY="+s.tty.Name())
	modes, err := s.master.Modes()
	if err != nil {
		return err
	}
	for m := request.Modes; !s.Quirks.NoPtyModes && len(m) >= 5 && m[0] != 0; m = m[5:] {
		setMode(modes, m[0], binary.BigEndian.Uint32(m[1:]))
	}
	size := windowSize{request.Cols, request.Rows, request.Width, request.Height}
	return errors.Join(s.master.SetModes(modes), s.master.Resize(size.winsize()))
}

func (s *session) startInPty() func() {
	defer s.tty.Close()
	if s.startOnTerminal() != nil {
		return nil
	}
	return func() {
		go func() {
			pass(s.master, s.channel)
			s.eof.Store(true)
			if s.Devpod {
				s.master.Close()
			}
		}()
		exited := make(chan struct{})
		go func() {
			_ = s.cmd.Wait() // reportExit has the status
			close(exited)
			_ = s.master.SetReadDeadline(time.Now()) // wakes passScreen
		}()
		s.passScreen()
		<-exited
		s.reportExit()
		s.finish()
	}
}

// passScreen copies the pty's output. Once the shell has exited it takes only
// what is already there, since a background job may keep the pty open.
func (s *session) passScreen() {
	buf := make([]byte, 32<<10)
	n, err := s.master.Read(buf)
	for ; err == nil; n, err = s.master.Read(buf) {
		_, _ = s.channel.Write(buf[:n]) // a client that has left closes the pty
	}
	raw, rawErr := s.master.SyscallConn()
	if !errors.Is(err, os.ErrDeadlineExceeded) || rawErr != nil {
		return
	}
	for raw.Control(func(fd uintptr) { n, _ = unix.Read(int(fd), buf) }) == nil && n > 0 {
		_, _ = s.channel.Write(buf[:n])
	}
}

// The terminal modes of RFC 4254 section 8, by the field that holds them.
var (
	controlChars = map[byte]int{
		ssh.VINTR: unix.VINTR, ssh.VQUIT: unix.VQUIT, ssh.VERASE: unix.VERASE, ssh.VKILL: unix.VKILL,
		ssh.VEOF: unix.VEOF, ssh.VEOL: unix.VEOL, ssh.VEOL2: unix.VEOL2, ssh.VSTART: unix.VSTART,
		ssh.VSTOP: unix.VSTOP, ssh.VSUSP: unix.VSUSP, ssh.VREPRINT: unix.VREPRINT,
		ssh.VWERASE: unix.VWERASE, ssh.VLNEXT: unix.VLNEXT, ssh.VDISCARD: unix.VDISCARD,
	}
	inputFlags = map[byte]uint32{
		ssh.IGNPAR: unix.IGNPAR, ssh.PARMRK: unix.PARMRK, ssh.INPCK: unix.INPCK, ssh.ISTRIP: unix.ISTRIP,
		ssh.INLCR: unix.INLCR, ssh.IGNCR: unix.IGNCR, ssh.ICRNL: unix.ICRNL, ssh.IXON: unix.IXON,
		ssh.IXANY: unix.IXANY, ssh.IXOFF: unix.IXOFF, ssh.IMAXBEL: unix.IMAXBEL, ssh.IUTF8: unix.IUTF8,
	}
	localFlags = map[byte]uint32{
		ssh.ISIG: unix.ISIG, ssh.ICANON: unix.ICANON, ssh.ECHO: unix.ECHO, ssh.ECHOE: unix.ECHOE,
		ssh.ECHOK: unix.ECHOK, ssh.ECHONL: unix.ECHONL, ssh.NOFLSH: unix.NOFLSH, ssh.TOSTOP: unix.TOSTOP,
		ssh.IEXTEN: unix.IEXTEN, ssh.ECHOCTL: unix.ECHOCTL, ssh.ECHOKE: unix.ECHOKE,
	}
	outputFlags = map[byte]uint32{
		ssh.OPOST: unix.OPOST, ssh.ONLCR: unix.ONLCR, ssh.OCRNL: unix.OCRNL, ssh.ONOCR: unix.ONOCR, ssh.ONLRET: unix.ONLRET,
	}
)

func setMode(modes *unix.Termios, opcode byte, value uint32) {
	if i, ok := controlChars[opcode]; ok {
		if value == 255 {
			value = ptys.NoChar
		}
		modes.Cc[i] = byte(value)
	}
	setFlag(&modes.Iflag, inputFlags[opcode], value != 0)
	setFlag(&modes.Lflag, localFlags[opcode], value != 0)
	setFlag(&modes.Oflag, outputFlags[opcode], value != 0)
}

// setFlag is generic because the fields are wider on macOS.
func setFlag[T uint32 | uint64](field *T, flag uint32, on bool) {
	*field &^= T(flag)
	if on {
		*field |= T(flag)
	}
}
