package spelling

import "strings"

// Redact removes the login from each HTTP URL in text, since it may be a token.
func Redact(text string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(text, "://")
		if out.WriteString(before); !found {
			return out.String()
		}
		out.WriteString("://")
		end := strings.IndexAny(rest+"/", "/ \t\n")
		if scheme := strings.ToLower(before); strings.HasSuffix(scheme, "http") || strings.HasSuffix(scheme, "https") {
			rest = rest[strings.LastIndex(rest[:end], "@")+1:]
		}
		text = rest
	}
}
