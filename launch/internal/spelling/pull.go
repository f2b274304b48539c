package spelling

import (
	"regexp"
	"strconv"
	"strings"

	"aid/launch/internal/fault"
)

// Pull is a pull request on GitHub, or a merge request on GitLab.
type Pull struct {
	Forge  Forge
	Number int
}

// Forge is the words that one kind of git host uses for a pull request.
type Forge struct {
	// Noun is its name in a sentence, and Initials in the name of a branch.
	Noun, Initials string
	// page comes before the number in a link, and refs in the name of a ref.
	page, refs string
}

var (
	gitHub = Forge{Noun: "pull request", Initials: "pr", page: "pull", refs: "pull"}
	gitLab = Forge{Noun: "merge request", Initials: "mr", page: "-/merge_requests", refs: "merge-requests"}
)

func (p Pull) String() string { return p.Forge.Noun + " " + strconv.Itoa(p.Number) }

// Ref is the ref in which the host keeps the pull request's head.
func (p Pull) Ref() string { return "refs/" + p.Forge.refs + "/" + strconv.Itoa(p.Number) + "/head" }

// Branch is the name of the local branch on which it is checked out, such as pr-12.
func (p Pull) Branch() string { return p.Forge.Initials + "-" + strconv.Itoa(p.Number) }

// key stands for the pull request in Repo.Branch. No branch may have a colon, so
// whatever is derived from it, such as an id or a folder, differs from a branch's.
func (p Pull) key() string { return p.Forge.Initials + ":" + strconv.Itoa(p.Number) }

// page is what follows the repository's path in the pull request's link.
func (p Pull) page() string { return "/" + p.Forge.page + "/" + strconv.Itoa(p.Number) }

// Pull returns the pull request that r names in place of a branch, if it does.
func (r Repo) Pull() (Pull, bool) {
	initials, digits, _ := strings.Cut(r.Branch, ":")
	number, err := strconv.Atoi(digits)
	for _, forge := range []Forge{gitHub, gitLab} {
		if err == nil && forge.Initials == initials {
			return Pull{forge, number}, true
		}
	}
	return Pull{}, false
}

// AsRepository reads the link to a pull request as the address of a repository
// whose own path ends in /pull/12, which some hosts allow.
func (r Repo) AsRepository() Repo {
	pull, _ := r.Pull()
	return Repo{URL: strings.TrimSuffix(r.URL, ".git") + pull.page(), Host: r.Host, Path: r.Path + pull.page()}
}

// pullPage matches a repository's path and what follows the word for pull requests.
type pullPage struct {
	forge Forge
	// pattern is compiled on use, so that other launches do not pay for it.
	pattern string
	// reserved means that no repository can have such a path.
	reserved bool
}

// An @ in the repository's path would start a branch, as in owner/repo@fix/pull/12.
var pullPages = []pullPage{
	{gitLab, `^([^@]+?)/-/merge_requests(?:/(.*))?$`, true},
	{gitHub, `^([^@/]+/[^@/]+)/pull(?:/(.*))?$`, false},
	{gitLab, `^([^@/]+/[^@]+)/merge_requests/(.*)$`, false}, // GitLab's older links
}

// parsePullLink reads the path of a web address on host. It reports false if that
// is not the page of a pull request. prefix is the address up to the path.
func parsePullLink(prefix, host, rest string) (_ Repo, isPull bool, _ error) {
	if !strings.Contains(rest, "/pull") && !strings.Contains(rest, "/merge_requests") {
		return Repo{}, false, nil
	}
	if host == "www.github.com" {
		prefix, host = strings.Replace(prefix, "www.", "", 1), "github.com"
	}
	path := rest[:strings.IndexAny(rest+"#", "?#")]
	for _, page := range pullPages {
		match := regexp.MustCompile(page.pattern).FindStringSubmatch(path)
		if match == nil {
			continue
		}
		number, ok := pullNumber(match[2])
		switch {
		case ok:
			repo, err := newRepo(prefix, host, match[1])
			repo.URL, repo.Branch = prefix+repo.Path+".git", Pull{page.forge, number}.key()
			return repo, true, err
		case page.reserved || host == "github.com":
			return Repo{}, true, fault.New(fault.Usage, "%q does not name a %s", path, page.forge.Noun).
				WithHint("its link ends in a number, as in " + match[1] + Pull{page.forge, 12}.page() + ", and takes no @branch")
		}
	}
	return Repo{}, false, nil
}

// pullNumber reads the number in 12, 12/files, 12.diff and the like.
func pullNumber(text string) (int, bool) {
	digits, tab, _ := strings.Cut(text, "/")
	digits = strings.TrimSuffix(strings.TrimSuffix(digits, ".diff"), ".patch")
	number, err := strconv.ParseUint(digits, 10, 31)
	isRepository := strings.Contains(tab, "@") || strings.HasSuffix(strings.TrimSuffix(tab, "/"), ".git")
	return int(number), err == nil && number > 0 && !isRepository
}
