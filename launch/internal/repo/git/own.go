package git

import (
	"context"
	"io"
	"strings"

	"aid/launch/internal/remote"
)

var (
	landFiles = []string{"lock.sh", "snapshot.sh", "prepare.sh", "replace.sh", "land.sh"}

	lookJob     = job{"look", []string{"snapshot.sh"}}
	sealJob     = job{"seal", []string{"snapshot.sh"}}
	settleJob   = job{"settle", landFiles}
	changeJob   = job{"change", landFiles}
	checkWayJob = job{"check_way", landFiles}
	checkJob    = job{"check_change", landFiles}
)

// Own is a checkout on this machine.
type Own struct {
	// Runner runs at its top.
	Runner remote.Runner
	GitDir string
}

// Look takes a snapshot, and changes nothing. untracked lists the untracked files to take, each ended by a NUL.
func (o Own) Look(ctx context.Context, untracked io.Reader) (State, error) {
	cmd := lookJob.command(o.GitDir)
	cmd.Stdin = untracked
	out, err := remote.Output(ctx, o.Runner, cmd)
	return parseAnswer(out).state, err
}

// Settle takes back a Change that was cut short.
func (o Own) Settle(ctx context.Context) (notes []string, err error) {
	answer, err := settleJob.run(ctx, o.Runner, o.GitDir)
	return answer.state.Notes, err
}

// Change takes the checkout from one snapshot to another. It fails, and changes nothing, unless HEAD,
// the index and each file in which the two differ are as in from.
//
// It moves the files that it replaces to a folder, and returns that folder's name. If originals is
// such a name, the files in it are written in place of git's versions. The notes come with a failure too.
func (o Own) Change(ctx context.Context, from, to Snapshot, originals string) (saved string, notes []string, err error) {
	answer, err := changeJob.run(ctx, o.Runner, o.GitDir, from.ID, from.Branch, to.ID, to.Branch, originals)
	return answer.state.Saved, answer.state.Notes, err
}

// CheckChange fails as Change would, and changes nothing.
func (o Own) CheckChange(ctx context.Context, from, to Snapshot, originals string) error {
	_, err := checkJob.run(ctx, o.Runner, o.GitDir, from.ID, to.ID, originals)
	return err
}

// CheckWay fails with the code InTheWay if a file that to adds is in the place of one that from lacks.
func (o Own) CheckWay(ctx context.Context, from, to Snapshot) error {
	_, err := checkWayJob.run(ctx, o.Runner, o.GitDir, from.ID, to.ID)
	return err
}

// Seal returns the ID of the snapshot with this HEAD, which may be "", and these trees.
func (o Own) Seal(ctx context.Context, head, staged, files string) (string, error) {
	out, err := remote.Output(ctx, o.Runner, sealJob.command(head, staged, files))
	return strings.TrimSpace(out), err
}
