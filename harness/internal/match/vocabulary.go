package match

import (
	"cmp"
	"encoding/json/jsontext"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/state"
	"github.com/rehearse/rehearse/harness/internal/suggest"
)

// Vocabulary is the keys that a page creates, and the words of its commands.
type Vocabulary struct {
	run *observe.Run
	// created holds the first step that creates each key, and together the pairs of names in one command.
	created  map[state.Key]int
	together map[[2]string]bool
	// lookalikes holds each created key under its plain spelling, and under that
	// less any one character. Two names a slip apart then share an entry.
	lookalikes    map[string][]state.Key
	words, inJSON map[string]bool
}

// NewVocabulary reads a whole page.
func NewVocabulary(run *observe.Run) *Vocabulary {
	v := &Vocabulary{run: run, created: map[state.Key]int{}, together: map[[2]string]bool{}}
	for i, step := range slices.Backward(run.Steps) {
		for _, name := range step.Command.Creates(step.Args) {
			v.created[state.Key{DB: int(run.Seen[i].DB), Name: name}] = i
		}
		const mostPaired = 6
		keys := step.Command.Keys(step.Args)
		for n, a := range keys[:min(len(keys), mostPaired)] {
			for _, b := range keys[:n] {
				v.together[[2]string{min(a, b), max(a, b)}] = a != b
			}
		}
	}
	return v
}

// CreatedAt returns the first step of the page that creates a key.
func (v *Vocabulary) CreatedAt(key state.Key) (step int, ok bool) {
	step, ok = v.created[key]
	return step, ok
}

// Holds reports whether text is an argument of any command.
func (v *Vocabulary) Holds(text string) bool {
	if v.words == nil {
		v.words = map[string]bool{}
		for i := range v.run.Steps {
			for _, arg := range v.run.Steps[i].Args {
				v.words[arg] = true
			}
		}
	}
	return v.words[text]
}

// HoldsInJSON reports whether the page's JSON has a text, or if that is JSON itself, each name and value in it.
func (v *Vocabulary) HoldsInJSON(text string) bool {
	if v.inJSON == nil {
		v.inJSON = map[string]bool{}
		for i := range v.run.Steps {
			for _, arg := range v.run.Steps[i].Args {
				if v.run.Steps[i].Command.Module == "rejson" {
					for _, token := range tokensOf(arg) {
						v.inJSON[token] = true
					}
				}
			}
		}
	}
	tokens := tokensOf(text)
	return v.inJSON[text] || len(tokens) > 0 && !slices.ContainsFunc(tokens, func(token string) bool { return !v.inJSON[token] })
}

// tokensOf returns the names and values in JSON text.
func tokensOf(text string) (tokens []string) {
	for decoder := jsontext.NewDecoder(strings.NewReader(text)); ; {
		token, err := decoder.ReadToken()
		if err != nil {
			return tokens
		}
		if !strings.ContainsRune("[]{}", rune(token.Kind())) {
			tokens = append(tokens, token.String())
		}
	}
}

// LacksSomeOf reports whether a reply has text that no command holds.
func (v *Vocabulary) LacksSomeOf(shown *reply.Value) bool {
	for item := range shown.Walk() {
		if item.IsText() && !v.Holds(item.Text) {
			return true
		}
	}
	return false
}

// NearMiss returns a key that the page creates, for which this one may be a slip:
// it differs by a typo, in letter case, or only in its database, and no command names both.
func (v *Vocabulary) NearMiss(key state.Key) (near state.Key, found bool) {
	if v.lookalikes == nil {
		v.lookalikes = map[string][]state.Key{}
		for _, created := range slices.SortedFunc(maps.Keys(v.created), func(a, b state.Key) int { return cmp.Or(strings.Compare(a.Name, b.Name), a.DB-b.DB) }) {
			for _, spelling := range spellings(created.Name) {
				v.lookalikes[spelling] = append(v.lookalikes[spelling], created)
			}
		}
	}
	const mostTried = 20 // of the many that numbered keys share
	for _, spelling := range spellings(key.Name) {
		candidates := v.lookalikes[spelling]
		for _, created := range candidates[:min(len(candidates), mostTried)] {
			distinct := v.together[[2]string{min(key.Name, created.Name), max(key.Name, created.Name)}]
			if created != key && !distinct && (created.DB == key.DB || created.Name == key.Name) && suggest.IsOneSlip(plainSpelling(key.Name), plainSpelling(created.Name)) {
				return created, true
			}
		}
	}
	return state.Key{}, false
}

func spellings(name string) []string {
	const longest = 64
	plain := []rune(plainSpelling(name))
	all := []string{string(plain)}
	for i := 0; i < len(plain) && len(plain) <= longest; i++ {
		all = append(all, string(plain[:i])+string(plain[i+1:]))
	}
	return all
}

// AreSiblings reports whether two near names may well be two keys: they differ
// only in a number, or are very short.
func AreSiblings(a, b state.Key) bool {
	const shortest = 3
	withoutDigits := func(name string) string { return strings.Join(strings.FieldsFunc(name, unicode.IsDigit), "") }
	return !strings.EqualFold(a.Name, b.Name) && (withoutDigits(a.Name) == withoutDigits(b.Name) || min(len(a.Name), len(b.Name)) < shortest)
}

func isInvisible(r rune) bool {
	return unicode.Is(unicode.Cf, r) || r > unicode.MaxASCII && unicode.IsSpace(r)
}

func plainSpelling(text string) string {
	return strings.ToLower(strings.Map(func(r rune) rune {
		if isInvisible(r) {
			return -1
		}
		return r
	}, text))
}
