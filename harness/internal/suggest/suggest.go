// Package suggest finds the name that a misspelt one was meant to be.
package suggest

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidate closest to word, ignoring case, or "" when
// none is close enough to be a slip of the fingers.
func Nearest(word string, candidates []string) string {
	word = strings.ToLower(word)
	best, bestCost := "", 2*min(2, 1+len(word)/5)+1
	for _, candidate := range candidates {
		if c := cost(word, strings.ToLower(candidate)); c < bestCost || c == bestCost && best != "" && candidate < best {
			best, bestCost = candidate, c
		}
	}
	return best
}

// IsOneSlip reports whether one wrong, missing or extra character, or two swapped ones, part a from b.
func IsOneSlip(a, b string) bool { return cost(a, b) <= 2 }

// cost is two for each edit, but one for two swapped letters: the commonest slip.
func cost(a, b string) int {
	if gap := len(a) - len(b); gap > 2 || gap < -2 {
		return 2 * max(gap, -gap)
	}
	edits := levenshtein.ComputeDistance(a, b)
	if edits == 2 && slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))) {
		return 1
	}
	return 2 * edits
}
