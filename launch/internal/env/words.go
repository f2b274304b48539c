package env

import "strconv"

// maxRowWord is the limit for an argument that holds an agent's prompt. aid limits
// the prompt to MaxWord, but the agent's row may add a flag or padding to it.
const maxRowWord = 128<<10 - 1

// CheckWords refuses an argument that is too long. One that may hold an agent's prompt has a higher limit.
func CheckWords(argv []string, mayHoldPrompt func(word string) bool) error {
	for i, word := range argv {
		if len(word) > MaxWord && (len(word) > maxRowWord || !mayHoldPrompt(word)) {
			return TooLong("argument "+strconv.Itoa(i), len(word))
		}
	}
	return nil
}
