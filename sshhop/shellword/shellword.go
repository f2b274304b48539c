// Package shellword quotes words for a POSIX shell, in scripts and in the lines that a user is shown.
package shellword

import "strings"

// Quote returns word as one argument, whatever bytes other than NUL it holds. It adds quotes only if
// they are needed there: at the start of a command, NAME=value stays an assignment and "if" a keyword.
func Quote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=@%:,./"
	// zsh expands a leading =.
	if word != "" && word[0] != '=' && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Line quotes each word, and joins them with spaces.
func Line(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
