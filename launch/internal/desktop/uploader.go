package desktop

import (
	"bytes"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strconv"
	"strings"
	"unicode"

	"aid/launch/internal/console"
	"aid/launch/internal/desktop/clipboard"
	"aid/launch/internal/desktop/drop"
	"aid/launch/internal/localhost"
	"aid/launch/internal/textfile"
	"aid/sshhop"
)

//go:embed receive.sh
var receiveScript string

const (
	// maxFile is the largest file that is sent, in bytes.
	maxFile = 25 << 20
	// maxReply is more than a path or a complaint takes.
	maxReply = 8 << 10
)

// upload is a file to send.
type upload struct {
	// name is safe to paste.
	name string
	size int64
	open func() (io.ReadCloser, error)
}

// uploader finds the files that the user means, and takes them to the workspace.
type uploader struct {
	machine   localhost.Machine
	clipboard clipboard.Clipboard
	// start runs a command in the launch's folder.
	start   func(context.Context, sshhop.Command, sshhop.Streams) (*sshhop.Process, error)
	console *console.Subscription
}

func (u *uploader) fromClipboard(ctx context.Context) []upload {
	switch image, err := u.clipboard.Image(ctx, maxFile); {
	case errors.Is(err, clipboard.ErrTooLarge):
		return []upload{{name: "the image", size: maxFile + 1}}
	case err != nil:
		return nil
	default:
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(image.Data)), nil }
		return []upload{{name: "clipboard." + strings.TrimPrefix(image.Ext, "."), size: int64(len(image.Data)), open: open}}
	}
}

func (u *uploader) fromPaste(text string) (files []upload) {
	for _, file := range drop.Files(text, u.machine) {
		files = append(files, upload{name: file.Name, size: file.Size, open: func() (io.ReadCloser, error) { return os.Open(file.Path) }})
	}
	return files
}

// sendAll sends the files, and returns the input that gives the command their paths.
// If any fails, it tells the user, and returns nothing. It returns at once when ctx ends.
func (u *uploader) sendAll(ctx context.Context, files []upload) (input []byte) {
	for _, file := range files {
		if file.size > maxFile {
			u.console.Notify(file.name + " is over 25 MiB, and was not sent")
			return nil
		}
	}
	for i, file := range files {
		done := u.console.Progress(fmt.Sprintf("sending %s, %.1f MB; Ctrl-C cancels", file.name, float64(file.size)/1e6))
		there, err := u.sendUntilDone(ctx, file)
		done()
		if err != nil {
			u.console.Notify(file.name + " was not sent: " + err.Error())
			return nil
		}
		// Agents attach a paste only if it is one path, spelt as a terminal spells a drop.
		input = append(input, u.console.AsPaste(strings.ReplaceAll(there, " ", `\ `))...)
		// The path of a PDF stays text, which what is typed next must not join.
		if i < len(files)-1 || path.Ext(there) == ".pdf" {
			input = append(input, ' ')
		}
	}
	return input
}

// sendUntilDone does not wait for a transfer that is called off, as that takes round trips on a link that is full.
func (u *uploader) sendUntilDone(ctx context.Context, file upload) (there string, err error) {
	type result struct {
		there string
		err   error
	}
	sent := make(chan result, 1)
	go func() {
		there, err := u.send(ctx, file)
		sent <- result{there, err}
	}()
	select {
	case r := <-sent:
		if ctx.Err() == nil {
			return r.there, r.err
		}
	case <-ctx.Done():
	}
	return "", errors.New("it was cancelled")
}

// send copies a file to the launch's folder, and returns its path there.
func (u *uploader) send(ctx context.Context, file upload) (string, error) {
	content, err := file.open()
	if err != nil {
		return "", textfile.Cause(err)
	}
	defer content.Close()
	name := strings.ToLower(rand.Text()[:6]) + "-" + file.name
	var stdout, stderr strings.Builder
	cmd := script("dl-receive", receiveScript, name, strconv.FormatInt(file.size, 10))
	cmd.MaxOutput, cmd.Resumable = maxReply, true
	status, err := waitFor(u.start(ctx, cmd, sshhop.Streams{Stdin: io.LimitReader(content, file.size), Stdout: &stdout, Stderr: &stderr}))
	if err != nil {
		return "", err
	}
	// The path is typed into the command, so it must hold no key.
	there := strings.TrimSuffix(stdout.String(), "\n")
	if status != 0 || !path.IsAbs(there) || path.Base(there) != name || strings.ContainsFunc(there, unicode.IsControl) {
		complaint, _, _ := strings.Cut(stderr.String(), "\n")
		return "", fmt.Errorf("%s (status %d)", complaint, status)
	}
	return there, nil
}

func waitFor(process *sshhop.Process, err error) (status int, _ error) {
	if err != nil {
		return 0, err
	}
	return process.Wait()
}
