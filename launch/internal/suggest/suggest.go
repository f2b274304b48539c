// Package suggest finds what a mistyped word was meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known word closest to typed, or "" if none is close.
func Nearest(typed string, known []string) string {
	best, limit := "", max(2, len(typed)/3)
	for _, word := range known {
		d := levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(word))
		if d <= limit && d < len(word) {
			best, limit = word, d-1
		}
	}
	return best
}
