package capture

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// run runs a script. Its descriptor 3 is a pipe that stays open until the test ends.
func run(t *testing.T, script string, stdout, stderr io.Writer, linger time.Duration) error {
	t.Helper()
	hold, release, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer hold.Close()
	t.Cleanup(func() { release.Close() })
	cmd := exec.CommandContext(t.Context(), "/bin/sh", "-c", script)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = stdout, stderr, []*os.File{hold}
	wait, err := Start(cmd, linger)
	if err != nil {
		t.Fatal(err)
	}
	return wait()
}

// slowWriter stands for a reader that gets no CPU time for a while.
type slowWriter struct{ text strings.Builder }

func (w *slowWriter) Write(data []byte) (int, error) {
	time.Sleep(200 * time.Millisecond)
	return w.text.Write(data)
}

func TestLateReaderGetsEverything(t *testing.T) {
	const twoWrites = "echo first; sleep 0.05; echo second"
	for name, script := range map[string]string{
		"alone":                  twoWrites,
		"a child holds the pipe": "read -r _ <&3 & " + twoWrites,
	} {
		var stdout slowWriter
		if err := run(t, script, &stdout, nil, 0); err != nil || stdout.text.String() != "first\nsecond\n" {
			t.Errorf("%s: got %q, %v", name, stdout.text.String(), err)
		}
	}
}

func TestChildThatNeverStopsWriting(t *testing.T) {
	var stdout bytes.Buffer
	if err := run(t, "yes >&2 & echo done", &stdout, io.Discard, 0); err != nil || stdout.String() != "done\n" {
		t.Errorf("got %q, %v", &stdout, err)
	}
}

func TestChildMayAddToTheOutput(t *testing.T) {
	var stdout bytes.Buffer
	if err := run(t, "(sleep 0.05; echo late) & echo early", &stdout, nil, time.Minute); err != nil || !strings.Contains(stdout.String(), "late\n") {
		t.Errorf("got %q, %v", &stdout, err)
	}
}

func TestFailureKeepsTheOutputInOrder(t *testing.T) {
	var both slowWriter
	err := run(t, "echo 1; echo 2 >&2; echo 3; exit 7", &both, &both, 0)
	if err == nil || err.Error() != "exit status 7" || both.text.String() != "1\n2\n3\n" {
		t.Errorf("got %q, %v", both.text.String(), err)
	}
}
