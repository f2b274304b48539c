package git

import (
	"context"
	"io"
	"strconv"
	"strings"

	"aid/launch/internal/remote"
)

// RemovedFolder is the folder, in dl's data folder, that keeps the files which a removal would have destroyed.
const RemovedFolder = "removed.v1"

// CannotKeep is the code of a removal that stopped because it could not write to RemovedFolder.
const CannotKeep remote.Code = "keep"

var (
	expireJob = job{"expire", []string{"keep.sh"}}
	packJob   = job{"pack_files", []string{"keep.sh"}}
)

// Expire deletes what has had its 14 days in a RemovedFolder.
func Expire(ctx context.Context, r remote.Runner, removed string) error {
	_, err := expireJob.run(ctx, r, removed)
	return err
}

// Pack writes files, which are absolute paths, as one tar archive or several in a row. If they
// take over limit bytes, it fails with TooLarge, and the largest file as the reason.
func Pack(ctx context.Context, r remote.Runner, files []string, limit int64, to io.Writer) error {
	names := "." + strings.Join(files, "\x00.") + "\x00"
	cmd := packJob.command(strconv.FormatInt(limit>>10, 10))
	cmd.Stdin, cmd.Stdout = strings.NewReader(names), to
	return remote.Run(ctx, r, cmd)
}
