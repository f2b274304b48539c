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
	args := c.args()
	if force {
		args = c.args("force")
	}
	answer, err := removeCopyJob.run(ctx, r, args...)
	return answer.removal, err
}
