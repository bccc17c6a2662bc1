package exercises

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/judge"
)

// No sample tells a secure generator from math/rand, or from a hash of the time.
// So this check stands in for the generator: it counts the bytes that an id
// takes from it, and then flips their bits one by one to see which ones matter.

const (
	// feedSize is more bytes than an id takes, even with a draw for each character.
	feedSize = 512
	// repeats is how many times the same bytes are fed, to find the places of an id that follow from them alone.
	repeats = 40
)

// A lab asks for single ids from chosen bytes.
type lab struct {
	ctx  context.Context
	t    *judge.T
	user string
	feed []byte
	// made is how many ids have been asked for, and drawn how many bytes they took.
	made, drawn int
}

func (l *lab) id(user string, feed []byte) (string, error) {
	sample, call, err := askForIDs(l.ctx, l.t, user, 1, feed)
	if err != nil {
		return "", err
	}
	l.made, l.drawn = l.made+1, call.Drawn
	return sample[0], nil
}

func comesFromSecureGenerator(ctx context.Context, t *judge.T) error {
	l := &lab{ctx: ctx, t: t, user: t.Word(), feed: make([]byte, feedSize)}
	for i := range l.feed {
		l.feed[i] = byte(t.UintN(256))
	}
	var same []string
	for range repeats {
		id, err := l.id(l.user, l.feed)
		if err != nil {
			return err
		}
		same = append(same, id)
	}
	code, perID := codeOf(t), l.drawn/l.made
	switch {
	case l.drawn < 0, perID < leastBits/8 && bypassesTap(code):
		return differsAfterRestart(ctx, t)
	case l.drawn >= 32 && perID < leastBits/8 && strings.Contains(code, "NewChaCha8"): // it is as strong as its seed
		return nil
	case l.drawn < leastBits/8 && usesWeakGenerator(code):
		return judge.Mistakef("the ids look random, but %s", notForSecrets)
	case l.drawn < leastBits/8: // a library may draw a few as it loads
		return judge.Mistakef("the ids look random, but your code took next to nothing from the secure generator. A hash of the time or of a counter is as easy to guess as its input")
	case perID < leastBits/8:
		return judge.Mistakef("%d ids took only %d bytes from the secure generator. Each needs 16 new ones: a hash, or another generator seeded with them, makes no more", l.made, l.drawn)
	}
	return l.followsFromFeed(same, code)
}

// followsFromFeed judges a program that draws enough, given the ids that it made from one same feed.
func (l *lab) followsFromFeed(same []string, code string) error {
	id, fixed := same[0], agreeing(same...)
	switch wholly := len(fixed) == len(id); {
	case !wholly && len(fixed) < len(id)/3: // the bytes were drawn ahead, or are mixed with something else
		if usesWeakGenerator(code) {
			return judge.Mistakef("the same secure bytes give different ids, so these rest on another generator: %s", notForSecrets)
		}
		return nil
	case !wholly && (readsClock(code) || !usesWeakGenerator(code)):
		return judge.Mistakef("the same secure bytes gave %q and %q, so the part that differs tells the time or a count", id, same[len(same)-1])
	}
	if err := l.hidesUser(id, fixed); err != nil {
		return err
	}
	matter := 0
	for bit, bits := 0, 8*min(feedSize, l.drawn/l.made); bit < bits && matter < leastBits; bit++ {
		flipped := slices.Clone(l.feed)
		flipped[bit/8] ^= 1 << (bit % 8)
		changed, err := l.id(l.user, flipped)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(fixed, func(at int) bool { return at >= len(changed) || changed[at] != id[at] }) {
			matter++
		}
	}
	if matter < leastBits && l.drawn/l.made <= feedSize {
		return judge.Mistakef("only %d of the secure bits that you draw have any effect on the id. It needs 128, and hashing or repeating them makes no more", matter)
	}
	return nil
}

// hidesUser expects that another user changes none of the id's fixed places, or
// all that the secure bytes decide, as a hash of both does.
func (l *lab) hidesUser(id string, fixed []int) error {
	other, err := l.id(strings.ToUpper(l.t.Word()), l.feed)
	if err != nil {
		return err
	}
	reversed := slices.Clone(l.feed)
	slices.Reverse(reversed)
	next, err := l.id(l.user, reversed)
	if err != nil {
		return err
	}
	kept, constant := agreeing(id, other), agreeing(id, next)
	random, keptRandom, changed := 0, 0, false
	for _, at := range fixed {
		isKept := slices.Contains(kept, at)
		if changed = changed || !isKept; !slices.Contains(constant, at) {
			if random++; isKept {
				keptRandom++
			}
		}
	}
	// Two hashes agree in a place or two by chance.
	if changed && keptRandom >= max(16, random/4) {
		return judge.Mistakef("the same secure bytes gave %q for one user and %q for another, so the part that differs tells who the user is", id, other)
	}
	return nil
}

// agreeing returns the positions at which all the ids have the same character.
func agreeing(ids ...string) (positions []int) {
	for at := range len(ids[0]) {
		if !slices.ContainsFunc(ids, func(id string) bool { return at >= len(id) || id[at] != ids[0][at] }) {
			positions = append(positions, at)
		}
	}
	return positions
}

// differsAfterRestart is all that can be asked of a generator that the grader cannot watch.
func differsAfterRestart(ctx context.Context, t *judge.T) error {
	var firsts []string
	for range 2 {
		t.Restart()
		sample, err := sampleIDs(ctx, t, "42", 1)
		if err != nil {
			return err
		}
		firsts = append(firsts, sample...)
	}
	if firsts[0] == firsts[1] {
		return judge.Mistakef("your program gave %q first, and again after a restart: anyone who runs it gets your ids", firsts[0])
	}
	return nil
}

const notForSecrets = "math/rand, Math.random and Python's random are not made for secrets. Use crypto/rand, node:crypto or secrets alone"

// codeOf returns the program's sources without their comments.
func codeOf(t *judge.T) (code string) {
	comment := `(?s)/\*.*?\*/|(?:^|\s)//[^\n]*`
	if t.Language() == "py" {
		comment = `(?s)""".*?"""|(?:^|\s)#[^\n]*`
	}
	for _, text := range t.Sources() {
		code += regexp.MustCompile(comment).ReplaceAllString(text, "") + "\n"
	}
	return code
}

func mentions(pattern string) func(code string) bool {
	return func(code string) bool { return regexp.MustCompile(pattern).MatchString(code) }
}

var (
	readsClock        = mentions(`\btime\.(Now|Since|time|strftime|monotonic|perf_counter)|\b(Date|Temporal|hrtime|datetime|time_ns)\b|performance\.now|from time import`)
	usesWeakGenerator = mentions(`"math/rand|Math\.random|\brandom\.(choices?|random|rand\w+|getrandbits|sample|Random)\b|from random import`)
	// bypassesTap finds the secure sources that do not go through the language's usual one.
	bypassesTap = mentions(`/dev/u?random|(?i:getrandom)\(|GETRANDOM|getentropy|[gG]enerateKey|RAND_bytes|openssl`)
)
