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
	found, err := s.reach(ctx, repo)
	if err != nil {
		return "", err
	}
	return found.defaultBranch, s.remote(repo).Update(ctx, func(r *remote) error {
		r.DefaultBranch = found.defaultBranch
		return nil
	})
}

// listing is what a remote says of itself.
type listing struct {
	url, defaultBranch string
	// pullHead is the commit at the head of the pull request that was asked for.
	pullHead string
}

// reach finds the first of repo's URLs that answers. It fails if the remote lacks
// a default branch, or the pull request that repo names.
func (s *Store) reach(ctx context.Context, repo spelling.Repo) (listing, error) {
	if s.Git.Path == "" {
		return listing{}, fault.New(fault.NoLaunch, "git is not installed").WithHint("install it, as with: sudo apt install git, or brew install git")
	}
	found, failures := s.list(ctx, repo)
	// A question cannot share the terminal with a progress line, so the first try has none.
	if s.Asking != nil && slices.ContainsFunc(failures, needsAnswer) {
		s.Asking()
		s.Git.Terminal = true
		found, failures = s.list(ctx, repo)
	}
	switch pull, isPull := repo.Pull(); {
	case found.url == "":
		hint := "a folder here is spelt ./folder"
		if isPull {
			hint = "if the link is to a repository and not a " + pull.Forge.Noun + ", end it with .git"
		}
		return listing{}, fault.New(fault.NoLaunch, "cannot reach %s: %w", repo.Key(), failures[0]).
			WithHint("check its name, and that git can clone it; " + hint)
	case isPull && found.pullHead == "":
		return listing{}, fault.New(fault.NoLaunch, "%s has no %s", repo.Key(), pull).
			WithHint("check the number; git finds no " + pull.Ref() + " there")
	case spelling.CheckBranch(found.defaultBranch) != nil:
		return listing{}, fault.New(fault.NoLaunch, "%s has no default branch", repo.Key()).
			WithHint("push a first commit to its default branch")
	}
	return found, nil
}

// list asks each of repo's URLs until one answers.
func (s Store) list(ctx context.Context, repo spelling.Repo) (_ listing, failures []error) {
	refs := []string{"HEAD"}
	pull, isPull := repo.Pull()
	if isPull {
		refs = append(refs, pull.Ref())
	}
	for _, url := range repo.URLs() {
		out, err := s.lsRemote(ctx, url, refs)
		if err != nil {
			failures = append(failures, err)
			continue
		}
		found := listing{url: url}
		for line := range strings.SplitSeq(out, "\n") {
			value, ref, _ := strings.Cut(line, "\t")
			if branch, ok := strings.CutPrefix(value, "ref: refs/heads/"); ok && ref == "HEAD" {
				found.defaultBranch = branch
			} else if isPull && ref == pull.Ref() {
				found.pullHead = value
			}
		}
		return found, nil
	}
	return listing{}, failures
}

func (s Store) lsRemote(ctx context.Context, url string, refs []string) (string, error) {
	if !s.Git.Terminal {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, answerTime, errors.New("it gave no answer"))
		defer cancel()
	}
	return s.Git.Output(ctx, append([]string{"ls-remote", "--symref", "--", url}, refs...)...)
}

func needsAnswer(err error) bool {
	failure, ok := errors.AsType[*program.RunError](err)
	return ok && slices.ContainsFunc([]string{"could not read Username", "could not read Password", "Host key verification failed", "Permission denied"},
		func(sign string) bool { return strings.Contains(failure.Stderr, sign) })
}
