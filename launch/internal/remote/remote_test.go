package remote

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	"aid/sshhop"
)

func localRunner(t *testing.T) HopRunner {
	t.Helper()
	options := sshhop.Options{Environ: []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()}}
	hop, err := sshhop.New(t.Context(), sshhop.Destination{Local: true}, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(hop.Close)
	return HopRunner{Hop: hop}
}

func script(text string) Command { return Script("test", FailFunction+text) }

func TestFailuresAreTyped(t *testing.T) {
	place := localRunner(t)
	for text, want := range map[string]Error{
		`fail busy "it is in use"`:                        {"busy", "it is in use"},
		`fail removed`:                                    {"removed", ""},
		`x=$(fail inner why) || fail outer`:               {"inner", "why"},
		`yes warning | head -n 50000 >&2; fail late why`:  {"late", "why"},
		`fail remote https://me:sesame@example.com/a.git`: {"remote", ""},
		`echo 'fatal: no such ref' >&2; exit 128`:         {"", "no such ref"},
		`exit 3`: {"", "exit status 3"},
	} {
		out, err := Output(t.Context(), place, script("echo so far; "+text))
		got, ok := errors.AsType[*Error](err)
		if !ok || out != "so far\n" || got.Code != want.Code || !strings.HasPrefix(got.Reason, want.Reason) || strings.Contains(got.Reason, "sesame") {
			t.Errorf("%s: got %q and %#v, want %+v", text, out, err, want)
		}
	}
}

func TestTalk(t *testing.T) {
	place := localRunner(t)
	refusal := errors.New("refused here")
	answer := func(s *Stream) error {
		_, err := s.Answer()
		return err
	}
	for _, c := range []struct {
		name, text string
		talk       func(*Stream) error
		want       string
	}{
		{"an exchange", `read -r word; echo "$word"; echo; [ "$(cat)" = bye ]`, func(s *Stream) error {
			s.Say("hello\n")
			if lines, err := s.Lines(1); err != nil || lines[0] != "hello" {
				return errors.New("no echo")
			}
			s.Finish(strings.NewReader("bye"))
			_, err := io.Copy(io.Discard, s)
			return err
		}, ""},
		{"the script fails first", `fail busy why`, func(s *Stream) error {
			_, err := s.Line()
			return err
		}, "why"},
		{"the script fails last", `echo over; cat; fail busy late`, answer, "late"},
		{"dl gives up", `exec sleep 600`, func(*Stream) error { return refusal }, refusal.Error()},
		{"no end", `echo key text`, answer, "cut short"},
		{"a long line that ends like an answer", `printf '%016384dover\n' 0`, answer, "cut short"},
		{"endless", `exec yes "$(printf %01000d 0)"`, answer, "too long"},
	} {
		err := Talk(t.Context(), place, script(c.text), c.talk)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestFeedBlamesThisSide(t *testing.T) {
	broken := errors.New("cannot read the pack")
	for _, noticed := range []bool{true, false} {
		s := Start(t.Context(), RunnerFunc(func(_ context.Context, cmd Command) error {
			_, _ = io.Copy(io.Discard, cmd.Stdin)
			if noticed {
				return &Error{Reason: "early EOF"}
			}
			_, err := io.WriteString(cmd.Stdout, "over\n")
			return err
		}), Command{})
		defer s.Close()
		if _, err := s.Feed(func(io.Writer) error { return broken }); !errors.Is(err, broken) {
			t.Errorf("the script noticed: %t; got %v, want %v", noticed, err, broken)
		}
	}
}
