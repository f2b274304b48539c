package git

import "aid/launch/internal/remote"

// The codes that the scripts give to fail.
const (
	GitFailed    remote.Code = ""              // git or another program failed, with words of its own
	NoGit        remote.Code = "no-git"        // git is not installed
	NoLFS        remote.Code = "no-lfs"        // git-lfs is not installed
	NoRepository remote.Code = "no-repository" // the directory is not in a repository
	ReadOnly     remote.Code = "read-only"     // the repository cannot be written
	Locked       remote.Code = "lock"          // the repository's lock cannot be taken
	Busy         remote.Code = "busy"          // an earlier job's git is still at work
	Disowned     remote.Code = "disowned"      // the worktree's folder is unknown to the repository
	BadBranch    remote.Code = "branch"        // the branch cannot be used, or has no worktree of dl's
	Damaged      remote.Code = "damaged"       // a checkout cannot be read
	Outside      remote.Code = "outside"       // only git inside the container can tell
	NoCopy       remote.Code = "no-copy"       // the repository has not been sent there
	TooLarge     remote.Code = "too-large"     // the untracked files are over the limit
	InTheWay     remote.Code = "in-the-way"    // an ignored file would be overwritten; the reason is its path
	Edited       remote.Code = "edited"        // a file that was to be replaced is not as the snapshot has it; the reason is its path
	Hidden       remote.Code = "hidden"        // an uncommitted change is to a file that git is told to overlook; the reason is its path
	Changed      remote.Code = "changed"       // the checkout has changed since the job's snapshot
)

// Hint is the user's next step after a job on a worktree has failed with code.
func Hint(code remote.Code) string {
	switch code {
	case NoGit:
		return "install it, as with: sudo apt install git, or brew install git"
	case NoLFS:
		return "install it, as with: sudo apt install git-lfs, or brew install git-lfs"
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
