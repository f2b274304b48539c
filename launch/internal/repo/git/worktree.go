package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"aid/launch/internal/devpod"
	"aid/launch/internal/remote"
	"aid/sshhop/shellword"
)

// Worktree is the worktree for one branch.
type Worktree struct {
	Branch string
	// Dir is its folder, if a listing has given that. Otherwise it is the one that dl would make for Branch.
	Dir string
	// Nested keeps it inside the repository's folder, which in a container is
	// the only one that outlives a rebuild.
	Nested bool
	// Carry has the patterns of the ignored files that a new worktree gets from the main
	// checkout. With AlwaysCarry, so does an old one that lacks them.
	Carry       []string
	AlwaysCarry bool
}

// Checkout is where a branch was found or put.
type Checkout struct {
	// Dir is the worktree's counterpart of the directory that the shell ran in.
	Dir string
	// Top is the worktree's folder. It is empty for a checkout that dl did not make.
	Top  string
	Made bool
	// BranchedFrom is what the branch was started from, if it is a new one.
	BranchedFrom string
	// Notes are what the user would not expect.
	Notes []string
}

// Removal is the outcome of removing a worktree. It was removed unless it has Obstacles.
type Removal struct {
	Obstacles
	// Keeps is the branch that a refused worktree is on, which --force would leave.
	Keeps string
	// Left is a folder with the files that could not be deleted, if there are any.
	Left string
	// Notes are what the user would not expect.
	Notes []string
	// KeptIn is the folder to which the files that git does not have were moved, if there were any.
	KeptIn string
}

// Kept is the line that tells the user of KeptIn, or "".
func (r Removal) Kept() string {
	if r.KeptIn == "" {
		return ""
	}
	return "files that git does not have are kept for 14 days in " + r.KeptIn
}

// Teller is how a Removal is told to the user.
type Teller interface {
	Warn(msg string)
	Note(msg string)
}

// Tell gives the notes, and says what was kept or left of the place, which is a copy or a worktree.
func (r Removal) Tell(place string, ui Teller) {
	for _, note := range r.Notes {
		ui.Warn(note)
	}
	if kept := r.Kept(); kept != "" {
		ui.Note(kept)
	}
	if r.Left != "" {
		ui.Warn("cannot delete all of the " + place + "; finish there with: sudo rm -rf " + shellword.Quote(r.Left))
	}
}

// vanished is the code for a worktree that git knows, but whose folder was moved or deleted by hand.
const vanished remote.Code = "vanished"

// Ensure finds or makes the worktree, and finishes one whose making was cut short.
func (w Worktree) Ensure(ctx context.Context, r remote.Runner) (Checkout, error) {
	when := "new"
	if w.AlwaysCarry {
		when = "always"
	}
	args := slices.Concat(w.args(), []string{when}, w.Carry)
	answer, err := ensureJob.run(ctx, r, args...)
	// This is rare, so the guard's scripts do not travel with every launch.
	if remote.CodeOf(err) == vanished {
		if _, err = forgetJob.run(ctx, r, w.args()...); err == nil {
			answer, err = ensureJob.run(ctx, r, args...)
		}
	}
	return answer.checkout, err
}

// EnterIfReady returns code for a command's Enter, which goes from the repository to the
// worktree if Ensure would have nothing to do or to say. Otherwise it fails.
// library is what that code needs. The code after it finds the worktree's folder in [EnteredTop].
func (w Worktree) EnterIfReady() (enter, library string) {
	job := `set -- ` + shellword.Line(w.args()) + `; eval "$dl_ready" </dev/null 2>/dev/null`
	const second = "'\ntop '"
	return `dl_found=$(` + job + `) && dl_top=${dl_found#*` + second + `} dl_found=${dl_found%` + second + `*} && cd "${dl_found#dir }" 2>/dev/null`,
		"dl_ready=" + shellword.Quote(readyJob.script())
}

// EnteredTop is a word of sh for the folder of the worktree that the code of EnterIfReady has entered.
const EnteredTop = `"$dl_top"`

// Folder is the folder that Remove would delete. It may not exist.
func (w Worktree) Folder(ctx context.Context, r remote.Runner) (string, error) {
	answer, err := findJob.run(ctx, r, w.args()...)
	return answer.checkout.Dir, err
}

// Remove deletes the worktree. Without force, it spares one that is in use or
// that holds unsaved work.
func (w Worktree) Remove(ctx context.Context, r remote.Runner, force bool) (Removal, error) {
	job := removeJob
	if force {
		job = discardJob
	}
	answer, err := job.run(ctx, r, w.args()...)
	return answer.removal, err
}

// Judge finds what would stop Remove.
func (w Worktree) Judge(ctx context.Context, r remote.Runner) (Obstacles, error) {
	answer, err := removeJob.with("judging").run(ctx, r, w.args()...)
	return answer.removal.Obstacles, err
}

// args are the arguments of locate, in place.sh.
func (w Worktree) args() []string {
	return []string{w.Branch, cmp.Or(w.Dir, FolderFor(w.Branch)), place(w.Nested)}
}

// FolderFor names the folder of a branch's worktree or copy.
func FolderFor(branch string) string {
	// The hash keeps feat/x from feat-x, and from Feat/X where case is ignored.
	sum := sha256.Sum256([]byte(branch))
	return devpod.FolderID(strings.ReplaceAll(branch, "/", "-")) + "-" + hex.EncodeToString(sum[:3])
}

// BranchOf is the reverse of FolderFor. It tries guesses and what the folder's name suggests, and returns "" if none is right.
func BranchOf(folder string, guesses ...string) string {
	stem := folder[:max(strings.LastIndexByte(folder, '-'), 0)]
	for _, branch := range append(guesses, stem, strings.Replace(stem, "-", "/", 1), strings.ReplaceAll(stem, "-", "/")) {
		if branch != "" && FolderFor(branch) == folder {
			return branch
		}
	}
	return ""
}

func place(nested bool) string {
	if nested {
		return "nested"
	}
	return "apart"
}
