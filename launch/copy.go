package launch

import (
	"context"
	"errors"
	"strings"

	"aid/launch/internal/fault"
	"aid/launch/internal/filecopy"
	"aid/launch/internal/job"
	"aid/launch/internal/localhost"
	"aid/launch/internal/repo/local"
	"aid/sshhop"
	"aid/sshhop/shellword"
)

// CopyOptions are the flags of dl cp.
type CopyOptions = filecopy.Options

// Copy copies files to or from a workspace. words are SRC... DST, which name the workspace in place of req.
func Copy(ctx context.Context, c Caller, req Request, words []string, options CopyOptions) error {
	line, err := filecopy.Parse(words, func(file string) bool { return localhost.Exists(c.machine().Abs(c.Dir, file)) })
	if err != nil {
		return err
	}
	req.Workspace, options.Quiet = line.Workspace, options.Quiet || !isTerminal(c.Stderr)
	copier := filecopy.Copier{Line: line, Options: options, Machine: c.machine(), UI: c.UI}
	pathsHere := []string{line.Destination}
	if line.IsUpload {
		pathsHere = line.Sources
	}
	for _, file := range pathsHere {
		if err := local.CheckLinks(c.machine(), file); err != nil {
			return fault.New(fault.Failed, "nothing was copied: %w", err).WithHint("dl follows no such link, since it could lead to any of your files")
		}
	}
	var listing *filecopy.Listing
	if line.IsUpload {
		if listing, err = copier.List(ctx); err != nil {
			return err
		}
	}
	return inJobFolder(ctx, c, req, func(ctx context.Context, t target, hop *sshhop.Hop) error {
		there, err := t.spec().Runner(ctx, t.site(hop))
		if err != nil {
			return err
		} else if line.IsUpload {
			return copier.Upload(ctx, there, listing, t.ws.Info().Label)
		}
		return copier.Download(ctx, there, t.ws.Info().Label)
	})
}

// inJobFolder is runJobVerb for a verb that means the workspace's own directory, unless the line names a job.
func inJobFolder(ctx context.Context, c Caller, req Request, verb func(context.Context, target, *sshhop.Hop) error) error {
	scope := job.Anywhere
	if req.Job == "" && !req.Flags.Here && req.Flags.Branch != nil {
		// The line cannot name a repository, so the branch is looked for in all of them.
		req.Job, req.Flags.Branch, scope = *req.Flags.Branch, nil, job.ByBranch
	}
	if req.Job == "" && !req.Flags.Here {
		return runVerb(ctx, c, req, func(ctx context.Context, t target) error {
			hop, err := connectToWork(ctx, t, req)
			if err != nil {
				return err
			}
			defer hop.Close()
			return verb(ctx, t, hop)
		})
	}
	err := runJobVerb(ctx, c, req, scope, verb)
	if failure, ok := errors.AsType[*fault.Error](err); ok && len(failure.Choices) > 0 {
		var flags []string
		for _, choice := range failure.Choices {
			flags = append(flags, shellword.Line([]string{"--name", choice[1]}))
		}
		return failure.WithChoices(nil).WithHint("choose with one of: " + strings.Join(flags, ", "))
	}
	return err
}
