package credentials

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"aid/sshhop/environ"
)

// fillLimit is how long the user's helper may take.
const fillLimit = 20 * time.Second

var (
	errNoLogin = errors.New("the credential helper where dl runs has none")
	errNoGit   = errors.New("there is no git where dl runs")
	errTooSlow = errors.New("the credential helper where dl runs did not answer in time")
)

// login is all of a helper's answer that goes to the workspace. A refresh token, for one, does not.
type login struct{ username, password string }

// String is the login as git reads it from a helper.
func (l login) String() string { return "username=" + l.username + "\npassword=" + l.password + "\n" }

// fill asks git here. It runs in the root directory and so in no repository, whose config a
// workspace may have written. With no terminal, askpass program or display, it can ask no question.
func (l *Lender) fill(ctx context.Context, q query) (login, error) {
	git := environ.LookPath(l.environ, "git")
	if git == "" {
		return login{}, errNoGit
	}
	ctx, cancel := context.WithTimeout(ctx, fillLimit)
	defer cancel()
	select {
	case l.fills <- struct{}{}:
		defer func() { <-l.fills }()
	case <-ctx.Done():
		return login{}, errTooSlow
	}
	cmd := exec.CommandContext(ctx, git, "-c", "credential.interactive=false", "credential", "fill")
	cmd.Dir, cmd.Stdin = "/", strings.NewReader(q.String())
	cmd.Env = append(
		environ.Without(l.environ, "GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "SSH_ASKPASS", "DISPLAY", "WAYLAND_DISPLAY", "GPG_TTY"),
		// An empty GIT_ASKPASS also overrides core.askPass. WSLENV carries a variable to a helper that is a Windows program.
		"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never", "BROWSER=false",
		"WSLENV="+strings.TrimPrefix(environ.Get(l.environ, "WSLENV")+":GCM_INTERACTIVE", ":"),
	)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	var out strings.Builder
	cmd.Stdout, cmd.WaitDelay = &out, time.Second
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return login{}, errTooSlow
	case cmd.ProcessState == nil:
		return login{}, fmt.Errorf("git cannot be run where dl runs: %w", err)
	case !cmd.ProcessState.Success():
		return login{}, errNoLogin
	}
	var found login
	for line := range strings.SplitSeq(out.String(), "\n") {
		switch key, value, _ := strings.Cut(line, "="); key {
		case "username":
			found.username = value
		case "password":
			found.password = value
		}
	}
	return found, nil
}
