package sshconfig

import (
	"strings"

	"github.com/kevinburke/ssh_config"
)

// Aliases lists the names on Host lines that are not patterns, in order.
func Aliases(file string, env []string) ([]string, error) {
	var aliases []string
	seen := map[string]bool{}
	visit := func(l line, _ *bool) error {
		if l.key != "host" {
			return nil
		}
		for _, name := range l.words() {
			if name == "" || seen[name] || name[0] == '-' || strings.ContainsAny(name, "*?! \t") {
				continue
			}
			// Only a negated pattern can make a line pass over a name that stands on it.
			if strings.Contains(l.value, "!") && !hostMatches(l.words(), name) {
				continue
			}
			seen[name] = true
			aliases = append(aliases, name)
		}
		return nil
	}
	for _, r := range roots(file, env) {
		if err := r.walk(env, 0, visit); err != nil {
			return aliases, err
		}
	}
	return aliases, nil
}

func hostMatches(patterns []string, name string) bool {
	var host ssh_config.Host
	for _, text := range patterns {
		if pattern, err := ssh_config.NewPattern(text); err == nil {
			host.Patterns = append(host.Patterns, pattern)
		}
	}
	return host.Matches(name)
}
