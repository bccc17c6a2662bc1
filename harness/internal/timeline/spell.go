package timeline

import (
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// How much of a command is spelt out.
const (
	wordsShown   = 16
	lettersShown = 60
)

// Spell writes a command, whose name is in upper case, as one would type it. A
// script's text and arguments are left out, since the commands that it runs follow.
func Spell(args []string) string {
	if strings.HasPrefix(args[0], "EVAL") {
		return args[0] + " (a script)"
	}
	var words []string
	for _, word := range args[:min(len(args), wordsShown)] {
		if short := fmt.Sprintf("%.*s", lettersShown, word); short != word {
			word = short + "..."
		}
		if quoted := reply.Quote(word); word == "" || quoted != `"`+word+`"` || strings.ContainsAny(word, " '") {
			word = quoted
		}
		words = append(words, word)
	}
	if left := len(args) - wordsShown; left > 0 {
		words = append(words, fmt.Sprintf("(and %d more)", left))
	}
	return strings.Join(words, " ")
}
