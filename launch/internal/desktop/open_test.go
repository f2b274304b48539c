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

// A link that is asked for just as another attach takes over goes to that one's relay.
func TestOpenerFollowsANewerRelay(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	folder := t.TempDir()
	startRelay := func(pid string) *bufio.Reader {
		fifo := filepath.Join(folder, "requests."+pid)
		must(syscall.Mkfifo(fifo, 0o600))
		requests, err := os.OpenFile(fifo, os.O_RDWR, 0)
		must(err)
		t.Cleanup(func() { requests.Close() })
		must(errors.Join(os.WriteFile(folder+"/next", []byte(pid+"\n"), 0o600), os.Rename(folder+"/next", folder+"/relay")))
		return bufio.NewReader(requests)
	}
	must(os.WriteFile(folder+"/open", []byte(openScript), 0o600))
	older := startRelay("1")
	cmd := exec.CommandContext(t.Context(), "sh", folder+"/open", "https://example.com")
	must(cmd.Start())
	_, err := older.ReadString('\n')
	must(err)
	newer := startRelay("2")
	go func() {
		if id, err := newer.ReadString('\n'); err == nil {
			_ = os.WriteFile(folder+"/answer."+strings.TrimSpace(id), []byte("yes\n"), 0o600) // the opener then fails
		}
	}()
	must(cmd.Wait())
}
