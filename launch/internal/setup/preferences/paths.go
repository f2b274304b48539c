package preferences

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"aid/launch/internal/agentpath"
	"aid/launch/internal/filename"
)

// A rule of kind Rules may be Tool(PATTERN). The pattern starts at the root if it begins with //, at the home
// directory with ~/, at the settings file with /, and otherwise where the agent starts.

// These stand, in a rule, for folders that only the workspace knows. They are characters for private use.
const (
	folderSlot    = "\U0010FFF0"
	checkoutSlot  = "\U0010FFF1"
	containerSlot = "\U0010FFF2"
)

func hasNoSlot(text string) bool {
	return !strings.ContainsAny(text, folderSlot+checkoutSlot+containerSlot)
}

// fillSlots puts a text in the place of each slot.
func fillSlots(text, folder, checkout, container string) string {
	return strings.NewReplacer(folderSlot, folder, checkoutSlot, checkout, containerSlot, container).Replace(text)
}

// isException reports whether a rule takes paths out of the rules before it, as Read(!sample.env) does.
func isException(rule string) bool {
	_, pattern, _ := strings.Cut(rule, "(")
	return strings.HasPrefix(strings.TrimLeft(pattern, " ./"), "!")
}

// splitRule returns the pattern of a rule for files. Bash(/bin/rm *) is no such rule.
func splitRule(rule string) (tool, pattern string, ok bool) {
	tool, pattern, _ = strings.Cut(rule, "(")
	pattern, ok = strings.CutSuffix(pattern, ")")
	return tool, pattern, ok && slices.Contains(strings.Fields("Read Edit Write MultiEdit NotebookEdit NotebookRead Glob Grep Cd"), tool)
}

// special are the characters of a folder's name that a pattern, a rule or JSON would not take as they are.
const special = `][*"\()`

// asPattern spells a folder as a pattern, in which ? stands for each special character.
func asPattern(folder string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' || strings.ContainsRune(special, r) {
			return '?'
		}
		return r
	}, strings.TrimSuffix(folder, "/"))
}

// anchored spells out the patterns that start at a settings file, whose folder is dir.
func anchored(rules []string, dir string) []string {
	rules = slices.Clone(rules)
	for i, rule := range rules {
		if tool, pattern, ok := splitRule(rule); ok && strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "//") {
			rules[i] = tool + "(/" + path.Clean(asPattern(dir)+pattern) + ")"
		}
	}
	return rules
}

// counterpart is a folder here, and how a pattern starts for the corresponding one there.
type counterpart struct {
	here, there string
	// fromAbove means that a pattern which covers it by way of a folder above counts too.
	fromAbove bool
}

// withLinksResolved returns the folders that are named, each also under its real path, since a rule may use either.
func withLinksResolved(folders ...counterpart) (all []counterpart) {
	for _, folder := range folders {
		if folder.here == "" {
			continue
		}
		spellings := []string{folder.here}
		if resolved, err := filename.Real(folder.here); err == nil {
			spellings = append(spellings, resolved, agentpath.Composed(resolved, runtime.GOOS))
		}
		for _, here := range slices.Compact(spellings) {
			all = append(all, counterpart{here, folder.there, folder.fromAbove})
		}
	}
	return all
}

// translated returns the rules, and after each of them its equals for the folders that it reaches into.
// The rule itself stays, since the same path may well exist there.
func translated(rules []string, home string, folders []counterpart) (all []string) {
	for _, rule := range rules {
		all = append(all, rule)
		tool, pattern, ok := splitRule(rule)
		rest, atHome := strings.CutPrefix(pattern, "~/")
		switch {
		case ok && atHome:
			pattern = asPattern(home) + "/" + rest
		case !ok || !strings.HasPrefix(pattern, "//"):
			continue
		}
		for _, folder := range folders {
			if !folder.fromAbove && len(segments(pattern)) < len(segments(folder.here)) {
				continue
			}
			for _, inside := range remainders(segments(pattern), segments(folder.here), folder.fromAbove) {
				all = append(all, tool+"("+folder.there+"/"+inside+")")
			}
		}
	}
	return union(all, nil)
}

func segments(name string) []string {
	return strings.FieldsFunc(name, func(r rune) bool { return r == '/' })
}

// remainders returns the patterns that match, inside a folder, what pattern does. Unless deep, a ** above that folder matches nothing.
func remainders(pattern, folder []string, deep bool) (all []string) {
	// reached[i] means that the first i segments of the pattern match as much of the folder as was read.
	reached := make([]bool, len(pattern)+1)
	reached[0] = true
	for _, name := range folder {
		next := make([]bool, len(reached))
		for i := range reached {
			switch {
			case !reached[i]:
			case i == len(pattern): // what matches a folder covers all that is in it
				next[i] = true
			case pattern[i] == "**":
				next[i], reached[i+1] = deep, deep || reached[i+1]
			default:
				matches, _ := path.Match(pattern[i], name)
				next[i+1] = next[i+1] || matches || pattern[i] == name
			}
		}
		reached = next
	}
	if reached[len(pattern)] {
		return []string{"**"}
	}
	for i := range pattern {
		if reached[i] {
			all = append(all, strings.Join(pattern[i:], "/"))
		}
	}
	return all
}
