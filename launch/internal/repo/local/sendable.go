package local

import (
	"context"
	"strings"

	"aid/launch/internal/fault"
)

// CheckSendable refuses a repository of which a copy would be incomplete.
func (o Outgoing) CheckSendable(ctx context.Context) error {
	if o.repo.HasGitmodules() { // Submodules judges its gitlinks
		return nil
	}
	entries, err := o.repo.git.run(ctx, "ls-files", "--stage", "-z")
	if err != nil {
		return err
	}
	for entry := range strings.SplitSeq(entries, "\x00") {
		_, file, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, "160000 ") && o.repo.HasRepositoryAt(file) {
			return fault.New(fault.NoLaunch, "--here cannot send %s, which is a repository inside this one, and is in no .gitmodules", file).
				WithHint("make it a submodule with git submodule add, or take it out with git rm --cached and ignore it")
		}
	}
	return nil
}
