package cli

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"aid/launch"
)

// someFlags takes one launch flag of each type.
type someFlags struct {
	Branch                                           LaunchFlag `help:"a text of its own"`
	Force                                            bool       `help:"not a launch flag"`
	Transport, Env, TTY, Timeout, MaxOutput, NoShare LaunchFlag

	Flags launch.Flags `kong:"-"`
}

func TestLaunchFlagsAreParsedAsDeclared(t *testing.T) {
	var got someFlags
	g := New("test", &got)
	err := g.Parse(g.Scan(strings.Fields("-Tb\xff -e A=1,2 -e B --timeout 2 --max-output 1K --no-share --transport native --force")))
	want := launch.Flags{
		TTY: new(false), Branch: new("\xff"), Env: []string{"A=1,2", "B"},
		Timeout: 2 * time.Second, MaxOutput: 1024, NoShare: true, Transport: "native",
	}
	if err != nil || !got.Force || !reflect.DeepEqual(got.Flags, want) {
		t.Errorf("got %q, %v", got.Flags.Args(), err)
	}
	for arg, want := range map[string]string{"--rm": "unknown flag", "--transport=x": "expected one of", "-b": "needs a value"} {
		if err := g.Parse(g.Scan([]string{arg})); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", arg, err, want)
		}
	}
}

func TestLaunchFlagsKeepTheirHelpUnlessReplaced(t *testing.T) {
	help := strings.Join(strings.Fields(New("test", new(someFlags)).FlagTable()), " ")
	const want = "-b, --branch B a text of its own --force not a launch flag --transport auto|native|openssh how to speak SSH"
	if !strings.HasPrefix(help, want) {
		t.Errorf("got %q, want it to start with %q", help, want)
	}
}

// Scripts read these words, in this order, from aid --dry-run.
func TestArgsKeepTheReleasedOrder(t *testing.T) {
	want := strings.Fields(`--env=A --env=B --env-file=f --cwd=d --branch=b --no-tty --local-forward=l --remote-forward=r
		--persist --name=n --detach --batch --timeout=1m30s --max-output=1024 --ssh-config=c --transport=native --no-share
		--no-credentials --rm --devcontainer=x --verbose --dry-run`)
	line, err := parse(want...)
	if got := line.Args(); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}
