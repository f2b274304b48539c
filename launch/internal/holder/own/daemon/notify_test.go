package daemon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"aid/launch/internal/activity"
)

// playQueue runs a queue through events, by the second at which they happen, with a line that takes so many seconds.
// An event is a change with nobody attached, one with a terminal ("a?"), or the confirmation of a number. It returns the runs.
func playQueue(events map[int]string, takes int) string {
	var (
		q            noticeQueue
		runs         []string
		wakes        time.Time
		runningUntil = -1
	)
	for second := range 100 {
		now := time.Unix(int64(second), 0)
		for event := range strings.FieldsSeq(events[second]) {
			if number, err := strconv.Atoi(event); err == nil {
				q.confirm(number)
			} else {
				name, attached := strings.CutSuffix(event, "?")
				q.add(now, notice{message: name}, attached)
			}
		}
		// As the notifier does, it asks only when it has a reason to.
		if second > runningUntil && (events[second] != "" || now.Equal(wakes)) {
			var next *notice
			if next, wakes = q.take(now); next != nil {
				runs, runningUntil = append(runs, fmt.Sprint(next.message, "@", second)), second+takes
			}
		}
		if second == runningUntil {
			q.ran(now)
			_, wakes = q.take(now)
		}
	}
	return strings.Join(runs, " ")
}

func TestWhenTheNotifyLineRuns(t *testing.T) {
	for name, c := range map[string]struct {
		events map[int]string
		takes  int
		want   string
	}{
		"at once, and once":                      {map[int]string{1: "a"}, 0, "a@1"},
		"for each that comes after the pause":    {map[int]string{1: "a", 6: "b", 30: "c"}, 0, "a@1 b@6 c@30"},
		"later for one within the pause":         {map[int]string{1: "a", 2: "b"}, 0, "a@1 b@6"},
		"for the latest of a burst":              {map[int]string{1: "a", 2: "b", 5: "c", 7: "d"}, 0, "a@1 c@6 d@11"},
		"after a line that hung":                 {map[int]string{1: "a", 9: "b", 15: "c"}, 20, "a@1 c@26"},
		"not for what a terminal confirms":       {map[int]string{1: "a?", 10: "1"}, 0, ""},
		"for what none confirms":                 {map[int]string{1: "a?", 12: "1"}, 0, "a@11"},
		"for what came after the confirmed":      {map[int]string{1: "a?", 2: "b? 1"}, 0, "b@12"},
		"although changes keep coming":           {map[int]string{1: "a?", 8: "b?", 16: "c?"}, 0, "a@11 b@18 c@26"},
		"never for an older after a newer":       {map[int]string{1: "a?", 2: "b"}, 0, "b@2"},
		"for one from before the terminal came":  {map[int]string{1: "a", 2: "b", 3: "c? 3"}, 0, "a@1 b@6"},
		"for a held one, also if it is the last": {map[int]string{1: "a", 2: "b", 3: "c?"}, 0, "a@1 b@6 c@13"},
	} {
		if got := playQueue(c.events, c.takes); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheMessageIsNeverAnOptionOrAFile(t *testing.T) {
	for text, want := range map[string]string{
		"@.env": " @.env", "<.env": " <.env", "- one - two": " - one - two", "mail a@b - <c>": "mail a@b - <c>",
		"\x00\n@.env\x00x": " @.env x", strings.Repeat("é", 1<<20): strings.Repeat("é", 199) + "…",
	} {
		what, _ := noticeOf(activity.Change{Kind: activity.Blocks, Reading: activity.Reading{Message: text}}, nil)
		same(t, "the message", asArgument(what.message), want)
	}
}

// runLine runs a script as the notify line, in a folder of its own, and returns what is stored of that.
func runLine(t *testing.T, seconds, dir, script string) (_ testHolder, failure string) {
	h := testHolder{t, t.TempDir()}
	self, err := os.Executable()
	check(t, errors.Join(err, os.Symlink(self, filepath.Join(h.dir, "dl-holder"))))
	check(t, os.WriteFile(filepath.Join(h.dir, notifyFile), []byte("an earlier failure, which was longer than any here\n"), 0o600))
	cmd := h.command("1", "run-notify", dir, seconds)
	cmd.Stdin = strings.NewReader(script)
	out, err := cmd.CombinedOutput()
	check(t, err)
	same(t, "the output", string(out), "")
	failure, _, _ = strings.Cut(h.await(notifyFile), "\n")
	return h, failure
}

func TestAFailureOfTheNotifyLineRepeatsNothingOfIt(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]string{
		`test "$PWD" = /`:              "",
		"echo secret; echo secret >&2": "",
		"echo secret >&2; exit 6":      "exit status 6",
		"secret":                       "exit status 127, a command was not found",
		"kill $$":                      "signal: terminated",
	} {
		_, got := runLine(t, "600", "no-such-folder", script)
		same(t, script, got, want)
	}
}

func TestAHungNotifyLineIsKilledWithItsChildren(t *testing.T) {
	t.Parallel()
	// On a busy machine the limit may pass before the child has started.
	for seconds := 1; ; seconds *= 2 {
		// Job control gives the child a process group of its own.
		h, failure := runLine(t, strconv.Itoa(seconds), ".", `trap '' HUP TERM; bash -c 'set -m; sleep 600 & echo $! >child; wait'`)
		same(t, "the failure", failure, fmt.Sprintf("killed after %d s", seconds))
		child := readPid(h.dir, "child")
		if child == 0 {
			continue
		}
		for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(endPoll) {
			all, err := listProcesses()
			check(t, err)
			if !slices.ContainsFunc(all, func(p process) bool { return p.pid == child }) {
				return
			}
		}
		t.Fatal("the child lives on", syscall.Kill(child, syscall.SIGKILL))
	}
}
