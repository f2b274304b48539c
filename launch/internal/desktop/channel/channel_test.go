package channel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"aid/testscripts/needs"
)

// session is a session's folder, with the real scripts in one shell.
type session struct {
	*testing.T
	shell  []string
	folder string
}

func inEachShell(t *testing.T, test func(session)) {
	t.Parallel()
	shells := [][]string{{"sh"}, {"bash", "--posix"}, {"busybox", "sh"}}
	if testing.Short() {
		shells = shells[:1]
	}
	if other := os.Getenv("DL_TEST_SH"); other != "" {
		shells = [][]string{strings.Fields(other)}
	}
	for _, shell := range shells {
		t.Run(filepath.Base(shell[0]), func(t *testing.T) {
			t.Parallel()
			needs.Program(t, shell[0])
			s := session{t, shell, filepath.Join(t.TempDir(), "desktop")}
			s.must(os.Mkdir(s.folder, 0o700))
			test(s)
		})
	}
}

func (s session) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s session) command(script string) *exec.Cmd {
	cmd := exec.Command(s.shell[0], append(s.shell[1:len(s.shell):len(s.shell)], "-c", script, s.folder+"/tool")...)
	cmd.Dir = s.folder
	return cmd
}

// attach starts a relay. drop ends its input, and waits for it.
func (s session) attach(kinds Kinds) (drop func()) {
	cmd := s.command(RelayScript)
	answers, err := cmd.StdinPipe()
	s.must(err)
	requests, stdout := io.Pipe()
	cmd.Stdout = stdout
	s.must(cmd.Start())
	go Serve(requests, answers, kinds)
	drop = func() { _, _, _ = answers.Close(), cmd.Wait(), stdout.Close() }
	s.Cleanup(drop)
	return drop
}

// start runs a script that asks. wait returns its output.
func (s session) start(script string, stdin []byte) (asker *os.Process, wait func() string) {
	var out strings.Builder
	cmd := s.command(AskScript + script)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &out, &out
	s.must(cmd.Start())
	return cmd.Process, func() string {
		_ = cmd.Wait() // the output tells
		return out.String()
	}
}

func (s session) expect(got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("got %.200q, want %.200q", got, want)
	}
}

// held is a kind whose requests the test answers.
func held() (Kinds, chan *Request) {
	requests := make(chan *Request, 2)
	return Kinds{"k": {MaxBody, func(_ context.Context, r *Request) { requests <- r }}, "link": {1024, func(_ context.Context, r *Request) { requests <- r }}}, requests
}

const report = `; echo "$? $why"`

