package judge

import (
	"maps"
	"regexp"
	"slices"
	"sync"
)

// mostLiterals keeps a table of strings in a program from swelling its scenarios.
const mostLiterals = 60

var literal = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"([\w.:-]{1,32})"|'([\w.:-]{1,32})'`) })

// Literals returns the words that stand in quotes in the program's sources. No
// random value would meet a name that the program treats specially; these do.
func (t *T) Literals() []string {
	words := map[string]bool{}
	for _, text := range t.Sources() {
		for _, match := range literal().FindAllStringSubmatch(text, -1) {
			words[match[1]+match[2]] = true
		}
	}
	return slices.Sorted(maps.Keys(words))[:min(len(words), mostLiterals)]
}
