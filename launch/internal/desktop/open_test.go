package desktop

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A quick login ends its launch before dl has answered. The opener must not stay behind, waiting.
func TestOpenerEndsWithItsFolder(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder := t.TempDir()
	opener, fifo := filepath.Join(folder, "open"), filepath.Join(folder, "requests.1")
	must(errors.Join(
		os.WriteFile(opener, []byte(openScript), 0o600),
		os.WriteFile(filepath.Join(folder, "relay"), []byte("1\n"), 0o600),
		syscall.Mkfifo(fifo, 0o600),
	))
	requests, err := os.OpenFile(fifo, os.O_RDWR, 0)
	must(err)
	defer requests.Close()

	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", opener, "https://example.com")
	cmd.Stderr = &stderr
	must(cmd.Start())
	_, err = bufio.NewReader(requests).ReadString('\n')
	must(err)
	must(os.RemoveAll(folder))
	if err := cmd.Wait(); err == nil || !strings.Contains(stderr.String(), "the launch has ended") {
		t.Errorf("the opener ended with %v, and said %q", err, stderr.String())
	}
}
