package exercises

import (
	"context"
	"encoding/json"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/judge"
)

const (
	// sampleSize is enough ids to see nearly every character at every position.
	sampleSize = 1000
	// leastBits is 128 less what a sample can miss. A UUID, with 122, falls short.
	leastBits = 126
)

func ids() judge.Judge {
	return judge.Judge{
		{Title: "reveals nothing and fits in a cookie", Claim: "id-entropy", Run: revealsNothing},
		{Title: "holds 128 random bits", Claim: "id-entropy", Run: func(ctx context.Context, t *judge.T) error {
			sample, err := sampleIDs(ctx, t, judge.Word())
			if err != nil {
				return err
			}
			if len(slices.Compact(slices.Sorted(slices.Values(sample)))) < len(sample) {
				return judge.Mistakef("the same id came up twice among %d, so two users would share a session", len(sample))
			}
			if bits := varyingBits(sample); bits < leastBits {
				return judge.Mistakef("ids such as %q vary in at most %.0f bits; they need 128, which is 16 random bytes", sample[0], bits)
			}
			return nil
		}},
		{Title: "comes from the secure generator", Claim: "id-entropy", Run: func(ctx context.Context, t *judge.T) error {
			var firsts []string
			for range 2 {
				t.Restart()
				sample, err := sampleIDs(ctx, t, "42")
				if err != nil {
					return err
				}
				firsts = append(firsts, sample[0])
			}
			if firsts[0] == firsts[1] {
				return judge.Mistakef("your program gave %q first, and again after a restart: anyone who runs it gets your ids", firsts[0])
			}
			return checkGenerator(t)
		}},
	}
}

func revealsNothing(ctx context.Context, t *judge.T) error {
	user := judge.Word() + judge.Word()
	sample, err := sampleIDs(ctx, t, user)
	if err != nil {
		return err
	}
	for _, id := range sample {
		if strings.Contains(id, user) {
			return judge.Mistakef("the id %q contains the user's id, which an attacker knows", id)
		}
		if strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`",;\`, r) }) {
			return judge.Mistakef("the id %+q has characters that a cookie cannot hold: encode the bytes as text", id)
		}
	}
	if sample[0] == sample[1] {
		return nil // the next check has a better word for this
	}
	// Random ids agree in no position, so what a whole sample has in common was put there.
	common := commonPart(sample)
	now := time.Now()
	for _, clock := range []int64{now.Unix(), now.UnixMilli(), now.UnixNano()} {
		for _, base := range []int{10, 16, 36} {
			if strings.Contains(common, strconv.FormatInt(clock, base)[:4]) {
				return judge.Mistakef("the id %q contains the time, which tells when the user logged in", sample[0])
			}
		}
	}
	others, err := sampleIDs(ctx, t, judge.Word()+judge.Word())
	if err == nil && commonPart(others) != common {
		return judge.Mistakef("a part of ids such as %q depends on the user, the time or a counter", sample[0])
	}
	return err
}

// commonPart is the characters that stand at the same place in every id.
func commonPart(sample []string) (common string) {
	for i := range len(sample[0]) {
		if !slices.ContainsFunc(sample, func(id string) bool { return i >= len(id) || id[i] != sample[0][i] }) {
			common += sample[0][i : i+1]
		}
	}
	return common
}

func sampleIDs(ctx context.Context, t *judge.T, user string) (sample []string, err error) {
	request := judge.Request{Op: "new_ids", Args: judge.Args{"user_id": user, "count": sampleSize}}
	err = t.Try(ctx, request, func(c *judge.Call) error {
		if json.Unmarshal(c.Result, &sample) != nil || len(sample) != sampleSize {
			return judge.Mistakef("the result must be a list of %d strings", sampleSize)
		}
		return nil
	})
	return sample, err
}

// varyingBits is an upper bound on the entropy of ids like these: the sum, over
// the positions, of the bits needed to tell the characters seen there apart. A
// position that only repeats another adds nothing.
func varyingBits(sample []string) (bits float64) {
	var columns [][]byte
	for _, id := range sample {
		for i := range len(id) {
			if i == len(columns) {
				columns = append(columns, nil)
			}
			columns[i] = append(columns[i], id[i])
		}
	}
	counted := map[string]bool{}
	for _, column := range columns {
		if !counted[string(column)] {
			counted[string(column)] = true
			slices.Sort(column)
			bits += math.Log2(float64(len(slices.Compact(column))))
		}
	}
	return bits
}

// checkGenerator reads the source, because no sample can tell a secure
// generator from math/rand or from a hash of the time. It knows Go and
// JavaScript, and lets other languages pass.
func checkGenerator(t *judge.T) error {
	sources, err := t.Sources()
	if err != nil {
		return err
	}
	var code strings.Builder
	for name, text := range sources {
		if slices.Contains([]string{".go", ".ts", ".mts", ".js", ".mjs"}, path.Ext(name)) {
			code.WriteString(regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`).ReplaceAllString(text, ""))
		}
	}
	secure := regexp.MustCompile(`"crypto/rand"|/dev/urandom|google/uuid|nanoid|` +
		`\b(randomBytes|randomFill|randomFillSync|randomInt|randomUUID|getRandomValues)\s*(\(|as\s)`).MatchString(code.String())
	// math/rand/v2's ChaCha8 is as strong as its seed.
	weak := strings.Contains(code.String(), "Math.random") || strings.Contains(code.String(), `"math/rand`) && (!secure || !strings.Contains(code.String(), "NewChaCha8"))
	switch {
	case weak:
		return judge.Mistakef("the ids look random, but math/rand and Math.random are not made for secrets: use crypto/rand or node:crypto alone")
	case code.String() != "" && !secure:
		return judge.Mistakef("the ids look random, but no file of this exercise calls crypto/rand or node:crypto's generator. " +
			"A hash of the time or of a counter is as easy to guess as its input")
	}
	return nil
}
