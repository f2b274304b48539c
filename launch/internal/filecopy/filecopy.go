// Package filecopy copies files and folders between this machine and a workspace, for dl cp.
//
// Start with [Parse], then [Copier.Upload] or [Copier.Download]. Either way the files travel as tar, gather in a
// hidden folder at the destination, and are moved into place by receive.sh. Being a process of its own,
// that script also clears the folder away if dl is killed.
package filecopy

import (
	_ "embed" // for the scripts
	"errors"
	"fmt"
	"path"

	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
	"aid/launch/internal/remote"
)

var (
	//go:embed common.sh
	commonScript string
	//go:embed send.sh
	sendScript string
	//go:embed receive.sh
	receiveScript string
)

// UI is how this package reports what it is doing.
type UI interface {
	Warn(msg string)
	Note(msg string)
	Progress(msg string) (done func())
	Detail(line string)
}

// Options are the flags of dl cp.
type Options struct {
	Recursive bool
	// Quiet leaves out the progress, and the note on replaced files.
	Quiet bool
	// Carry has patterns for the secret-looking files in a folder that may be sent.
	Carry []string
}

// Copier carries out one Line.
type Copier struct {
	Line
	Options
	Machine localhost.Machine
	UI      UI
}

// script is the command for one of the scripts. It has no time limit, since a copy may be of any size.
func script(text string, args ...string) remote.Command {
	cmd := remote.FileScript(commonScript+text, args...)
	cmd.Timeout = 0
	return cmd
}

// leftOut is the parts of a folder that were not copied, each with its reason.
type leftOut []string

func (l *leftOut) add(name, reason string) { *l = append(*l, quote(name)+", "+reason) }

// report names the first few, and returns the error for a copy that is otherwise done.
func (l leftOut) report(ui UI, hint string) error {
	const named = 20
	if len(l) == 0 {
		return nil
	}
	for _, line := range l[:min(len(l), named)] {
		ui.Warn("left out " + line)
	}
	return fault.New(fault.Failed, "copied all but %s", files(len(l))).WithHint(hint)
}

func files(n int) string {
	if n == 1 {
		return "1 file"
	}
	return fmt.Sprintf("%d files", n)
}

// quote makes any name short and printable.
func quote(name string) string { return fmt.Sprintf("%.200q", name) }

// refusal is the error for a copy that has changed nothing.
func refusal(hint, format string, args ...any) error {
	return fault.New(fault.Failed, "nothing was copied: "+format, args...).WithHint(hint)
}

const (
	hintRecursive = "add -r to copy a folder"
	hintChanged   = "copy it again when nothing writes to it, or make a copy of it first"
	hintApart     = "copy them one at a time, under different names"
	hintSpace     = "check the free space and the permissions, and run it again"
)

// explain words the failure of a script. where is "here" or "on WS".
func explain(err error, where string) error {
	failure, ok := errors.AsType[*remote.Error](err)
	if !ok {
		return err
	}
	name := quote(path.Clean(failure.Reason)) + " " + where
	switch failure.Code {
	case "no-tar":
		return refusal("install tar there", "there is no tar %s", where)
	case "missing":
		return refusal("check the path; a relative one starts where a launch would", "there is no %s", name)
	case "unreadable":
		return refusal("check its permissions", "cannot read %s", name)
	case "folder":
		return refusal(hintRecursive, "%s is a folder", name)
	case "special":
		return refusal("read it with: dl WS -- cat PATH", "%s is no ordinary file", name)
	case "changed":
		return refusal(hintChanged, "a file in %s changed while it was read", name)
	case "no-folder":
		return refusal("check the path, or make the folder first", "there is no folder %s", name)
	case "unwritable":
		return refusal("check its permissions; a file is replaced by a new one, so its folder must be writable", "cannot write in the folder %s", name)
	case "cut":
		return refusal("run it again", "only a part arrived %s", where)
	case "folded":
		return refusal(hintApart, "two names differ only by case or Unicode form, and the disk %s takes them for one", where)
	case "namesake":
		return refusal("rename or remove one of them", "%s would replace a name that differs only by case or Unicode form", name)
	case "in-the-way":
		return refusal("remove it, or name another destination; a file, a folder or a link replaces only its own kind", "%s is in the way", name)
	case "unsaved":
		return refusal("make room, or remove those files yourself", "cannot save the files %s that would be replaced: %s", where, failure.Reason)
	case "move":
		return fault.New(fault.Failed, "not all files %s could be moved into place: %s", where, failure.Reason).WithHint(hintSpace)
	}
	return refusal(hintSpace, "%s, %s", where, failure.Reason)
}
