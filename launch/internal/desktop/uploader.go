package desktop

import (
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"unicode"

	"aid/launch/internal/console"
	"aid/launch/internal/desktop/clipboard"
	"aid/launch/internal/desktop/drop"
	"aid/launch/internal/localhost"
	"aid/launch/internal/screen"
	"aid/sshhop"
)

//go:embed receive.sh
var receiveScript string

// maxReply is more than a path or a complaint takes.
const maxReply = 8 << 10

// upload is a file to send.
type upload struct {
	// name is safe to paste.
	name string
	size int64
	read func() ([]byte, error)
}

func uploadOf(name string, content []byte) upload {
	return upload{name: name, size: int64(len(content)), read: func() ([]byte, error) { return content, nil }}
}

// uploader finds the files that the user means, and takes them to the workspace.
type uploader struct {
	machine   localhost.Machine
	clipboard clipboard.Clipboard
	copy      Copy
	// checkLinks is as in Options.
	checkLinks func(path string) error
	// start runs a command in the launch's folder.
	start   func(context.Context, sshhop.Command, sshhop.Streams) (*sshhop.Process, error)
	console *console.Subscription
}

// fromClipboard decides what Ctrl-V does while nothing is on offer.
func (u *uploader) fromClipboard(ctx context.Context) action {
	file := upload{name: "the image", size: drop.MaxSize + 1}
	switch held, err := u.clipboard.Read(ctx, drop.MaxSize); {
	case errors.Is(err, clipboard.ErrTooLarge):
	case errors.Is(err, clipboard.ErrTimedOut):
		return action{followUp: func() *offer {
			u.console.Notify(err.Error() + "; try again, or drop the file")
			return nil
		}}
	case err != nil:
		return action{}
	case len(held.Files) > 0:
		return u.fromCopiedFiles(held.Files)
	default:
		file = uploadOf("clipboard"+held.Ext, held.Image)
	}
	return action{replace: func(ctx context.Context) (input []byte) {
		if items := []*item{{File: drop.File{Name: file.name, Image: true}}}; u.sendItems(ctx, items, []upload{file}) {
			input, _ = u.pasteAll(items)
		}
		return input
	}}
}

// fromCopiedFiles treats files that were copied in a file manager as a drop of them.
func (u *uploader) fromCopiedFiles(paths []string) action {
	text := drop.Paste(paths)
	if len(text) > drop.MaxPaste {
		u.console.Notify(fmt.Sprintf("the clipboard's %d files are too many to paste; use dl cp", len(paths)))
		return action{}
	}
	act := u.fromPaste(text)
	if act.replace == nil {
		act.replace = func(context.Context) []byte { return []byte(u.console.AsPaste(text)) }
	}
	return act
}

// sendAll sends the files, and returns their paths there. If any fails, it
// tells the user, and returns none. It returns at once when ctx ends.
func (u *uploader) sendAll(ctx context.Context, files []upload) (paths []string, ok bool) {
	for _, file := range files {
		if file.size > drop.MaxSize {
			u.console.Notify(fmt.Sprintf("%s %v, and was not sent", file.name, drop.ErrTooLarge))
			return nil, false
		}
	}
	for _, file := range files {
		done := u.console.Progress(fmt.Sprintf("sending %s, %.1f MB; Ctrl-C cancels", file.name, float64(file.size)/1e6))
		there, err := untilDone(ctx, func() (string, error) { return u.send(ctx, file) })
		done()
		if err != nil {
			u.console.Notify(file.name + " was not sent: " + err.Error())
			return nil, false
		}
		paths = append(paths, there)
	}
	return paths, true
}

// untilDone does not wait for work that is called off, as that takes round trips on a link that is full.
func untilDone[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		result, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		if ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
	}
	return none, errors.New("it was cancelled")
}

// send copies a file to the launch's folder, and returns its path there.
func (u *uploader) send(ctx context.Context, file upload) (string, error) {
	content, err := file.read()
	if err != nil {
		return "", fmt.Errorf("it %w", err)
	}
	name := strings.ToLower(rand.Text()[:6]) + "-" + file.name
	answer, err := u.run(ctx, script("dl-receive", receiveScript, name, strconv.Itoa(len(content))), bytes.NewReader(content), maxReply)
	if err != nil {
		return "", err
	}
	// The path is typed into the command, so it must hold no key.
	there := strings.TrimSuffix(answer, "\n")
	if !path.IsAbs(there) || path.Base(there) != name || strings.ContainsFunc(there, unicode.IsControl) {
		return "", errors.New("the workspace gave no usable path for it")
	}
	return there, nil
}

// run runs a command in the launch's folder, and returns its output of at most limit bytes.
func (u *uploader) run(ctx context.Context, cmd sshhop.Command, stdin io.Reader, limit int64) (string, error) {
	var stdout, stderr strings.Builder
	cmd.MaxOutput, cmd.Resumable = limit, true
	status, err := waitFor(u.start(ctx, cmd, sshhop.Streams{Stdin: stdin, Stdout: &stdout, Stderr: &stderr}))
	if err != nil {
		return "", err
	}
	if status != 0 {
		complaint, _, _ := strings.Cut(stderr.String(), "\n")
		return "", fmt.Errorf("%s (status %d)", complaint, status)
	}
	return stdout.String(), nil
}

func waitFor(process *sshhop.Process, err error) (status int, _ error) {
	if err != nil {
		return 0, err
	}
	return process.Wait()
}

func (u *uploader) columns() (columns int) {
	u.console.View(func(v screen.View) { columns = v.Size().Columns })
	return columns
}
