package setup

import (
	"os"
	"path"
	"slices"
	"strings"
)

// ignores are the rules of git's ignore files, as they apply in one folder. The last that matches decides.
//
// git check-ignore cannot do this job. It needs a repository, and most of these folders are in none. It refuses a
// path beyond a link, which the walk follows. Nor can it leave out a rule that ignores a whole folder of skills.
type ignores []ignoreFile

type ignoreFile struct {
	rules []ignoreRule
	// below is the path from the folder that the rules start at.
	below []string
}

type ignoreRule struct {
	// parts are patterns for [path.Match], or "**".
	parts               []string
	negated, onlyFolder bool
}

// with adds the rules of a file, if there is one.
func (all ignores) with(file string) ignores {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return all
	}
	text, _ := readAtMost(file, min(info.Size(), maxBytes)) // git too passes over one that it cannot read
	return append(slices.Clip(all), ignoreFile{rules: parseIgnores(string(text))})
}

// in returns the rules as they apply in the subfolder name.
func (all ignores) in(name string) ignores {
	inner := make(ignores, len(all))
	for i, file := range all {
		inner[i] = ignoreFile{file.rules, append(slices.Clip(file.below), name)}
	}
	return inner
}

// cover reports whether the folder's entry name is ignored.
func (all ignores) cover(name string, isFolder bool) bool {
	for _, file := range slices.Backward(all.in(name)) {
		for _, rule := range slices.Backward(file.rules) {
			if rule.matches(file.below, isFolder) {
				return !rule.negated
			}
		}
	}
	return false
}

// sparing drops the rules that would ignore the folder itself, or its file name.
func (all ignores) sparing(name string) ignores {
	var kept ignores
	for _, file := range all {
		inside := append(slices.Clip(file.below), name)
		file.rules = slices.DeleteFunc(slices.Clone(file.rules), func(rule ignoreRule) bool {
			return rule.matches(file.below, true) || rule.matches(inside, false)
		})
		kept = append(kept, file)
	}
	return kept
}

func (r ignoreRule) matches(names []string, isFolder bool) bool {
	return (isFolder || !r.onlyFolder) && matchParts(r.parts, names)
}

// matchParts goes back only to the latest "**", so that many of them take no longer than one.
func matchParts(parts, names []string) bool {
	var afterStars, retry []string
	for len(names) > 0 {
		switch {
		case len(parts) > 0 && parts[0] == "**":
			parts, afterStars, retry = parts[1:], parts[1:], names
		case len(parts) > 0 && matchName(parts[0], names[0]):
			parts, names = parts[1:], names[1:]
		case len(retry) > 0:
			parts, names, retry = afterStars, retry[1:], retry[1:]
		default:
			return false
		}
	}
	return len(parts) == 0
}

func matchName(pattern, name string) bool {
	matches, _ := path.Match(pattern, name) // to git too, a broken pattern matches nothing
	return matches
}

// parseIgnores reads the format that git help gitignore describes.
func parseIgnores(text string) []ignoreRule {
	var rules []ignoreRule
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		pattern := strings.TrimRight(line, " ")
		if backslashes := len(pattern) - len(strings.TrimRight(pattern, `\`)); backslashes%2 == 1 && pattern != line {
			pattern += " "
		}
		if pattern == "" || pattern[0] == '#' {
			continue
		}
		var rule ignoreRule
		pattern, rule.negated = strings.CutPrefix(pattern, "!")
		pattern, rule.onlyFolder = strings.CutSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		for part := range strings.SplitSeq(strings.TrimPrefix(pattern, "/"), "/") {
			rule.parts = append(rule.parts, translate(part))
		}
		if rule.parts[len(rule.parts)-1] == "**" {
			rule.parts = append(rule.parts, "*") // at the end it stands for at least one name
		}
		rules = append(rules, rule)
	}
	return rules
}

var namedClasses = strings.NewReplacer("[:alnum:]", "a-zA-Z0-9", "[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:lower:]", "a-z",
	"[:upper:]", "A-Z", "[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t\r\n", "[:blank:]", " \t")

// translate respells a part of one of git's patterns for [path.Match], which differs in its brackets.
func translate(part string) string {
	if len(part) > 1 && strings.Trim(part, "*") == "" {
		return "**"
	}
	var out []byte
	members := -1 // where the members of the open bracket start
	for i := 0; i < len(part); i++ {
		switch c, rest := part[i], part[i+1:]; {
		case c == '\\' && rest != "":
			out, i = append(out, c, rest[0]), i+1
		case members < 0 && c == '[':
			if out = append(out, c); strings.IndexAny(rest, "!^") == 0 {
				out, i = append(out, '^'), i+1
			}
			members = i + 1
			part = part[:members] + namedClasses.Replace(part[members:])
		case i == members && (c == ']' || c == '-'), members >= 0 && c == '-' && strings.HasPrefix(rest, "]"):
			out = append(out, '\\', c)
		case c == ']':
			out, members = append(out, c), -1
		default:
			out = append(out, c)
		}
	}
	return string(out)
}
