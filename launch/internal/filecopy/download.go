package filecopy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"aid/launch/internal/remote"
	"aid/launch/internal/tarstream"
	"aid/launch/internal/textfile"
)

// Download fetches the sources. Relative paths start where there runs its commands.
func (c Copier) Download(ctx context.Context, there remote.Runner, label string) error {
	// The receiver outlasts a signal, so that dl ends only when the hidden folder has gone.
	r, err := c.receive(context.WithoutCancel(ctx), remote.RunnerFunc(c.runHere), "staged", c.locateHere(c.Destination), "here")
	if err != nil {
		return err
	}
	defer r.Wait() //nolint:errcheck // finish has reported any failure
	if !r.isFolder && len(c.Sources) > 1 {
		return r.notFolder()
	}
	stage := r.into() + "/" + r.stage
	root, err := os.OpenRoot(stage + "/" + newFolder)
	if err != nil {
		return err
	}
	defer root.Close()

	m, stop := c.startMeter("copying from "+label, 0)
	u := &unpacker{root: root, to: r.target, stage: r.stage, recursive: c.Recursive, meter: m}
	err = c.fetch(ctx, there, u)
	if stop(); err != nil {
		return explain(err, "on "+label)
	}
	if err := os.WriteFile(stage+"/"+countFile, fmt.Appendln(nil, u.count), 0o600); err != nil {
		return refusal(hintSpace, "cannot write here: %w", textfile.Cause(err))
	}
	if err := c.finish(r, func(io.Writer) error { return nil }); err != nil {
		return err
	}
	return u.left.report(c.UI, "a link or a .git is copied if you name it as a source; dl pull brings commits")
}

// fetch runs send.sh, and gives u all that it writes.
func (c Copier) fetch(ctx context.Context, there remote.Runner, u *unpacker) error {
	args := []string{"files"}
	if c.Recursive {
		args[0] = "folders"
	}
	for _, source := range c.Sources {
		l := locate(source)
		name := "./" + l.name
		if l.slash {
			name += "/"
		}
		args, u.asked = append(args, l.start, l.folder, shellPattern(l.folder), name, shellPattern(name)), append(u.asked, l.name)
	}
	err := remote.Talk(ctx, there, script(sendScript, args...), func(s *remote.Stream) error { return tarstream.Each(s, u.add) })
	if failure, ok := errors.AsType[*remote.Error](err); ok && failure.Code == "socket" && u.failure == nil {
		u.left.add(failure.Reason, notOrdinary)
	} else if u.failure != nil && !errors.Is(u.failure, io.ErrUnexpectedEOF) {
		return u.failure
	} else if err != nil {
		return err
	}
	return u.finish()
}
