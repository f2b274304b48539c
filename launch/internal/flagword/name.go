package flagword

import (
	"strings"
	"unicode"
)

// Name is the long name of a struct field's flag, for its writer and its parser
// alike. That is field in lower case, with a dash between its words: ssh-config for
// SSHConfig. A run of digits counts as a word.
func Name(field string) string {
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
