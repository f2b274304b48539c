package local

import (
	"context"
	"path/filepath"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/localhost"
)

// CheckSendable refuses a repository of which a copy would be incomplete.
func (o Outgoing) CheckSendable(ctx context.Context) error {
	entries, err := o.repo.git.run(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		_, file, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, "160000 ") && localhost.Exists(filepath.Join(o.repo.Top, file, ".git")) {
			return refuse("a repository with submodules, such as "+file, "work in a clone there, with -b; or empty that one with git submodule deinit")
		}
	}
	return nil
}

func refuse(what, hint string) error {
	return fault.New(fault.NoLaunch, "--here cannot send %s", what).WithHint(hint)
}
