package spelling

import (
	"regexp"
	"strings"
	"sync"
)

// The parts of the URLs that are known to hold no secret. A path has no @, since
// all before an @ may be a login with a slash in it.
const (
	schemeForm = `[A-Za-z][A-Za-z0-9+.-]*`
	hostForm   = `(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])`
	serverForm = hostForm + `(?::\d{0,5})?`
	pathForm   = `[\pL\pM\pN _.~+,()%/-]*`
	// An account's name is too short for a token, or is first.last. It may have a domain.
	accountForm = `(?:\w[\w.-]{0,14}|[A-Za-z][a-z]{0,15}\.[A-Za-z][a-z-]{0,15}\d?)(?:@[a-z0-9.-]{1,30}\.[a-z]+)?`
)

// lazily compiles a pattern at its first use, since most launches need none.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	helperURL  = lazily(`^(` + schemeForm + `)::(.*)$`)
	schemeURL  = lazily(`^(` + schemeForm + `)://(?:([^/?#]*)@)?(` + serverForm + `(?:/` + pathForm + `)?)(?:[?#][^@]*)?$`)
	scpURL     = lazily(`^(?:` + accountForm + `@)?` + hostForm + `:` + pathForm + `$`)
	folderURL  = lazily(`^(?:(?:file://)?/|\.\.?/|~/)[^:\pC]*$|^` + pathForm + `$`)
	sshAccount = lazily(`^` + accountForm + `$`)
)

// WithoutLogin returns a git remote's URL without its password, query and user name, but
// for the plain name of an SSH account. ok is false unless the URL has a form in which
// those can be told from the rest for certain.
func WithoutLogin(url string) (clean string, ok bool) {
	helper := ""
	if parts := helperURL().FindStringSubmatch(url); parts != nil {
		// The address of ext is a command line, and that of an unknown helper may be anything.
		if parts[1] == "ext" || !strings.ContainsAny(parts[2], ":/") || strings.Contains(parts[2], " ") {
			return "", false
		}
		helper, url = parts[1]+"::", parts[2]
	}
	if parts := schemeURL().FindStringSubmatch(url); parts != nil {
		account, plain := accountIn(parts[1], parts[2])
		url, ok = parts[1]+"://"+account+parts[3], plain
	} else {
		ok = url != "" && !strings.Contains(strings.TrimPrefix(url, "file://"), "://") && (scpURL().MatchString(url) || folderURL().MatchString(url))
	}
	if !ok || strings.Contains(url, "%40") { // git decodes it to @
		return "", false
	}
	return helper + url, true
}

// accountIn returns what may stay of a URL's login, with its @. Only SSH needs any of
// it, and plain is false if the name that it needs may be a token.
func accountIn(scheme, login string) (account string, plain bool) {
	name, _, _ := strings.Cut(login, ":")
	switch {
	case name == "" || !strings.Contains(strings.ToLower(scheme), "ssh"):
		return "", true
	case sshAccount().MatchString(name):
		return name + "@", true
	}
	return "", false
}

var (
	urlInText = lazily(`(` + schemeForm + `)://(\S*[^\s'"),.:;])`)
	// scpInText has a login with a password, or one that is as long as a token.
	scpInText = lazily(`(^|[\s'"])([^\s'":]*:\S*|[^\s'":/]{20,})@(` + hostForm + `:[^\s'"])`)
	anyServer = lazily(`^` + serverForm + `$`)
	// fullServer is one that would not pass for a user's name or the start of a branch's.
	fullServer = lazily(`^(?:.*\.[A-Za-z]+|\d+(?:\.\d+){3}|localhost|\[.*\])(?::\d*)?$`)
)

// hidden stands for what may be a secret in a URL that cannot be taken apart for certain.
const hidden = "***"

// Redact removes from each URL in text what WithoutLogin removes. It is for messages, so
// it hides what is in doubt, and it keeps the branch of URL@branch.
func Redact(text string) string {
	if strings.Contains(text, "://") {
		text = urlInText().ReplaceAllStringFunc(text, redactURL)
	}
	if !strings.Contains(text, "@") {
		return text
	}
	return scpInText().ReplaceAllStringFunc(text, func(found string) string {
		parts := scpInText().FindStringSubmatch(found)
		isImage := strings.HasPrefix(parts[3], "sha256:")
		if isImage || strings.Contains(parts[2], "://") || sshAccount().MatchString(parts[2]) {
			return found
		}
		return parts[1] + hidden + "@" + parts[3]
	})
}

func redactURL(url string) string {
	scheme, rest, _ := strings.Cut(url, "://")
	end := strings.IndexAny(rest+"/", "/?#")
	at := strings.LastIndex(rest[:end], "@")
	account, _ := accountIn(scheme, rest[:max(at, 0)])
	host, path := rest[at+1:end], rest[end:]
	if last := strings.LastIndex(path, "@"); last >= 0 && !startsBranch(host, path, last) {
		account, host, path = hidden+"@", "", path[last+1:]
	} else if strings.Contains(host, ":") && !anyServer().MatchString(host) {
		host = hidden // a login that was cut short, or whose @ is encoded
	}
	path = path[:strings.IndexAny(path+"?", "?#")]
	// A proxy's path may be another URL.
	return scheme + "://" + account + host + urlInText().ReplaceAllStringFunc(path, redactURL)
}

// startsBranch reports whether the @ at path[at] comes before a branch, and not after a login.
func startsBranch(host, path string, at int) bool {
	first, _, hasSlash := strings.Cut(path[at+1:], "/")
	switch {
	case host == "":
		return strings.HasPrefix(path, "/") && !fullServer().MatchString(first)
	case !anyServer().MatchString(host) || strings.ContainsAny(path[:at], "?#:@") || strings.Contains(first, ":"):
		return false
	case fullServer().MatchString(first):
		return !hasSlash && fullServer().MatchString(host)
	}
	return !hasSlash || fullServer().MatchString(host)
}
