package session

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"aid/launch/internal/holder"
)

// whereStarted returns the workspace and the flags that lead to the directory and the
// branch of s. A line that has them starts a new agent in the right place once s is gone.
func (o Options) whereStarted(s Session) []string {
	address := o.Route.Address
	// The record cannot hold a path that is not UTF-8, and a line with a wrong one would not attach.
	if strings.ContainsRune(s.Dir+s.Branch, utf8.RuneError) {
		return []string{address}
	}
	origin := *cmp.Or(s.Origin, &holder.Origin{Cwd: s.Dir})
	// The directory goes in the workspace if it can, since saved variables belong to that.
	if origin.Dir != "" {
		switch withDir := o.AddressOf(origin.Dir); {
		case withDir != "":
			address = withDir
		case origin.Cwd == "":
			origin.Cwd = origin.Dir
		default:
			origin.Cwd = s.Dir
		}
	}
	words := []string{address}
	for _, flag := range [][2]string{{"--cwd", origin.Cwd}, {"--branch", s.Branch}} {
		if name, value := flag[0], flag[1]; strings.HasPrefix(value, "-") {
			words = append(words, name+"="+value)
		} else if value != "" {
			words = append(words, name, value)
		}
	}
	return words
}
