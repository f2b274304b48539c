package tty

import "golang.org/x/sys/unix"

// Stty returns the arguments that make stty copy the modes which t was found in.
// It keeps to the names that Linux, BusyBox and macOS share.
func (t *Terminal) Stty() []string {
	var args []string
	m := t.found
	for _, flag := range []struct {
		name string
		on   bool
	}{
		{"brkint", m.Iflag&unix.BRKINT != 0},
		{"icrnl", m.Iflag&unix.ICRNL != 0},
		{"igncr", m.Iflag&unix.IGNCR != 0},
		{"imaxbel", m.Iflag&unix.IMAXBEL != 0},
		{"inlcr", m.Iflag&unix.INLCR != 0},
		{"iutf8", m.Iflag&unix.IUTF8 != 0},
		{"ixany", m.Iflag&unix.IXANY != 0},
		{"ixoff", m.Iflag&unix.IXOFF != 0},
		{"ixon", m.Iflag&unix.IXON != 0},
		{"onlcr", m.Oflag&unix.ONLCR != 0},
		{"opost", m.Oflag&unix.OPOST != 0},
		{"echo", m.Lflag&unix.ECHO != 0},
		{"echoctl", m.Lflag&unix.ECHOCTL != 0},
		{"echoe", m.Lflag&unix.ECHOE != 0},
		{"echok", m.Lflag&unix.ECHOK != 0},
		{"echoke", m.Lflag&unix.ECHOKE != 0},
		{"echonl", m.Lflag&unix.ECHONL != 0},
		{"icanon", m.Lflag&unix.ICANON != 0},
		{"iexten", m.Lflag&unix.IEXTEN != 0},
		{"isig", m.Lflag&unix.ISIG != 0},
		{"noflsh", m.Lflag&unix.NOFLSH != 0},
		{"tostop", m.Lflag&unix.TOSTOP != 0},
	} {
		if !flag.on {
			flag.name = "-" + flag.name
		}
		args = append(args, flag.name)
	}
	for _, key := range []struct {
		name  string
		index int
	}{
		{"eof", unix.VEOF}, {"erase", unix.VERASE}, {"intr", unix.VINTR}, {"kill", unix.VKILL},
		{"lnext", unix.VLNEXT}, {"quit", unix.VQUIT}, {"start", unix.VSTART}, {"stop", unix.VSTOP},
		{"susp", unix.VSUSP}, {"werase", unix.VWERASE},
	} {
		args = append(args, key.name, spellKey(m.Cc[key.index]))
	}
	return args
}

func spellKey(key byte) string {
	switch {
	case key == disabledKey:
		return "undef"
	case key < ' ' || key == 0x7f:
		return "^" + string([]byte{key ^ 0x40})
	default:
		return string([]byte{key})
	}
}
