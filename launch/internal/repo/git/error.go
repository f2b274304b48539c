package git

import (
	"errors"
	"strings"

	"aid/launch/internal/program"
	"aid/launch/internal/spelling"
)

// Code says why a job failed.
type Code string

// The codes that the scripts give to fail.
const (
	GitFailed    Code = ""              // git or another program failed, with words of its own
	NoGit        Code = "no-git"        // git is not installed
	NoRepository Code = "no-repository" // the directory is not in a repository
	ReadOnly     Code = "read-only"     // the repository cannot be written
	Locked       Code = "lock"          // the repository's lock cannot be taken
	Busy         Code = "busy"          // an earlier job's git is still at work
	Disowned     Code = "disowned"      // the worktree's folder is unknown to the repository
	BadBranch    Code = "branch"        // the branch cannot be used, or has no worktree of dl's
	Damaged      Code = "damaged"       // a checkout cannot be read
	Outside      Code = "outside"       // only git inside the container can tell
	NoCopy       Code = "no-copy"       // the repository has not been sent there
	TooLarge     Code = "too-large"     // the untracked files are over the limit
	InUse        Code = "in-use"        // a process works in the copy that was to be changed
	InTheWay     Code = "in-the-way"    // an ignored file would be overwritten; the reason is its path
	Edited       Code = "edited"        // a file that was to be replaced is not as the snapshot has it; the reason is its path
	Hidden       Code = "hidden"        // an uncommitted change is to a file that git is told to overlook; the reason is its path
	Changed      Code = "changed"       // the checkout has changed since the job's snapshot
)

// Error is a job that ran and failed. Any other error is the Shell's own.
type Error struct {
	Code   Code
	Reason string
}

func (e *Error) Error() string { return e.Reason }

// Hint is the user's next step after a job on a worktree has failed.
func (e *Error) Hint() string {
	switch e.Code {
	case NoGit:
		return "install it, as with: sudo apt install git"
	case NoRepository:
		return "name a repository, as in host:src/api or with --cwd"
	case ReadOnly:
		return "check that folder's owner and mode"
	case Locked:
		return "if no other launch is preparing a worktree there, delete that file"
	case Busy:
		return "try again when it has finished"
	case Disowned:
		return "save what you need from that folder, then move or delete it"
	case CannotKeep:
		return "make room there, or add --force to delete them"
	case Damaged:
		return "look for yourself, then add --force"
	default:
		return "git branch --all and git worktree list, run there, show what the repository has"
	}
}

func asError(err error) error {
	exited, ok := errors.AsType[*program.RunError](err)
	if !ok {
		return err
	}
	for line := range strings.Lines(exited.Stderr) {
		if text, ok := strings.CutPrefix(line, "dl-git-failure "); ok {
			code, reason, _ := strings.Cut(strings.TrimSpace(text), " ")
			return &Error{Code: Code(code), Reason: spelling.Redact(reason)}
		}
	}
	return &Error{Code: GitFailed, Reason: exited.Error()}
}
