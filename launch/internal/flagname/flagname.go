// Package flagname derives a flag's long name from the name of its struct field,
// so that the code that writes a flag and the parser that reads it agree.
package flagname

import (
	"strings"
	"unicode"
)

// Of returns field in lower case, with a dash between its words: ssh-config for
// SSHConfig. A run of digits counts as a word.
func Of(field string) string {
	letters := []rune(field)
	var name strings.Builder
	for i, letter := range letters {
		if i > 0 && startsWord(letters, i) {
			name.WriteByte('-')
		}
		name.WriteRune(unicode.ToLower(letter))
	}
	return name.String()
}

func startsWord(letters []rune, i int) bool {
	if unicode.IsUpper(letters[i]) {
		return !unicode.IsUpper(letters[i-1]) || i+1 < len(letters) && unicode.IsLower(letters[i+1])
	}
	return unicode.IsDigit(letters[i]) != unicode.IsDigit(letters[i-1])
}
