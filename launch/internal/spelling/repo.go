package spelling

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"aid/launch/internal/fault"
)

// Repo is a git repository, and perhaps one of its branches or pull requests.
type Repo struct {
	// URL is empty for the owner/repo form, which means GitHub.
	URL string
	// Host is the git host, without a default user or port. It is empty for a repository
	// on this machine.
	Host string
	// Path has no slash at either end and no .git.
	Path string
	// Branch is empty for the remote's default branch. For a pull request it is a key
	// that no branch can have, which Pull reads.
	Branch string
}

// Name is the last part of the repository's path.
func (r Repo) Name() string { return path.Base(r.Path) }

// Owner is the part of the path before Name.
func (r Repo) Owner() string { return path.Base(path.Dir(r.Path)) }

// Key is equal for every URL of one repository, and holds no password.
func (r Repo) Key() string {
	if r.Host == "" {
		return "/" + r.Path
	}
	return r.Host + "/" + strings.ToLower(r.Path)
}

// URLs are the addresses to try, in order.
func (r Repo) URLs() []string {
	overSSH, overHTTPS := "git@"+r.Host+":"+r.Path+".git", "https://"+r.Host+"/"+r.Path+".git"
	// A link from a browser does not say how the user's git reaches the host.
	_, isPull := r.Pull()
	fromBrowser := isPull && r.URL == overHTTPS && !strings.Contains(r.Host, ":")
	switch {
	case r.URL == "" || fromBrowser && r.Host == "github.com":
		return []string{overSSH, overHTTPS}
	case fromBrowser:
		// Another host may not serve SSH at all, and would make the user wait.
		return []string{overHTTPS, overSSH}
	}
	return []string{r.URL}
}

// Short is a short spelling of r, such as owner/repo@branch. It holds no password.
func (r Repo) Short() string {
	name := Redact(r.URL)
	pull, isPull := r.Pull()
	if r.Host == "github.com" && pull.Forge != gitLab {
		name = r.Path
	}
	if isPull {
		return strings.TrimSuffix(name, ".git") + pull.page()
	}
	if r.Branch == "" {
		return name
	}
	return name + "@" + r.Branch
}

// CheckBranch applies the rules of git check-ref-format --branch.
func CheckBranch(branch string) error {
	if branch == "" {
		return fault.New(fault.Usage, "the branch is empty").WithHint("is a shell variable unset?")
	}
	badPart := func(part string) bool { return part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") }
	if branch[0] == '-' || branch == "@" || branch == "HEAD" || strings.HasSuffix(branch, ".") ||
		strings.Contains(branch, "..") || strings.Contains(branch, "@{") ||
		strings.ContainsAny(branch, ` ~^:?*[\`) || strings.ContainsFunc(branch, unicode.IsControl) ||
		slices.ContainsFunc(strings.Split(branch, "/"), badPart) {
		return fault.New(fault.Usage, "%q is not a valid branch name", branch).WithHint("git help check-ref-format has the rules")
	}
	return nil
}

// CheckJob refuses a NAME that neither a session nor a branch could have.
func CheckJob(name string) error {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	if CheckBranch(name) == nil || strings.Trim(name, plain) == "" && strings.IndexAny(name, ".-") != 0 && name != "" {
		return nil
	}
	return fault.New(fault.Usage, "%.80q cannot be a session's name, or a branch", name).WithHint("dl ps shows both")
}

// isGit reports whether authority:dir is a git address, as git@host:path and
// host:path.git are, and not a directory on an SSH host.
func isGit(authority, dir string) bool {
	repo, _, _ := strings.Cut(dir, "@")
	repo = strings.TrimSuffix(repo, "/")
	return strings.HasPrefix(authority, "git@") || strings.HasSuffix(repo, ".git")
}

func parseShortRepo(ws string) (Spelling, error) {
	name, _, _ := strings.Cut(ws, "@")
	parts := strings.Split(strings.TrimSuffix(name, "/"), "/")
	if len(parts) > 2 && strings.Contains(parts[0], ".") {
		host, rest, _ := strings.Cut(ws, "/")
		return parseURLRepo("https", host, rest)
	}
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	isPull := len(parts) == 4 && parts[1] != "" && parts[2] == gitHub.page
	if len(parts) != 2 && !isPull || ws[0] == '-' || strings.Trim(name, letters+"/") != "" {
		return nil, fault.New(fault.Usage, "%q is not a workspace", ws).
			WithHint("a folder starts with ./ and a repository is owner/repo[@branch]")
	}
	repo, err := newRepo("", "github.com", ws)
	if link, ok, bad := parsePullLink("", "github.com", ws); ok {
		repo, err = link, bad
	}
	repo.URL = ""
	return repo, err
}

func parseSCPRepo(authority, rest string) (Spelling, error) {
	host, err := parseAccount(authority)
	if err != nil {
		return nil, err
	}
	// git runs the program git-remote-NAME for NAME::address.
	if strings.HasPrefix(rest, ":") {
		return nil, fault.New(fault.Usage, "git's %s:: addresses are not supported", authority).WithHint(forms)
	}
	return newRepo(authority+":", server(host), rest)
}

func parseURLRepo(scheme, authority, rest string) (Spelling, error) {
	prefix := scheme + "://" + authority + "/"
	switch scheme {
	case "file":
		return newRepo(prefix, "", rest)
	case "http", "https":
		// What comes before the @ may be a token, which no message may show.
		authority = authority[strings.LastIndex(authority, "@")+1:]
	case "ssh", "git":
	default:
		return nil, fault.New(fault.Usage, "unknown URL scheme %q", scheme).
			WithHint("a URL starts with ssh, https, http, git or file")
	}
	host, err := parseHostPort(authority)
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(scheme, "http") {
		if repo, isPull, err := parsePullLink(prefix, server(host), rest); isPull {
			return repo, err
		}
	}
	return newRepo(prefix, server(host), rest)
}

// server names a git host for comparing repositories. It leaves out the user git and
// the standard ports, which all lead to the same repositories.
func server(host Host) string {
	name := strings.ToLower(host.Name)
	if host.User != "" && host.User != "git" {
		name = host.User + "@" + name
	}
	if !slices.Contains([]int{0, 22, 80, 443}, host.Port) {
		name += ":" + strconv.Itoa(host.Port)
	}
	return name
}

func newRepo(prefix, host, rest string) (Repo, error) {
	name, branch, hasBranch := strings.Cut(rest, "@")
	repo := Repo{
		URL:    prefix + name,
		Host:   host,
		Path:   strings.Trim(strings.TrimSuffix(path.Clean("/"+name), ".git"), "/"),
		Branch: branch,
	}
	if repo.Path == "" || name[0] == '-' || (prefix == "" && !strings.Contains(repo.Path, "/")) {
		return Repo{}, fault.New(fault.Usage, "%q does not name a repository", name).WithHint(forms)
	}
	if hasBranch {
		return repo, CheckBranch(branch)
	}
	return repo, nil
}
