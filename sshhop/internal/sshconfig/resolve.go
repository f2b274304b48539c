package sshconfig

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"aid/sshhop/internal/capture"
	"aid/sshhop/internal/transport"
)

// Resolver resolves destinations for one caller.
type Resolver struct {
	// SSH is the system's ssh, or "" if there is none.
	SSH string
	// File is ssh's -F, as an absolute path.
	File    string
	Environ []string
	// Dir is what relative paths start from.
	Dir string
	// CacheDir may be unusable or "", which only makes Resolve slower.
	CacheDir string
	// Batch keeps the commands of "Match exec" off the terminal.
	Batch bool
}

// Query is a destination as it would stand on ssh's command line.
type Query struct {
	Host, User string
	Port       int
	// Jump is ssh's -J.
	Jump string
}

// Args spells q for ssh.
func (q Query) Args(file string) []string {
	var args []string
	if file != "" {
		args = append(args, "-F", file)
	}
	if q.User != "" {
		args = append(args, "-l", q.User)
	}
	if q.Port != 0 {
		args = append(args, "-p", strconv.Itoa(q.Port))
	}
	if q.Jump != "" {
		args = append(args, "-J", q.Jump)
	}
	return append(args, "--", q.Host)
}

// Resolve returns the settings for q.
func (r *Resolver) Resolve(ctx context.Context, q Query) (*Host, error) {
	text, err := r.settings(ctx, q)
	if err != nil {
		return nil, err
	}
	return r.host(q.Host, text)
}

func (r *Resolver) settings(ctx context.Context, q Query) (string, error) {
	if r.SSH == "" {
		return r.withoutSSH(q)
	}
	if text, ok := r.cached(q); ok {
		return text, nil
	}
	if info, err := os.Stat(r.File); err == nil && info.IsDir() { // ssh would read it as an empty file
		return "", transport.Fail(transport.StageConfig, "the ssh config %s is a folder", r.File).
			WithHint("name the config file in it")
	}
	start := time.Now()
	text, files, err := r.askSSH(ctx, q)
	if err == nil {
		r.remember(q, text, files, start)
	}
	return text, err
}

const (
	// resolveLimit bounds "ssh -G". It is long since a "Match exec" may be signing the user in.
	resolveLimit, batchResolveLimit = time.Minute, 10 * time.Second
	// pipeWait bounds the wait for a child of that ssh which still holds its output.
	pipeWait = 100 * time.Millisecond
)

// askSSH runs "ssh -G", and also returns the files that it read.
func (r *Resolver) askSSH(ctx context.Context, q Query) (text string, files []string, err error) {
	limit := resolveLimit
	if r.Batch {
		limit = batchResolveLimit
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()

	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, r.SSH, append([]string{"-v", "-G", "-T"}, q.Args(r.File)...)...)
	cmd.Env = append([]string{}, r.Environ...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if r.Batch {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	}
	wait, err := capture.Start(cmd, pipeWait)
	if err == nil {
		err = wait()
	}

	var complaint string
	for line := range strings.Lines(stderr.String()) {
		line = strings.TrimRight(line, "\r\n")
		if file, ok := strings.CutPrefix(line, "debug1: Reading configuration data "); ok {
			files = append(files, file)
		} else if complaint == "" && !strings.HasPrefix(line, "debug") && !strings.HasPrefix(line, "OpenSSH_") {
			complaint = line
		}
	}
	text = stdout.String()
	hint := "mend the ssh config until `ssh -G " + q.Host + "` works"
	switch {
	case ctx.Err() != nil:
		return "", nil, transport.Fail(transport.StageConfig, "reading the ssh config did not finish").
			WithHint("look for a `Match exec` that hangs")
	case err != nil:
		if complaint == "" {
			complaint = err.Error()
		}
		return "", nil, transport.Fail(transport.StageConfig, "ssh config: %s", complaint).WithHint(hint)
	case !complete(text):
		return "", nil, transport.Fail(transport.StageConfig, "%s -G printed no settings", r.SSH).WithHint(hint)
	}
	return text, files, nil
}

func complete(text string) bool {
	return strings.Contains(text, "\nhostname ") && strings.Contains("\n"+text, "\nuser ")
}
