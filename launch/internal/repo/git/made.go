package git

import (
	"context"
	"path"
	"strconv"
	"strings"
	"time"

	"aid/launch/internal/remote"
)

var listMadeJob = job{"list_made", []string{"root.sh", "copy.sh", "made.sh"}}

// Made is a copy or a worktree that dl has made in a workspace.
type Made struct {
	Dir    string
	IsCopy bool
	// Repository is a copy's [Copy.Repository], or the folder of a worktree's repository.
	Repository string
	// On is the branch that is checked out, and Sent the one that a copy was last sent. Either may be empty.
	On, Sent string
	// Bytes and Changed are set only if they were measured. Changed is when git or dl last wrote there.
	Bytes   int64
	Changed time.Time
}

// Listing is all that dl has left in a workspace's git folders.
type Listing struct {
	Made []Made
	// Removed has each RemovedFolder that is not empty.
	Removed []string
}

// ListMade lists a workspace. nested is as for a Worktree. Measuring reads every folder, and so is slow.
func ListMade(ctx context.Context, r remote.Runner, nested, measure bool) (Listing, error) {
	args := []string{place(nested)}
	if measure {
		args = append(args, "measure")
	}
	out, err := remote.Output(ctx, r, listMadeJob.command(args...))
	if remote.CodeOf(err) == NoGit {
		err = nil // without git, dl makes nothing
	}
	return parseListing(out), err
}

func parseListing(out string) (l Listing) {
	m := new(Made) // lines before the first folder go nowhere
	for key, text := range remote.Fields(out) {
		switch key {
		case "copy", "worktree":
			l.Made = append(l.Made, Made{Dir: text, IsCopy: key == "copy", Repository: path.Base(path.Dir(text))})
			m = &l.Made[len(l.Made)-1]
		case "gitdir":
			if !m.IsCopy { // it is COMMON/worktrees/NAME
				m.Repository = strings.TrimSuffix(path.Dir(path.Dir(text)), "/.git")
			}
		case "head":
			_, m.On, _ = strings.Cut(text, "ref: refs/heads/")
		case "sent":
			_, m.Sent, _ = strings.Cut(text, " ")
		case "used":
			if seconds, err := strconv.ParseInt(text, 10, 36); err == nil {
				m.Changed = time.Unix(seconds, 0).UTC()
			}
		case "size":
			size, _, _ := strings.Cut(text, "\t")
			kib, _ := strconv.ParseInt(size, 10, 50) // 0 if du has failed
			m.Bytes = kib << 10
		case "removed":
			l.Removed = append(l.Removed, text)
		}
	}
	return l
}
