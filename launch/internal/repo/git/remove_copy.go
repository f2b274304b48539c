package git

import (
	"context"
	"slices"

	"aid/launch/internal/remote"
)

var removeCopyJob = job{"remove_copy", slices.Concat(removeFiles, []string{"copy.sh", "remove_copy.sh"})}

// Remove deletes the copy. Without force, it spares one that is in use or that holds
// work which was neither sent nor pulled.
func (c Copy) Remove(ctx context.Context, r remote.Runner, force bool) (Removal, error) {
	return c.remove(ctx, r, removeCopyJob, force)
}

// RemoveOrphan is Remove for a copy whose checkout is gone. Only what a remote has counts as saved, and carried files are kept.
func (c Copy) RemoveOrphan(ctx context.Context, r remote.Runner, force bool) (Removal, error) {
	return c.remove(ctx, r, removeCopyJob.with("orphan"), force)
}

// JudgeOrphan finds what would stop RemoveOrphan.
func (c Copy) JudgeOrphan(ctx context.Context, r remote.Runner) (Obstacles, error) {
	removal, err := c.remove(ctx, r, removeCopyJob.with("orphan", "judging"), false)
	return removal.Obstacles, err
}

func (c Copy) remove(ctx context.Context, r remote.Runner, j job, force bool) (Removal, error) {
	args := c.args()
	if force {
		args = c.args("force")
	}
	answer, err := j.run(ctx, r, args...)
	return answer.removal, err
}