func TestAnyBytesGoBothWays(t *testing.T) {
	random := make([]byte, 100<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(random)
	inEachShell(t, func(s session) {
		kinds, requests := held()
		s.attach(kinds)
		for _, body := range [][]byte{nil, []byte(" -n \\c%s\x001\n\n"), random, bytes.Repeat([]byte("x"), MaxBody)} {
			_, wait := s.start("ask k 0 && answer && confirm", body)
			r := <-requests
			s.must(r.Deliver(r.Body))
			s.expect(wait(), string(body))
		}
	})
}

func TestRefusals(t *testing.T) {
	inEachShell(t, func(s session) {
		drop := s.attach(Kinds{"k": {MaxBody, func(_ context.Context, r *Request) { r.Refuse("no") }}})
		ask := func(kind string, size int) string {
			_, wait := s.start("ask "+kind+" 600"+report, make([]byte, size))
			return wait()
		}
		s.expect(ask("k", MaxBody+9), "1 it is larger than 1025 KiB\n")
		s.expect(ask("other", 9), "2 the dl that is attached does not offer it\n")
		s.expect(ask("k", 9), "1 no\n")
		drop()
		s.expect(ask("k", 9), "2 nobody is attached\n")
		// The relay's last clean-up may outlast it.
		for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(10 * time.Millisecond) {
			if left, _ := filepath.Glob(s.folder + "/ask.*"); len(left) == 0 {
				break
			} else if time.Now().After(deadline) {
				s.Fatalf("%q are left", left)
			}
		}
	})
}

func TestEachSideLearnsThatTheOtherHasGone(t *testing.T) {
	inEachShell(t, func(s session) {
		kinds, requests := held()
		drop := s.attach(kinds)
		killed, waitKilled := s.start("ask k 0", nil)
		first := <-requests
		_, wait := s.start("ask k 0"+report, nil)
		second := <-requests
		s.must(killed.Kill())
		waitKilled()
		if err := first.Deliver(make([]byte, 100<<10)); !errors.Is(err, ErrAskerGone) {
			s.Errorf("the answer to a killed asker: %v", err)
		}
		drop()
		s.expect(wait(), "3 the connection to the machine where dl runs has ended\n")
		if err := second.Deliver(nil); !errors.Is(err, ErrLinkLost) {
			s.Errorf("the answer after a drop: %v", err)
		}
	})
}

func TestTimeLimit(t *testing.T) {
	inEachShell(t, func(s session) {
		kinds, _ := held()
		s.attach(kinds)
		_, wait := s.start("ask k 0.01"+report, nil)
		s.expect(wait(), "3 there is no answer from the machine where dl runs\n")
	})
}

func TestNewerAttachTakesOver(t *testing.T) {
	inEachShell(t, func(s session) {
		older, unanswered := held()
		s.attach(older)
		_, wait := s.start("ask_newest k 600 text && answer", nil)
		<-unanswered
		s.attach(Kinds{"k": {1024, func(_ context.Context, r *Request) { r.Answer(r.Body) }}})
		s.expect(wait(), "text\n")
	})
}

// announce does what an attach does before its relay starts. pid is the attach's.
func (s session) announce(pid int) {
	s.must(os.WriteFile(s.folder+"/../attach.v1", fmt.Appendln(nil, pid), 0o600))
}

func TestAskerWaitsOnlyForAnAttachThatIsUnderWay(t *testing.T) {
	inEachShell(t, func(s session) {
		s.must(os.WriteFile(s.folder+"/relay", []byte("0\n"), 0o600))
		waits := func() string {
			_, wait := s.start(`n=0; sleep() { n=$((n + 1)); }; ask k 0; echo "$? $n"`, nil)
			return wait()
		}
		s.expect(waits(), "2 0\n")
		ended := s.command(":")
		s.must(ended.Run())
		s.announce(ended.Process.Pid)
		s.expect(waits(), "2 0\n")
		s.announce(os.Getpid())
		s.expect(waits(), "2 99\n")
	})
}

// The older relay may end before that of the attach which takes over has started.
func TestRequestOutlastsTheGapBetweenRelays(t *testing.T) {
	inEachShell(t, func(s session) {
		older, unanswered := held()
		drop := s.attach(older)
		s.must(syscall.Mkfifo(s.folder+"/waiting", 0o600))
		_, wait := s.start(`await_relay
sleep() { [ "$1" != 0.1 ] || [ -n "$told" ] || { told=yes && echo >waiting; }; command sleep "$1"; }
ask_newest k 0 text && answer; echo 1<>waiting`, nil)
		<-unanswered
		s.announce(os.Getpid())
		waiting, err := os.OpenFile(s.folder+"/waiting", os.O_RDWR, 0)
		s.must(err)
		defer waiting.Close()
		drop()
		_, err = waiting.Read(make([]byte, 1))
		s.must(err)
		s.attach(Kinds{"k": {1024, func(_ context.Context, r *Request) { r.Answer(r.Body) }}})
		s.expect(wait(), "text\n")
	})
}

// A session keeps the opener of the release that started it, which asks and is answered in files.
func TestReleasedOpener(t *testing.T) {
	inEachShell(t, func(s session) {
		kinds, requests := held()
		s.attach(kinds)
		for want, reply := range map[string]func(*Request){"yes\n": func(r *Request) { r.Answer(nil) }, "no\n": func(r *Request) { r.Refuse("") }} {
			_, wait := s.start(`await_relay; printf url >link.$$; echo $$ >requests.$dl_relay; until [ -s answer.$$ ]; do sleep 0.01; done; cat answer.$$`, nil)
			r := <-requests
			s.expect(string(r.Body), "url")
			reply(r)
			s.expect(wait(), want)
		}
	})
}
