package shell

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"aid/sshhop/internal/transport"
	"aid/sshhop/shellword"
)

func TestProbeHeadStartReadsTheSameInEveryShell(t *testing.T) {
	const text = "'\"\\ \\\\ \\' !! !a \\047 \\0047 \\c %s $a `b` * ~\n#  two\tlines\n"
	nonce := NewNonce()
	command := ProbeHeadStart(nonce, "printf %s "+shellword.Quote(text)+"\n"+nonce.fill("dl_later() { echo later; }\n"))
	overEverySh(t, func(t *testing.T, sh string) {
		for _, login := range []string{sh, "bash", "zsh", "fish", "tcsh"} {
			if _, err := exec.LookPath(login); err != nil && os.Getenv("CI") != "true" {
				continue
			}
			cmd := exec.CommandContext(t.Context(), login, "-c", command)
			cmd.Env = []string{"PATH=" + filepath.Dir(sh) + ":/usr/bin:/bin", "HOME=" + t.TempDir()}
			cmd.Stdin = strings.NewReader("    " + transport.Line + "\n" + nonce.fill("dl_later\n"))
			if out, _ := cmd.CombinedOutput(); string(out) != Up(nonce)+text+"later\n" {
				t.Errorf("%s printed %q", login, out)
			}
		}
	})
}

// A new TCP connection sends 14 KB before it waits for an acknowledgement.
func TestHeadStartsFitOneFlight(t *testing.T) {
	probe := Probe{Nonce: NewNonce()}
	if size := len(ProbeHeadStart(probe.Nonce, probe.Begin()+probe.Try(Interactive)) + PtyHeadStart(probe.Nonce)); size > 13_500 {
		t.Errorf("they take %d bytes", size)
	}
}

// With a typed line in the way, bash's read might drop the supervisor and keep the launch.
func TestHandshakeWaitsOnceALineWasTyped(t *testing.T) {
	for _, typed := range []bool{false, true} {
		h := Handshake{Nonce: NewNonce(), Pty: true, Typed: typed}
		if _, _, done := h.Next([]byte(checked + transport.Ready + "\r\n")); done == typed {
			t.Errorf("with typed %v, done is %v", typed, done)
		}
	}
}
