package filecopy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path"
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
	// readOnlyFile lists the folders of an archive that are to be read-only.
	readOnlyFile = "read-only"
)

// isHidden reports whether name is that of a receiver's hidden folder, which no copy takes along.
func isHidden(name string) bool {
	matches, _ := path.Match(".dl-cp.????????", name)
	return matches
}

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
	isFolder, isLink bool
	// isSource means that the destination is read-only, so the receiver runs in its subfolder
	// that has the source's name, and the source's contents go straight into that.
	isSource bool
}

// receive starts the script, in the mode "tar" or "staged". If the destination is read-only and has the
// folder that is to be merged, it starts in that folder. The caller must call Wait.
func (c Copier) receive(ctx context.Context, there remote.Runner, mode string, to location, where string) (*receiver, error) {
	r, err := startReceiver(ctx, there, mode, to, where)
	name := locate(c.Sources[0]).name
	if failure, ok := errors.AsType[*remote.Error](err); ok && failure.Code == "unwritable" && c.Recursive && len(c.Sources) == 1 && name != "" {
		below := location{start: to.start, folder: to.path() + "/", name: name}
		if r, err := startReceiver(ctx, there, mode, below, where); err == nil {
			if r.isSource = r.isFolder && !r.isLink; r.isSource {
				return r, nil
			}
			_ = r.Wait()
		}
	}
	return r, explain(err, where)
}

// startReceiver starts the script. If the destination is a link to a file, it starts again for that file.
func startReceiver(ctx context.Context, r remote.Runner, mode string, to location, where string) (*receiver, error) {
	const maxLinks, maxTarget = 40, 8 << 10
	for range maxLinks {
		stream := remote.Start(ctx, r, script(receiveScript, mode, to.start, to.path(), to.folder))
		line, err := stream.Line()
		if err != nil {
			return nil, cmp.Or(stream.Wait(), err)
		} else if kind, stage, _ := strings.Cut(line, " "); kind != "link" {
			found := target{location: to, isFolder: kind != "other", isLink: kind == "linked-folder"}
			return &receiver{Stream: stream, target: found, stage: stage, where: where}, nil
		}
		next, err := io.ReadAll(io.LimitReader(stream, maxTarget))
		if err = cmp.Or(stream.Wait(), err); err != nil {
			return nil, err
		}
		to = to.follow(strings.TrimSuffix(string(next), "\n"))
	}
	return nil, refusal("name the file itself", "the destination %s leads through too many links", where)
}

// finish has write give the script the rest of its input, and waits until the files are in place.
func (c Copier) finish(r *receiver, write func(io.Writer) error) error {
	answer, err := r.Feed(write)
	for key, text := range remote.Fields(answer) {
		count, folder, _ := strings.Cut(text, " ")
		n, _ := strconv.Atoi(count)
		note := fmt.Sprintf("replaced %s; what was there is kept in %s %s", files(n), folder, r.where)
		if key == "beside" {
			c.UI.Warn(note + ", since the home directory could not take it")
		} else if key == "replaced" && (!c.Quiet || err != nil) {
			c.UI.Note(note)
		}
	}
	return explain(err, r.where)
}

// nameFor returns the name that a source gets, or "" if what it holds goes straight into the folder.
func (t target) nameFor(source string, isFolder bool) (string, error) {
	switch {
	case t.isSource && !isFolder:
		return "", refusal("name another destination", "the folder %s is in the way", quote(t.name))
	case t.isSource:
		return "", nil
	case t.isFolder:
		return source, nil
	case t.slash && !isFolder:
		return "", t.notFolder()
	}
	return t.name, nil
}

// into returns the folder that takes the files.
func (t target) into() string {
	if t.isFolder {
		return t.path()
	}
	return t.folder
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
