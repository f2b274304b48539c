package daemon

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"aid/launch/internal/holder/own/wire"
	"aid/launch/internal/pollfile"
)

// patience is how long a test waits for what should happen at once.
const patience = time.Minute

// TestMain lets the test binary serve as the holder, under that name.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "dl-holder" {
		m.Run()
	} else if err := Main(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// testHolder is a real holder's process, in a session's folder.
type testHolder struct {
	t   *testing.T
	dir string
}

// startHolder starts a holder of 40 by 10 cells, and gives it a script to run "now" or when "attached".
// An agent, in JSON, may follow that word.
func startHolder(t *testing.T, when, script string) testHolder {
	t.Parallel()
	h := testHolder{t, t.TempDir()}
	self, err := os.Executable()
	check(t, errors.Join(err, os.Symlink(self, filepath.Join(h.dir, "dl-holder"))))
	check(t, h.command("1", "start", "40", "10").Run())
	t.Cleanup(func() {
		if _, err := os.Stat(filepath.Join(h.dir, "status")); err != nil {
			_ = syscall.Kill(-h.pid("pid"), syscall.SIGKILL)
			h.await("status")
		}
		if h.command("1", "clients").Run() == nil {
			_ = syscall.Kill(h.pid("holder"), syscall.SIGKILL)
		}
	})
	run := h.command(append([]string{"1", "run"}, strings.Fields(when)...)...)
	run.Stdin = strings.NewReader(script)
	check(t, run.Run())
	return h
}

func (h testHolder) command(args ...string) *exec.Cmd {
	cmd := exec.Command("./dl-holder", args...)
	cmd.Dir, cmd.Env = h.dir, []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}
	return cmd
}

// await returns a file of the session's folder, once that has something in it.
func (h testHolder) await(file string) string {
	h.t.Helper()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if text, _ := os.ReadFile(filepath.Join(h.dir, file)); len(text) > 0 {
			return string(text)
		}
	}
	h.t.Fatalf("%s never appeared", file)
	return ""
}

func (h testHolder) pid(file string) int {
	pid, err := strconv.Atoi(strings.TrimSpace(h.await(file)))
	check(h.t, err)
	return pid
}

// testTerminal is the far side of an attach's pty.
type testTerminal struct {
	*os.File
	t   *testing.T
	got []byte
}

// attach attaches from a terminal of 50 by 12 cells.
func (h testHolder) attach(offset int) *testTerminal {
	cmd := h.command("1", "attach", strconv.Itoa(offset))
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 50, Rows: 12})
	check(h.t, err)
	defer master.Close()
	fd, err := unix.FcntlInt(master.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	check(h.t, err)
	term := &testTerminal{File: pollfile.New(fd, "terminal"), t: h.t}
	h.t.Cleanup(func() {
		_ = term.Close()
		_ = cmd.Wait() // it ends with the hang-up
	})
	return term
}

// until returns all that the terminal has got, once that ends with last. An empty last waits for the attach to end.
func (term *testTerminal) until(last string) string {
	term.t.Helper()
	check(term.t, term.SetReadDeadline(time.Now().Add(patience)))
	for buf := make([]byte, 32<<10); last == "" || !bytes.HasSuffix(term.got, []byte(last)); {
		n, err := term.Read(buf)
		term.got = append(term.got, buf[:n]...)
		if err == nil {
			continue
		}
		if last != "" || errors.Is(err, os.ErrDeadlineExceeded) {
			term.t.Fatalf("waiting for %q after %q: %v", last, term.got[max(len(term.got)-500, 0):], err)
		}
		break
	}
	return string(term.got)
}

func (term *testTerminal) send(keys string) {
	_, err := term.WriteString(keys)
	check(term.t, err)
}

func same(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %.1000q, want %.1000q", what, got, want)
	}
}

// Any later dl may rely on all of this, so never change what it expects.
func TestVersion1(t *testing.T) {
	h := startHolder(t, "attached", "stty -echo; stty size; read -r word; echo got $word; read -r word; exit 3")
	clients := func() string {
		out, err := h.command("1", "clients").Output()
		check(t, err)
		return string(out)
	}
	same(t, "clients before an attach", clients(), "0\n")
	first := h.attach(-1)
	same(t, "the first attach", first.until("50\r\n"), "\x1edl-holder 1 0 0\n12 50\r\n")
	same(t, "clients", clients(), "1\n")

	second := h.attach(3)
	same(t, "an attach that was taken over", first.until(""), "\x1edl-holder 1 0 0\n12 50\r\n")
	second.until("50\r\n")
	second.send("word\r\r")
	same(t, "an attach from an offset", second.until(""), "\x1edl-holder 1 3 0\n50\r\ngot word\r\n")
	same(t, "status", h.await("status"), "3\n")
	same(t, "output", h.await("output"), "17\n12 50\r\ngot word\r\n")

	header, picture, _ := strings.Cut(h.attach(-1).until(""), "\n")
	same(t, "a new terminal's header", header, fmt.Sprint("\x1edl-holder 1 17 ", len(picture)))
	if h.command("2", "clients").Run() == nil {
		t.Error("version 2 is accepted")
	}
}

