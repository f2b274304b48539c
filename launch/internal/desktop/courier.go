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

// parcel is a file to send.
type parcel struct {
	// name is safe to paste.
	name string
	size int64
	open func() (io.ReadCloser, error)
}

// courier finds the files that the user means, and takes them to the workspace.
type courier struct {
	machine   localhost.Machine
	clipboard clipboard.Clipboard
	// start runs a command in the launch's folder.
	start   func(context.Context, sshhop.Command, sshhop.Streams) (*sshhop.Process, error)
	notices *notices
}

func (c *courier) fromClipboard(ctx context.Context) []parcel {
	switch image, err := c.clipboard.Image(ctx, maxFile); {
	case errors.Is(err, clipboard.ErrTooLarge):
		return []parcel{{name: "the image", size: maxFile + 1}}
	case err != nil:
		return nil
	default:
		open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(image.Data)), nil }
		return []parcel{{name: "clipboard." + strings.TrimPrefix(image.Ext, "."), size: int64(len(image.Data)), open: open}}
	}
}

func (c *courier) fromPaste(text string) (parcels []parcel) {
	for _, file := range drop.Files(text, c.machine) {
		parcels = append(parcels, parcel{name: file.Name, size: file.Size, open: func() (io.ReadCloser, error) { return os.Open(file.Path) }})
	}
	return parcels
}

// deliver sends the files, and returns the input that gives the command their paths.
// If any fails, it tells the user, and returns nothing. It returns at once when ctx ends.
func (c *courier) deliver(ctx context.Context, parcels []parcel) (input []byte) {
	for _, p := range parcels {
		if p.size > maxFile {
			c.notices.add(p.name + " is over 25 MiB, and was not sent")
			return nil
		}
	}
	for i, p := range parcels {
		done := c.notices.progress(fmt.Sprintf("sending %s, %.1f MB; Ctrl-C cancels", p.name, float64(p.size)/1e6))
		there, err := c.sendUntilDone(ctx, p)
		done()
		if err != nil {
			c.notices.add(p.name + " was not sent: " + err.Error())
			return nil
		}
		// Agents attach a paste only if it is one path, spelt as a terminal spells a drop.
		input = append(input, c.notices.asPaste(strings.ReplaceAll(there, " ", `\ `))...)
		// The path of a PDF stays text, which what is typed next must not join.
		if i < len(parcels)-1 || path.Ext(there) == ".pdf" {
			input = append(input, ' ')
		}
	}
	return input
}

// sendUntilDone does not wait for a transfer that is called off, as that takes round trips on a link that is full.
func (c *courier) sendUntilDone(ctx context.Context, p parcel) (there string, err error) {
	type result struct {
		there string
		err   error
	}
	sent := make(chan result, 1)
	go func() {
		there, err := c.send(ctx, p)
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
func (c *courier) send(ctx context.Context, p parcel) (string, error) {
	content, err := p.open()
	if err != nil {
		return "", textfile.Cause(err)
	}
	defer content.Close()
	name := strings.ToLower(rand.Text()[:6]) + "-" + p.name
	var stdout, stderr strings.Builder
	cmd := script("dl-receive", receiveScript, name, strconv.FormatInt(p.size, 10))
	cmd.MaxOutput, cmd.Resumable = maxReply, true
	status, err := waitFor(c.start(ctx, cmd, sshhop.Streams{Stdin: io.LimitReader(content, p.size), Stdout: &stdout, Stderr: &stderr}))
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
