package desktop

import (
	"context"
	_ "embed"
	"io"
	"path"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"aid/launch/internal/cksum"
	"aid/launch/internal/desktop/drop"
)

//go:embed compare.sh
var compareScript string

// compareWait is the longest that a drop waits to be compared with the copy.
const compareWait = 10 * time.Second

// Copy is the copy of a checkout that the command runs in. It is the zero value if there is none.
type Copy struct {
	// Checkout is the folder on this machine. It must come from this machine's own records.
	Checkout string
	// Top is the copy's folder in the workspace.
	Top string
}

// pathOf returns where the copy would have a file, or "" if that is none of the checkout's.
func (c Copy) pathOf(file drop.File) string {
	if c.Checkout == "" {
		return ""
	}
	name, ok := file.In(c.Checkout)
	// The path is typed into the command, so it must hold no key.
	if there := path.Join(c.Top, name); ok && path.IsAbs(there) && utf8.ValidString(there) && !strings.ContainsFunc(there, unicode.IsControl) {
		return there
	}
	return ""
}

// standing is how the copy's version of a file compares with the user's. It reads well after the file's name.
type standing string

const (
	outside standing = "" // the file is none of the checkout's
	same    standing = "is in the copy"
	differs standing = "differs in the copy"
	missing standing = "is not in the copy"
	unknown standing = "may not be in the copy"
	unread  standing = "may differ in the copy" // both are too large to compare while keys wait
)

// compare returns the standing of each file, whose path in the copy is that in paths. It takes one round
// trip. The workspace learns the names, and nothing of the content.
func (u *uploader) compare(ctx context.Context, files []drop.File, paths []string) []standing {
	defer u.console.Progress("looking for it in the copy; Ctrl-C cancels")()
	ctx, cancel := context.WithTimeout(ctx, compareWait)
	defer cancel()
	standings, err := untilDone(ctx, func() (standings []standing, _ error) {
		cmd := script("dl-compare", cksum.Function+compareScript, append([]string{strconv.Itoa(drop.MaxSize)}, paths...)...)
		answer, err := u.run(ctx, cmd, nil, maxReply+32*int64(len(paths)))
		for i, theirs := range strings.Fields(answer) {
			if i < len(files) {
				standings = append(standings, standingOf(ctx, files[i], theirs))
			}
		}
		return standings, err
	})
	if err != nil {
		standings = nil
	}
	for len(standings) < len(files) {
		standings = append(standings, unknown)
	}
	return standings
}

// standingOf compares a file with what compare.sh has said of it.
func standingOf(ctx context.Context, file drop.File, theirs string) standing {
	switch {
	case theirs == "none" || file.Info.IsDir() != (theirs == "folder"):
		return missing
	case file.Info.IsDir():
		return same
	case file.Info.Size() > drop.MaxSize && theirs == "large":
		return unread
	case file.Info.Size() > drop.MaxSize || theirs == "large":
		return differs
	}
	content, err := file.Open()
	if err != nil {
		return differs
	}
	defer content.Close()
	defer context.AfterFunc(ctx, func() { content.Close() })()
	var ours cksum.Hash
	if _, err := io.Copy(&ours, content); err != nil || ours.Sum() != theirs {
		return differs
	}
	return same
}
