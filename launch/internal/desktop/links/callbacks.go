package links

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

// maxNesting is how deep links inside links are read. A sign-in page's returnTo
// often holds the real login's link, which in turn holds the callback.
const maxNesting = 4

// looseLoopback finds a loopback host in a URL that parseLink refuses.
var looseLoopback = regexp.MustCompile(`(?i)^[^/\\]*[/\\]+([^/?#]*@)?(localhost|127\.[\d.]+|\[::1\])([:/?#\\]|$)`)

// callbacks returns the web links in l's query, at any depth, since a login may return to any of them.
func (l link) callbacks() ([]link, error) {
	beforeFragment, _, _ := strings.Cut(l.rest, "#")
	_, query, _ := strings.Cut(beforeFragment, "?")
	return linksIn(query, maxNesting)
}

// linksIn fails at a value that is meant as a callback, but that browsers may read in
// several ways. Any other value that is no plain link is only text, such as a search.
func linksIn(query string, depth int) (found []link, _ error) {
	redirects := 0
	for pair := range strings.SplitSeq(query, "&") { // url.ParseQuery would drop a pair that it dislikes
		key, escaped, hasKey := strings.Cut(pair, "=")
		if !hasKey {
			key, escaped = "", pair
		}
		if key, _ = url.QueryUnescape(key); key == "redirect_uri" {
			if redirects++; redirects > 1 {
				return nil, errors.New("it has more than one redirect_uri")
			}
		}
		value, badEscape := url.QueryUnescape(escaped)
		switch callback, err := parseLink(value); {
		case err == nil:
			found = append(found, callback)
		case key == "redirect_uri" && (badEscape != nil || mayNameServer(value)),
			mayNameServer(value) && looseLoopback.MatchString(value) && !strings.Contains(value, " "):
			return nil, fmt.Errorf("its %.40s is not a plain http or https link", key)
		}
		if depth == 1 || value == pair {
			continue
		}
		inner, _, _ := strings.Cut(value, "#")
		if _, query, ok := strings.Cut(inner, "?"); ok {
			inner = query
		} else if mayNameServer(inner) {
			continue // it has been read above, and has no query
		}
		nested, err := linksIn(inner, depth-1)
		if err != nil {
			return nil, err
		}
		found = append(found, nested...)
	}
	return found, nil
}

// mayNameServer reports whether a browser that is redirected to uri might take it for
// the address of a web server. Browsers forgive spaces, backslashes and a missing scheme.
func mayNameServer(uri string) bool {
	uri = strings.Map(func(r rune) rune {
		switch {
		case r <= ' ':
			return -1
		case r == '\\':
			return '/'
		}
		return unicode.ToLower(r)
	}, uri)
	return strings.HasPrefix(uri, "http:") || strings.HasPrefix(uri, "https:") || strings.HasPrefix(uri, "//")
}
