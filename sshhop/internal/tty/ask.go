package tty

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"aid/sshhop/internal/stdio"
	"aid/sshhop/internal/transport"
	"aid/sshhop/terminal"
)

const controlling = "/dev/tty"

// Present reports whether there is a terminal to ask questions on.
func Present() bool {
	file, err := os.OpenFile(controlling, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	_ = file.Close()
	return true
}

// Ask puts a question on the controlling terminal, since stdin is the command's.
func Ask(ctx context.Context, q transport.Question) (string, error) {
	file, err := os.OpenFile(controlling, os.O_RDWR, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	t := Of(file)
	if t == nil {
		return "", unix.ENOTTY
	}
	keys, err := stdio.NewReader(file)
	if err != nil {
		return "", err
	}
	defer keys.Stop()
	defer context.AfterFunc(ctx, keys.Stop)()

	asking := t.found
	asking.Iflag |= unix.ICRNL
	asking.Lflag |= unix.ICANON | unix.ISIG | unix.ECHO
	if q.Kind == transport.Secret {
		asking.Lflag &^= unix.ECHO
	}
	t.set(flushAndSetModes, asking) // what was typed ahead is no answer
	defer t.Restore()

	fmt.Fprint(file, terminal.Text(q.Text))
	answer, err := bufio.NewReader(keys).ReadString('\n')
	if q.Kind == transport.Secret || err != nil {
		fmt.Fprintln(file)
	}
	return strings.TrimSuffix(answer, "\n"), err
}
