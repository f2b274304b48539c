package credentials

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

// laptop is a scratch home with the real git, and a Lender for git.test.
type laptop struct {
	*Lender
	home  string
	noted []string
}

// newLaptop has the shell line as its credential helper, which first saves its request in the file "asked".
func newLaptop(t *testing.T, helper string, environ ...string) *laptop {
	l := &laptop{home: t.TempDir()}
	err := errors.Join(
		os.WriteFile(l.home+"/helper", []byte(`cat >"$HOME/asked"; `+helper), 0o600),
		os.WriteFile(l.home+"/.gitconfig", []byte("[credential]\nhelper = !sh ~/helper\nuseHttpPath = true\n[core]\naskPass = echo\n"), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	environ = append(environ, "HOME="+l.home, "PATH="+os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1")
	l.Lender = NewLender([]string{"git.test"}, environ, func(note string) { l.noted = append(l.noted, note) })
	return l
}

const (
	plain    = "protocol=https\nhost=git.test\n"
	hasLogin = `printf 'username=me\npassword=a=b c\noauth_refresh_token=more\n'`
)

func TestWhatReachesTheHelper(t *testing.T) {
	for request, want := range map[string]string{
		plain:                                 plain,
		"protocol=https\nhost=GIT.test:443\n": plain,
		plain + "path=My Project/é.git\nusername=me@work.test\n":              plain + "path=My Project/é.git\nusername=me@work.test\n",
		plain + "url=https://other.test\npassword=x\ncapability[]=authtype\n": plain,
		plain + "path=a\rhost=other.test\n":                                   plain,
		plain + "path=a/../b\n":                                               plain,
		plain + "username=a\rhost=other.test\n":                               "",
		plain + "username=other.test/\n":                                      "",
		plain + "host=other.test\n":                                           "",
		"protocol=http\nhost=git.test\n":                                      "",
		"host=git.test\n":                                                     "",
		"protocol=https\n":                                                    "",
		"url=https://git.test\n":                                              "",
		"protocol=https\nhost=git.test:8443\n":                                "",
		"protocol=https\nhost=git.test.other.test\n":                          "",
		"protocol=https\nhost=sub.git.test\n":                                 "",
		"protocol=https\nhost=git.test@other.test\n":                          "",
		"protocol=https\nhost=git.test\rhost=other.test\n":                    "",
		"protocol=https\nhost=g\u0130t.test\n":                                "",
	} {
		l := newLaptop(t, hasLogin)
		got, err := l.lend(t.Context(), request)
		asked, _ := os.ReadFile(l.home + "/asked")
		if string(asked) != want || (err == nil) != (want != "") || len(l.noted) != 1 {
			t.Errorf("%q: the helper got %q, want %q; error %v, notes %q", request, asked, want, err, l.noted)
		}
		if err == nil && got.String() != "username=me\npassword=a=b c\n" {
			t.Errorf("%q: the workspace gets %q", request, got)
		}
	}
}

// However a reader splits lines, a query has the one protocol and the one host.
func TestQueryHidesNoField(t *testing.T) {
	pieces := []string{"\n", "\r", "\x00", "\u2028", "\u0085", "\xff", "=", "/", "a", "\npath=", "\nusername=", "host=b", "url=c", "protocol=http"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		request := plain
		for range random.IntN(6) {
			request += pieces[random.IntN(len(pieces))]
		}
		q, err := parseQuery(request)
		if rest := q.path + q.username; err == nil && strings.Trim(rest, "a/") != "" {
			t.Fatalf("%q becomes %q", request, q)
		}
	}
}

func TestNoQuestionIsAsked(t *testing.T) {
	// As an askpass program, echo would answer with its question.
	l := newLaptop(t, `echo "$GCM_INTERACTIVE $(git config credential.interactive) $DISPLAY$GPG_TTY" >~/mode`, "GIT_ASKPASS=echo", "SSH_ASKPASS=echo", "DISPLAY=:0", "GPG_TTY=x")
	if got, err := l.lend(t.Context(), plain); !errors.Is(err, errNoLogin) {
		t.Errorf("got %q, %v", got, err)
	}
	if mode, _ := os.ReadFile(l.home + "/mode"); string(mode) != "never false \n" {
		t.Errorf("the helper ran with %q", mode)
	}
}

func TestNoRepositorysConfigIsRead(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	err := errors.Join(
		os.MkdirAll(".git/objects", 0o700), os.Mkdir(".git/refs", 0o700), os.WriteFile(".git/HEAD", []byte("ref: refs/heads/main\n"), 0o600),
		os.WriteFile(".git/config", []byte("[credential]\nhelper =\n"), 0o600),
	)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := newLaptop(t, hasLogin, "GIT_DIR="+dir+"/.git").lend(t.Context(), plain); err != nil {
		t.Error(err)
	}
}

func TestStuckHelperIsEnded(t *testing.T) {
	l := newLaptop(t, "exec sleep 600 >~/fifo")
	if err := syscall.Mkfifo(l.home+"/fifo", 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, timeUp := context.WithCancel(t.Context())
	failed := make(chan error)
	go func() {
		_, err := l.fill(ctx, query{host: "git.test"})
		failed <- err
	}()
	fifo, err := os.Open(l.home + "/fifo")
	if err != nil {
		t.Fatal(err)
	}
	defer fifo.Close()
	timeUp()
	_, _ = io.Copy(io.Discard, fifo) // it ends with the helper
	if err := <-failed; !errors.Is(err, errTooSlow) {
		t.Error(err)
	}
}

func TestNotesCountEveryUseWithoutFlooding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var shown []string
		n := notes{show: func(text string) { shown = append(shown, text) }}
		for range 100 {
			n.add("a")
		}
		n.add("b")
		time.Sleep(2 * notePeriod)
		for range 4 {
			n.add("a")
		}
		want := []string{"a", "a", "a", "b", "a (100 times in all)", "a", "a", "a", "a (104 times in all)"}
		if got := slices.Concat(shown, n.close(false)); !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}
