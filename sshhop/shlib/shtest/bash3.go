package shtest

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/creack/pty"
)

// Bash3 returns the path of an sh, in a folder of its own, that like a Mac's never sees a job stop. It is the
// build of bash 3.2 that DL_TEST_BASH names, or else a bash that claims that version and keeps job control off.
func Bash3(t *testing.T) string {
	t.Helper()
	sh := filepath.Join(t.TempDir(), "sh")
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	if build := os.Getenv("DL_TEST_BASH"); build != "" {
		err = os.Symlink(build, sh)
	} else {
		err = errors.Join(
			os.WriteFile(sh+".env", []byte("unset BASH_ENV; BASH_VERSION=3.2.57; set -T; trap 'set +m' DEBUG\n"), 0o600),
			os.WriteFile(sh, []byte("#!/bin/dash\nBASH_ENV=$0.env exec "+bash+` "$@"`+"\n"), 0o700),
		)
	}
	if err != nil {
		t.Fatal(err)
	}
	return sh
}

// RunInBash3 runs a [Bash3] with some arguments on a terminal, in the folder dir, and returns its exit status.
func RunInBash3(t *testing.T, dir string, args ...string) int {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, Bash3(t), args...)
	cmd.Dir = dir
	terminal, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	go io.Copy(io.Discard, terminal) //nolint:errcheck // it ends with the shell
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}
