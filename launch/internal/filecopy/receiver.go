package filecopy

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"aid/launch/internal/program"
	"aid/launch/internal/remote"
)

// The entries of a receiver's hidden folder.
const (
	newFolder = "new"
	countFile = "count"
)

// receiver is a running receive.sh, which has made its hidden folder.
type receiver struct {
	*remote.Stream
	target
	// stage is the name of the hidden folder, and where says "here" or "on WS".
	stage, where string
}

// target is the destination, and what was found there.
type target struct {
	location
	isFolder bool
}

// startReceiver starts the script, in the mode "tar" or "staged". The caller must call Wait.
func startReceiver(ctx context.Context, r remote.Runner, mode string, to location, where string) (*receiver, error) {
	stream := remote.Start(ctx, r, script(receiveScript, mode, to.start, to.path(), to.folder))
	line, err := stream.Line()
	if err != nil {
		return nil, explain(cmp.Or(stream.Wait(), err), where)
	}
	kind, stage, _ := strings.Cut(line, " ")
	return &receiver{Stream: stream, target: target{to, kind == "folder"}, stage: stage, where: where}, nil
}

// finish has write give the script the rest of its input, and waits until the files are in place.
func (c Copier) finish(r *receiver, write func(io.Writer) error) error {
	answer, err := r.Feed(write)
	for key, text := range remote.Fields(answer) {
		if count, folder, _ := strings.Cut(text, " "); key == "replaced" && (!c.Quiet || err != nil) {
			n, _ := strconv.Atoi(count)
			c.UI.Note(fmt.Sprintf("replaced %s; what was there is kept in %s %s", files(n), folder, r.where))
		}
	}
	return explain(err, r.where)
}

// nameFor returns the name that a source gets, or "" if what it holds goes straight into the folder.
func (t target) nameFor(source string, isFolder bool) (string, error) {
	switch {
	case t.isFolder:
		return source, nil
	case t.slash && !isFolder:
		return "", t.notFolder()
	}
	return t.name, nil
}

func (t target) notFolder() error {
	return refusal("make it first; several sources, or a slash at its end, need a folder", "the destination %s is no folder", quote(t.name))
}

// runHere is a [remote.Runner] for this machine. The script has a process group of its own and is never
// killed, so that it can clear up whatever becomes of dl. It ends when its input does.
func (c Copier) runHere(_ context.Context, command remote.Command) error {
	var stderr strings.Builder
	cmd := exec.Command("/bin/sh", command.Argv[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = c.Machine.Environ, command.Stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	go func() {
		_, _ = io.Copy(stdin, command.Stdin)
		stdin.Close()
	}()
	if err = cmd.Run(); err != nil && cmd.ProcessState != nil {
		return program.Exited(cmd.ProcessState.ExitCode(), stderr.String())
	}
	return err
}
