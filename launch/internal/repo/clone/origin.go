package clone

import (
	"context"
	"path/filepath"
	"strings"

	"aid/launch/internal/state"
)

// origin is what a clone was made from. It is kept outside the clone, where a
// container cannot change it.
type origin struct {
	URL string `json:"url"`
	// Branch is as in spelling.Repo.
	Branch string `json:"branch"`
	// PullHead is the commit that was checked out for a pull request.
	PullHead string `json:"pull_head,omitempty"`
	// ChangesDevcontainer means that the pull request changes the devcontainer files.
	ChangesDevcontainer bool `json:"changes_devcontainer,omitempty"`
	// WithoutLogin means that the clone does not hold the login that it was made with.
	WithoutLogin bool `json:"without_login,omitempty"`
}

func originFile(clone string) state.File[origin] {
	root := filepath.Dir(filepath.Dir(clone))
	return state.File[origin]{Path: filepath.Join(root, "origins", filepath.Base(clone)+".json"), Version: 1}
}

func (o origin) save(ctx context.Context, clone string) error {
	return originFile(clone).Update(ctx, func(stored *origin) error {
		*stored = o
		return nil
	})
}

// Spelling returns what the clone in dir was made from, such as owner/repo@branch.
// It returns "" if dir is not one of the store's clones, or nothing tells. It only reads files.
func (s Store) Spelling(dir string) string {
	if !s.Owns(dir) {
		return ""
	}
	stored, _ := originFile(dir).Read()
	candidates := []origin{stored}
	if stored.URL == "" {
		candidates = guessOrigins(dir)
	}
	for _, candidate := range candidates {
		repo, ok := parseURL(candidate.URL)
		repo.Branch = candidate.Branch
		// The folder's name holds a hash of both, so a wrong guess is never shown.
		if ok && filepath.Base(s.Dir(repo)) == filepath.Base(dir) {
			return repo.Short()
		}
	}
	return ""
}

// guessOrigins lists what a clone that has no record may have been made from: each
// of its remotes, with its current branch or the first thing that it checked out.
func guessOrigins(dir string) (guesses []origin) {
	current := strings.TrimPrefix(strings.TrimSpace(readGitFile(dir, "HEAD")), "ref: refs/heads/")
	_, moves, _ := strings.Cut(readGitFile(dir, "logs/HEAD"), "\tcheckout: moving from ")
	firstMove, _, _ := strings.Cut(moves, "\n")
	_, first, _ := strings.Cut(firstMove, " to ")
	for _, url := range remoteURLs(readGitFile(dir, "config")) {
		guesses = append(guesses, origin{URL: url, Branch: current}, origin{URL: url, Branch: strings.TrimPrefix(first, "refs/tags/")})
	}
	return guesses
}
