package credentials

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"aid/launch/internal/spelling"
)

// query is all of a request that reaches git here. Its protocol is https.
type query struct {
	host string
	// path and username choose among the user's logins for the host. Either may be empty.
	path, username string
}

// parseQuery reads git's request, which is lines of KEY=VALUE. It keeps no other key, such as url, and no
// value that a helper could take for more than one, or for another part of a URL.
func parseQuery(text string) (q query, err error) {
	var protocol string
	fields := map[string]*string{"protocol": &protocol, "host": &q.host, "path": &q.path, "username": &q.username}
	for line := range strings.SplitSeq(text, "\n") {
		key, value, _ := strings.Cut(line, "=")
		if field := fields[key]; field != nil {
			*field = value
		}
	}
	if protocol != "https" {
		return query{}, errors.New("dl lends one only over https")
	}
	if q.host, err = spelling.GitHost(q.host); err != nil {
		return query{}, errors.New("the request names no valid host")
	}
	if !isPlain(q.username, "-._+@") {
		return query{}, errors.New("the URL's user name may have only letters, digits and - . _ + @")
	}
	// Few helpers need the path, so an odd one is only left out.
	if !isPlain(q.path, "-._~+/ ") || slices.Contains(strings.Split(q.path, "/"), "..") {
		q.path = ""
	}
	return q, nil
}

// isPlain reports whether text has only letters, digits and the punctuation, and cannot be taken for an option.
func isPlain(text, punctuation string) bool {
	return !strings.HasPrefix(text, "-") && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune(punctuation, r)
	})
}

// String is the query as git credential reads it.
func (q query) String() string {
	text := "protocol=https\nhost=" + q.host + "\n"
	if q.path != "" {
		text += "path=" + q.path + "\n"
	}
	if q.username != "" {
		text += "username=" + q.username + "\n"
	}
	return text
}