func TestASecondCommandIsRefused(t *testing.T) {
	h := startHolder(t, "now", "exec cat")
	h.await("pid")
	out, _ := h.command("1", "run", "now").CombinedOutput()
	same(t, "a second run", string(out), "the session has its command already\n")
}

func TestEveryBytePassesBothWays(t *testing.T) {
	const queries = "\x1b]7501;?\x1b\\\x1b[c\x1b[6n\a"
	h := startHolder(t, "attached", "stty raw -echo; printf %s '"+queries+"'; exec cat")
	term := h.attach(wire.NoOffset)
	term.until(queries)
	var keys []byte
	for key := range 256 {
		keys = append(keys, byte(key))
	}
	// An answer of the holder's own would come back from cat too.
	time.Sleep(100 * time.Millisecond)
	term.send(string(keys))
	same(t, "the terminal", term.until("\xfe\xff"), "\x1edl-holder 1 0 0\n"+queries+string(keys))
}

func TestWithNobodyAttachedOnlyWhatEveryTerminalSaysIsAnswered(t *testing.T) {
	const want = "\x1b[1;3R\x1b[?1;2c"
	h := startHolder(t, "now", fmt.Sprintf(`stty raw -echo
		printf 'ab\033]7501;?\033\\\033[?u\033]11;?\a\033[>0q\033[?2026$p\033[6n\033[c'
		dd bs=1 count=%d of=part 2>/dev/null; mv part answers`, len(want)))
	same(t, "the answers", h.await("answers"), want)
}

func TestANewTerminalGetsWhatLastsAndNothingThatWasAnEvent(t *testing.T) {
	const (
		lasting = `\033]2;my title\a\033]7501;state=working\a\033]7501;state=blocked\a\033[?2004h\033[?1000h\033[>1u\033[?25l`
		events  = `\a\033]9;note\a\033]777;notify;a;b\a\033]52;c;eA==\a\033]7501;?\a\033]11;?\a\033[?u\033[6n\033[c`
	)
	h := startHolder(t, "now", "stty raw -echo; printf '"+lasting+events+"drawn once'; dd count=1 of=answered 2>/dev/null; exec cat >keys")
	h.await("answered")
	_, picture, _ := strings.Cut(h.attach(wire.NoOffset).until("\x1b[0me"), "\n")
	const savedCursor = "\x1b[1;1H\x1b[1G\x1b[0m\x1b7"
	want := "\r\x1b[m\x1b[Jdrawn once" + strings.Repeat("\r\n", 11) + savedCursor +
		"\x1b[>1u\x1b[?2004h\x1b[?1000h\x1b[?25l\x1b]2;my title\a\x1b]7501;state=blocked\a\x1b[m\x1b[1;11H\x1b[10G\x1b[0me"
	same(t, "the picture", picture, want)
}

func TestOutputNeverBlocksAndFourMiBAreKept(t *testing.T) {
	const lines, lineLength = 100_000, 100
	h := startHolder(t, "now", fmt.Sprintf(`printf '\033[?2004h'; seq -f %%0%dg %d; printf end; echo >printed; exec cat`, lineLength-2, lines))
	h.await("printed")
	const length = len("\x1b[?2004h") + lines*lineLength + len("end")
	header, rest, _, err := wire.CutHeader([]byte(h.attach(length - 4<<20).until("end")))
	if err != nil || header != (wire.Header{Offset: int64(length - 4<<20)}) || len(rest) != 4<<20 {
		t.Fatalf("4 MiB back: got %+v, %v and %d bytes", header, err, len(rest))
	}

	// From further back, the terminal is treated as a new one.
	header, picture, _, err := wire.CutHeader([]byte(h.attach(1).until("\x1b[0md")))
	check(t, err)
	var recent strings.Builder
	for n := lines - 1000; n <= lines; n++ {
		fmt.Fprintf(&recent, "%0*d\r\n", lineLength-2, n)
	}
	if header != (wire.Header{Offset: int64(length), Picture: len(picture)}) || !bytes.Contains(picture, []byte("\x1b[?2004h")) {
		t.Errorf("got %+v, and a picture of %d bytes", header, len(picture))
	}
	if !strings.Contains(strings.ReplaceAll(string(picture), "\x1b[K", ""), recent.String()+"end") {
		t.Errorf("the picture lacks recent lines, and ends in %q", picture[max(len(picture)-500, 0):])
	}
}
