package spelling

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestLinksToOnePullRequest(t *testing.T) {
	for _, test := range []struct {
		short, ref, urls string
		links            []string
	}{
		{"o/r/pull/12", "refs/pull/12/head", "git@github.com:o/r.git https://github.com/o/r.git", []string{
			"https://github.com/o/r/pull/12", "https://github.com/o/r/pull/12/", "https://github.com/o/r/pull/012",
			"https://github.com/o/r/pull/12/files", "https://github.com/o/r/pull/12/commits/0123abc",
			"https://github.com/o/r/pull/12/files/01ab..23cd#diff-9R1", "https://github.com/o/r/pull/12#issuecomment-1",
			"https://github.com/o/r/pull/12?from=me@example.com&next=https://x/pull/3", "https://github.com/o/r/pull/12.diff",
			"https://www.github.com/o/r/pull/12.patch", "github.com/o/r/pull/12/files?w=1", "o/r/pull/12",
		}},
		{"https://git.example.com/pull/pull/pull/1", "refs/pull/1/head", "https://git.example.com/pull/pull.git git@git.example.com:pull/pull.git", []string{
			"git.example.com/pull/pull/pull/1",
		}},
		{"https://gitlab.com/g/sub/p/-/merge_requests/7", "refs/merge-requests/7/head", "https://gitlab.com/g/sub/p.git git@gitlab.com:g/sub/p.git", []string{
			"https://gitlab.com/g/sub/p/-/merge_requests/7", "https://gitlab.com/g/sub/p/-/merge_requests/7/diffs?commit_id=1#note_2",
			"gitlab.com/g/sub/p/-/merge_requests/7/", "https://gitlab.com/g/sub/p/merge_requests/7/commits",
		}},
		{"http://h:8080/a/b/pull/1/-/merge_requests/2", "refs/merge-requests/2/head", "http://me:secret@h:8080/a/b/pull/1.git", []string{
			"http://me:secret@h:8080/a/b/pull/1/-/merge_requests/2",
		}},
	} {
		for _, link := range test.links {
			parsed, err := Parse(link)
			repo, _ := parsed.(Repo)
			pull, _ := repo.Pull()
			if urls := strings.Join(repo.URLs(), " "); err != nil || repo.Short() != test.short || pull.Ref() != test.ref || urls != test.urls {
				t.Errorf("%s: got %s, %s from %s (%v)", link, repo.Short(), pull.Ref(), urls, err)
			}
		}
	}
}

func TestWhatOnlyLooksLikeAPullRequest(t *testing.T) {
	for ws, want := range map[string]string{
		"o/r@pull/12":                           "o/r@pull/12",
		"o/pull":                                "o/pull",
		"https://github.com/o/r@fix/pull/12":    "o/r@fix/pull/12",
		"https://h/o/r@a/-/merge_requests/12":   "https://h/o/r@a/-/merge_requests/12",
		"https://h/group/sub/pull/12.git":       "https://h/group/sub/pull/12.git",
		"https://h/group/sub/pull/12/tools.git": "https://h/group/sub/pull/12/tools.git",
		"https://h/group/sub/pull/12@main":      "https://h/group/sub/pull/12@main",
		"https://h/group/sub/pull/tools":        "https://h/group/sub/pull/tools",
		"git@h:o/r/pull/12":                     "git@h:o/r/pull/12",
		"file:///o/r/pull/12":                   "file:///o/r/pull/12",
	} {
		parsed, err := Parse(ws)
		repo, _ := parsed.(Repo)
		if _, isPull := repo.Pull(); err != nil || isPull || repo.Short() != want {
			t.Errorf("%s: got %#v (%v), want the repository %s", ws, parsed, err, want)
		}
	}
}

func TestBadLinksAreRefused(t *testing.T) {
	for _, ws := range []string{
		"https://github.com/o/r/pull", "https://github.com/o/r/pull/", "https://github.com/o/r/pull/0", "https://github.com/o/r/pull/-1",
		"https://github.com/o/r/pull/new/fix", "https://github.com/o/r/pull/12@main", "https://github.com/o/r/pull/99999999999999999999",
		"https://me:secret@h/g/p/-/merge_requests/new", "https://h/g/p/-/merge_requests?state=opened", "https://h/o/../pull/1",
		"o/r/pull/x", "o//pull/1", "-o/r/pull/1", "o/r r/pull/1", "o/r/-/merge_requests/1", "o/r@pr:12",
	} {
		if got, err := Parse(ws); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("Parse(%q) = %#v, %v; want a refusal that shows no password", ws, got, err)
		}
	}
}

func TestEveryPullRequestReadsBack(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	pulls := 0
	for range 20000 {
		ws := pick(r, "", "github.com/", "https://h/", "http://u:p@h:81/") + "o/" +
			words(r, 6, "r", "/", "/pull/", "/-/merge_requests/", "12", "/pull/3", "-", "..", "@", "?", "#", "/files")
		checkSafe(t, ws)
		parsed, err := Parse(ws)
		repo, _ := parsed.(Repo)
		if _, isPull := repo.Pull(); err != nil || !isPull {
			continue
		}
		pulls++
		parsed, err = Parse(repo.Short())
		if again, _ := parsed.(Repo); err != nil || again.Key() != repo.Key() || again.Branch != repo.Branch || CheckBranch(repo.Branch) == nil {
			t.Fatalf("%s is %#v, but its short spelling %s is %#v (%v)", ws, repo, repo.Short(), parsed, err)
		}
	}
	if pulls < 100 {
		t.Errorf("only %d spellings were pull requests", pulls)
	}
}
