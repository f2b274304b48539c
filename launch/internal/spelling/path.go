package spelling

import (
	"net/url"
	"strings"
)

// Path is a word of dl cp that names a path in a workspace.
type Path struct {
	Workspace, Path string
	// Doubtful means that scp would take the word for a file on this machine, since a slash
	// comes before its colon. A container's spelling may have one, as in owner/repo:PATH.
	Doubtful bool
}

// ParsePath splits WS:PATH or a URL. ok is false for a word that can only be a path on this machine.
func ParsePath(word string) (_ Path, ok bool) {
	if scheme, rest, isURL := strings.Cut(word, "://"); isURL {
		switch scheme {
		case "scp", "sftp", "ssh":
			return parseSSHPath(scheme, rest), true
		case "http", "https", "git", "file":
			server, below, _ := strings.Cut(rest, "/")
			repo, file, _ := strings.Cut(below, ":")
			return Path{Workspace: scheme + "://" + server + "/" + repo, Path: file}, true
		}
	}
	ws, file, hasColon := cutAuthority(word)
	if !hasColon || ws == "" {
		return Path{}, false
	}
	// These spellings have a colon of their own.
	if more, rest, again := strings.Cut(file, ":"); again && ((ws == Devpod || ws == Devsy) && IsDevpodID(more) || isGit(ws, more)) {
		ws, file = ws+":"+more, rest
		return Path{Workspace: ws, Path: file}, true
	}
	return Path{Workspace: ws, Path: file, Doubtful: strings.Contains(ws, "/")}, true
}

// parseSSHPath reads what follows the :// of a host's URL. After scp://HOST/ a path is
// relative, as in scp. After ssh://HOST/ it is absolute, as in a workspace's spelling.
func parseSSHPath(scheme, rest string) Path {
	authority, file, hasSlash := strings.Cut(rest, "/")
	if scheme != "ssh" {
		if decoded, err := url.PathUnescape(file); err == nil {
			file = decoded
		}
		return Path{Workspace: "ssh://" + authority, Path: file}
	}
	if repo, below, hasColon := strings.Cut(file, ":"); hasColon && isGit(authority, repo) {
		return Path{Workspace: "ssh://" + authority + "/" + repo, Path: below}
	}
	// ssh://HOST:PATH, or ssh://HOST:PORT:PATH.
	if host, after, hasColon := cutAuthority(authority); hasColon {
		port, _, again := strings.Cut(after, ":")
		isPort := port != "" && strings.Trim(port, "0123456789") == ""
		if isPort && again {
			host += ":" + port
		}
		if again || !isPort {
			return Path{Workspace: "ssh://" + host, Path: rest[len(host)+1:]}
		}
	}
	if hasSlash && file != "~" && !strings.HasPrefix(file, "~/") {
		file = "/" + file
	}
	return Path{Workspace: "ssh://" + authority, Path: file}
}
