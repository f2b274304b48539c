package sshconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aid/sshhop/environ"
	"aid/sshhop/internal/transport"
)

const (
	userConfig   = ".ssh/config"
	systemConfig = "/etc/ssh/ssh_config"
	// maxIncludeDepth is ssh's own limit.
	maxIncludeDepth = 16
)

// line is one directive of a config file, cut up as ssh does it.
type line struct {
	file   string
	number int
	key    string // in lower case
	value  string
}

func readLines(file string) ([]line, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var lines []line
	for i, text := range strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n") {
		if text = strings.TrimSpace(text); text == "" || text[0] == '#' {
			continue
		}
		end := strings.IndexAny(text+" ", " \t=")
		value := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(text[end:]), "="))
		lines = append(lines, line{file, i + 1, strings.ToLower(text[:end]), value})
	}
	return lines, nil
}

func (l line) fail(msg, hint string) error {
	return transport.Fail(transport.StageConfig, "%s line %d: %s", l.file, l.number, msg).WithHint(hint)
}

// words splits the value at spaces outside quotes, up to a comment. It
// returns nil if a quote is left open.
func (l line) words() []string {
	var (
		words  []string
		word   []byte
		inWord bool
		quote  byte
	)
	text := l.value + " "
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '#' && !inWord:
			return words
		case quote == 0 && (c == ' ' || c == '\t'):
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
			continue
		case c == '\\' && i+2 < len(text) && (strings.IndexByte(`\"'`, text[i+1]) >= 0 || quote == 0 && text[i+1] == ' '):
			i++
			word = append(word, text[i])
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		default:
			word = append(word, c)
		}
		inWord = true
	}
	if quote != 0 {
		return nil
	}
	return words
}

// includes returns the globs of an Include, with relative ones under base.
func (l line) includes(env []string, base string) []string {
	_, home := account(env)
	home = cmp.Or(environ.Get(env, "HOME"), home) // here alone, ssh believes HOME
	globs := l.words()
	for i, pattern := range globs {
		if strings.Contains(pattern, "${") {
			pattern = os.Expand(pattern, func(name string) string { return environ.Get(env, name) })
		}
		if !filepath.IsAbs(pattern) && !strings.HasPrefix(pattern, "~") {
			pattern = base + "/" + pattern
		}
		globs[i] = tilde(pattern, home)
	}
	return globs
}

// glob matches as glob(3) does: [!x] negates, and a wildcard passes over hidden files.
func glob(pattern string) []string {
	matches, _ := filepath.Glob(strings.ReplaceAll(pattern, "[!", "[^")) // a bad pattern matches nothing
	hidden := func(path string) bool { return strings.HasPrefix(filepath.Base(path), ".") }
	return slices.DeleteFunc(matches, func(path string) bool { return hidden(path) && !hidden(pattern) })
}

// root is a file that reading starts from, and the base of its relative Includes.
type root struct{ file, base string }

func roots(file string, env []string) []root {
	switch file {
	case "none":
		return nil
	case "":
		_, home := account(env)
		all := []root{{filepath.Join(home, userConfig), "~/.ssh"}, {systemConfig, filepath.Dir(systemConfig)}}
		return slices.DeleteFunc(all, func(r root) bool {
			_, err := os.Stat(r.file)
			return err != nil
		})
	}
	return []root{{file, "~/.ssh"}}
}

// walk visits the lines of the file and of those that it includes. With block,
// visit says whether the present Host block applies; if not, nor do its Includes.
func (r root) walk(env []string, depth int, visit func(l line, block *bool) error) error {
	lines, err := readLines(r.file)
	if err != nil {
		return transport.Fail(transport.StageConfig, "ssh config: %w", err).WithHint("check the path and its permissions")
	}
	block := true
	for _, l := range lines {
		if l.key != "include" {
			if err := visit(l, &block); err != nil {
				return err
			}
			continue
		}
		if !block {
			continue
		}
		if depth == maxIncludeDepth {
			return l.fail("too many nested includes", "look for a file that includes itself")
		}
		for _, pattern := range l.includes(env, r.base) {
			for _, file := range glob(pattern) {
				if info, err := os.Stat(file); err != nil || info.IsDir() {
					continue
				}
				if err := (root{file, r.base}).walk(env, depth+1, visit); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
