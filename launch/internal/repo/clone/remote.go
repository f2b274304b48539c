package clone

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"aid/launch/internal/fault"
	"aid/launch/internal/program"
	"aid/launch/internal/spelling"
	"aid/launch/internal/state"
)

// answerTime bounds the wait for a remote, unless the user is being asked something.
const answerTime = 30 * time.Second

// remote is what was last learnt of a repository.
type remote struct {
	DefaultBranch string `json:"default_branch"`
}

func (s Store) remote(repo spelling.Repo) state.File[remote] {
	return state.File[remote]{Path: s.cache(repo) + ".json", Version: 1}
}

// KnownDefault is the repository's default branch as last seen, or "".
func (s Store) KnownDefault(repo spelling.Repo) (string, error) {
	seen, err := s.remote(repo).Read()
	return seen.DefaultBranch, err
}

// AskDefault asks the remote for its default branch, and remembers the answer.
func (s Store) AskDefault(ctx context.Context, repo spelling.Repo) (string, error) {
	_, branch, err := s.reach(ctx, repo)
	if err != nil {
		return "", err
	}
	return branch, s.remote(repo).Update(ctx, func(r *remote) error {
		r.DefaultBranch = branch
		return nil
	})
}

// reach finds the first of repo's URLs that answers, and its default branch.
func (s *Store) reach(ctx context.Context, repo spelling.Repo) (url, branch string, err error) {
	if s.Git.Path == "" {
		return "", "", fault.New(fault.NoLaunch, "git is not installed").WithHint("install it, as with: sudo apt install git")
	}
	url, refs, failures := s.listHead(ctx, repo.URLs())
	// A question cannot share the terminal with a progress line, so the first try has none.
	if s.Asking != nil && slices.ContainsFunc(failures, needsAnswer) {
		s.Asking()
		s.Git.Terminal = true
		url, refs, failures = s.listHead(ctx, repo.URLs())
	}
	if url == "" {
		return "", "", fault.New(fault.NoLaunch, "cannot reach %s: %w", repo.Key(), failures[0]).
			WithHint("check its name, and that git can clone it; a folder here is spelt ./folder")
	}
	_, head, _ := strings.Cut(refs, "ref: refs/heads/")
	branch, _, _ = strings.Cut(head, "\t")
	if spelling.CheckBranch(branch) != nil {
		return "", "", fault.New(fault.NoLaunch, "%s has no default branch", repo.Key()).
			WithHint("push a first commit to its default branch")
	}
	return url, branch, nil
}

func (s Store) listHead(ctx context.Context, urls []string) (url, refs string, failures []error) {
	for _, url := range urls {
		refs, err := s.lsRemote(ctx, url)
		if err == nil {
			return url, refs, nil
		}
		failures = append(failures, err)
	}
	return "", "", failures
}

func (s Store) lsRemote(ctx context.Context, url string) (string, error) {
	if !s.Git.Terminal {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, answerTime, errors.New("it gave no answer"))
		defer cancel()
	}
	return s.Git.Output(ctx, "ls-remote", "--symref", "--", url, "HEAD")
}

func needsAnswer(err error) bool {
	failure, ok := errors.AsType[*program.RunError](err)
	return ok && slices.ContainsFunc([]string{"could not read Username", "could not read Password", "Host key verification failed", "Permission denied"},
		func(sign string) bool { return strings.Contains(failure.Stderr, sign) })
}
