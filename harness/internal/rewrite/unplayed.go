package rewrite

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/document"
)

// How far above a step its key's last use is looked for.
const reachInSteps, reachInLines = 200, 200

// unplayedChange returns a line that may change a step's key without being replayed,
// or 0: client code, a command in a sentence, or words about another client.
func (d draft) unplayedChange(at int) int {
	steps := d.verdict.Steps
	step, keys := &steps[at], steps[at].Command.Keys(steps[at].Args)
	played, last := map[*document.Block]bool{step.Block: true}, at-1
	for ; last >= max(0, at-reachInSteps); last-- {
		played[steps[last].Block] = true
		if slices.ContainsFunc(steps[last].Command.Keys(steps[last].Args), func(key string) bool { return slices.Contains(keys, key) }) {
			break
		}
	}
	if !d.Casual() || last < max(0, at-reachInSteps) || steps[last].Group == step.Group {
		return 0
	}
	from, blocks := max(steps[last].Line, step.Line-reachInLines), d.Doc.Blocks
	first := sort.Search(len(blocks), func(i int) bool { return blocks[i].Lines[len(blocks[i].Lines)-1].Number > from })
	for i := first; i < len(blocks) && blocks[i].Lines[0].Number < step.Line; i++ {
		b := &blocks[i]
		start := sort.Search(len(b.Lines), func(n int) bool { return b.Lines[n].Number > from })
		for _, l := range b.Lines[start:] {
			if l.Number >= step.Line {
				break
			}
			if b.Kind == document.Code && !played[b] && namesAny(l.Text, keys) || b.Kind == document.Prose && tellsOfChange(l.Text, keys) {
				return l.Number
			}
		}
	}
	return 0
}

func words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\"'`()[],;=/?&|，。、", r) })
}

func namesAny(text string, keys []string) bool {
	return slices.ContainsFunc(words(text), func(word string) bool { return slices.Contains(keys, word) })
}

var otherClient = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:another|other|second|different) (?:\S+ )?(?:client|terminal|connection|window|session|process)|(?:另|其他|其它|别的).{0,6}(?:客户端|终端|窗口|连接|线程)`)
})

func tellsOfChange(sentence string, keys []string) bool {
	all := words(sentence)
	for i := 1; i < len(all); i++ {
		if slices.Contains(keys, all[i]) && command.IsName(all[i-1]) && command.Lookup(all[i-1:]).Writes && (all[i-1] == strings.ToUpper(all[i-1]) || strings.Contains(sentence, "`"+all[i-1]+" ")) {
			return true
		}
	}
	return otherClient().MatchString(sentence)
}
