package sshhop_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"aid/sshhop"
)

func stage(err error) sshhop.Stage {
	if failure, ok := errors.AsType[*sshhop.Error](err); ok {
		return failure.Stage
	}
	return ""
}

func TestAnswersComeBeforeTheCommand(t *testing.T) {
	for _, tty := range []bool{false, true} {
		for last, want := range map[string]sshhop.Stage{":": "", "hop_decline why": sshhop.StageDeclined} {
			var answers []string
			var out strings.Builder
			_, err := runLocally(t, sshhop.Command{
				Argv: []string{"pwd"}, Dirs: []string{"/"}, TTY: tty,
				Enter:  `echo noise >&2; hop_answer "$PWD"; cd /dev`,
				Setup:  `hop_answer "$(printf 'a\nb\r\n\036c')"; hop_answer ''; ` + last,
				Answer: func(text string) { answers = append(answers, text+out.String()) },
			}, sshhop.Streams{Stdout: &out, Stderr: &out})
			if stage(err) != want || !slices.Equal(answers, []string{"/", "a\nb\r\n\036c", ""}) {
				t.Errorf("pty %v, %s: answers %q, error %v", tty, last, answers, err)
			}
			if declined, ok := errors.AsType[*sshhop.DeclinedError](err); ok != (want != "") || ok && declined.Reason != "why" {
				t.Errorf("pty %v, %s: the cause is %#v", tty, last, declined)
			}
			if got := strings.TrimSpace(out.String()); got != "/dev" && want == "" || got != "" && want != "" {
				t.Errorf("pty %v, %s: output %q", tty, last, got)
			}
		}
	}
}

func TestInnerCommand(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	dir += "/it's a\n"
	if err := errors.Join(err, os.Mkdir(dir, 0o700)); err != nil {
		t.Fatal(err)
	}
	var answer string
	run := func(inner sshhop.Command) error {
		answer = ""
		_, err := runLocally(t, sshhop.Command{
			Argv: []string{"true"}, Inner: &inner, Answer: func(text string) { answer = text },
			Setup: `hop_answer "$hop_inner_dir|$A|$(printf %s "$hop_inner_script" | sh)"`,
		}, sshhop.Streams{})
		return err
	}
	err = run(sshhop.Command{Argv: []string{"sh", "-c", `echo "$PWD|$A|$B"`}, Dirs: []string{dir}, Env: []string{"A=it's $x"}, Setup: "export B=b"})
	if want := dir + "||" + dir + "|it's $x|b"; err != nil || answer != want {
		t.Errorf("got %q, error %v; want %q", answer, err, want)
	}
	if err := run(sshhop.Command{Argv: []string{"true"}, Env: []string{"A=a"}, Verify: `[ "$A" != a ] || hop_decline`}); stage(err) != sshhop.StageDeclined || answer != "" {
		t.Errorf("a check that fails: answer %q, error %v", answer, err)
	}
	for want, inner := range map[sshhop.Stage]sshhop.Command{
		sshhop.StageDir:      {Argv: []string{"true"}, Dirs: []string{"/", "missing"}},
		sshhop.StageNotFound: {Argv: []string{"missing"}},
	} {
		if err := run(inner); stage(err) != want || !strings.Contains(err.Error(), `"missing"`) || answer != "" {
			t.Errorf("%s: answer %q, error %v", want, answer, err)
		}
	}
}
