package devpod

import (
	"math/rand/v2"
	"strings"
	"testing"

	"aid/launch/internal/spelling"
)

func TestRepoIDFollowsDevlaunch(t *testing.T) {
	for _, c := range []struct{ owner, repo, branch, want string }{
		{"blooop", "devlaunch", "main", "devlaunch-main-3j1t"},
		{"blooop", "devlaunch", "feature/auth", "devlaunch-feature-auth-np10"},
		{"blooop", "devlaunch", "feature-auth", "devlaunch-feature-auth-lsi0"},
		{"NVIDIA", "cuda-samples", "main", "cuda-samples-main-mut5"},
	} {
		if got := RepoID(c.owner, c.repo, c.branch); got != c.want {
			t.Errorf("%s/%s@%s is %s, want %s", c.owner, c.repo, c.branch, got, c.want)
		}
	}
}

func TestRepoIDFits(t *testing.T) {
	for _, c := range []struct{ repo, branch, want string }{
		{"app", "dependabot/npm_and_yarn/packages/web/lodash-4.17", "app-dependabot-packages-web-lodash-4-17-"},
		{"app", strings.Repeat("b", 60), "app-" + strings.Repeat("b", 38) + "-"},
		{strings.Repeat("r", 50), "feat/x", strings.Repeat("r", 20) + "-feat-x-"},
		{"app", "日本語", "app-"},
	} {
		if got := RepoID("o", c.repo, c.branch); got[:len(got)-suffixSize] != c.want {
			t.Errorf("%s@%s is %s, want %sXXXX", c.repo, c.branch, got, c.want)
		}
	}
}

func TestEveryIDIsOneThatDevpodTakes(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	word := func() string {
		letters := make([]rune, r.IntN(70))
		for i := range letters {
			letters[i] = []rune("abcXYZ09-_./é ")[r.IntN(14)]
		}
		return string(letters)
	}
	for range 5000 {
		repo, branch := word(), word()
		for _, id := range []string{RepoID("o", repo, branch), FolderID(repo), SpareID(FolderID(repo), branch)} {
			if !spelling.IsDevpodID(id) || len(id) > maxID || id != slugOf(id) {
				t.Fatalf("%q and %q give %q", repo, branch, id)
			}
		}
	}
}
