package shell

import (
	"slices"
	"strings"
)

// hooksIn looks among a shell's aliases and functions for those that "direnv hook"
// and "mise activate" define in bash, zsh, fish and tcsh.
func hooksIn(names string) Hooks {
	has := func(hooks ...string) bool {
		return slices.ContainsFunc(hooks, func(hook string) bool { return strings.Contains(names, hook) })
	}
	return Hooks{
		Direnv: has("_direnv_hook", "__direnv_export_eval", "direnv export tcsh"),
		Mise:   has("_mise_hook", "__mise_env_eval"),
	}
}

// Lookup reports whether name is an alias or a function of the user's shell. For an
// alias it also returns the words that it stands for, with the home directory spelt out.
func (l Login) Lookup(name string) (alias []string, defined bool) {
	for line := range strings.Lines(l.Names) {
		rest, ok := strings.CutPrefix(strings.TrimPrefix(strings.TrimSpace(line), "alias "), name)
		switch {
		case !ok || name == "":
		case rest == "":
			defined = true
		case rest[0] == '=':
			return l.aliasWords(strings.Join(unquote(rest[1:]), " ")), true
		case rest[0] == '\t': // tcsh
			return l.aliasWords(strings.Trim(rest[1:], "()")), true
		}
	}
	return nil, defined
}

func (l Login) aliasWords(text string) []string {
	words := unquote(text)
	for i, word := range words {
		for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
			if rest, ok := strings.CutPrefix(word, home); ok {
				words[i] = l.Home + "/" + rest
			}
		}
	}
	return words
}

// unquote splits text into words as sh does, and expands nothing.
func unquote(text string) (words []string) {
	var word strings.Builder
	var quote byte
	inWord := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote == 0 && (c == ' ' || c == '\t'):
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
			continue
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote != 0 && c == quote:
			quote = 0
		case quote != '\'' && c == '\\' && i+1 < len(text):
			i++
			word.WriteByte(text[i])
		default:
			word.WriteByte(c)
		}
		inWord = true
	}
	if inWord {
		words = append(words, word.String())
	}
	return words
}
