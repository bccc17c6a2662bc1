package exercises

import (
	"context"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/judge"
)

const (
	// leastBits is what the task asks for.
	leastBits = 128
	// sampleSize is enough ids to measure their variety to a fraction of a bit.
	sampleSize = 1000
	// longestID is what browsers keep of a cookie.
	longestID = 4000
)

func ids() judge.Judge {
	return judge.Judge{
		{Title: "reveals nothing and fits in a cookie", Claim: "id-entropy", Run: revealsNothing},
		{Title: "holds 128 random bits", Claim: "id-entropy", Run: holdsEnoughBits},
		{Title: "comes from the secure generator", Claim: "id-entropy", Run: comesFromSecureGenerator},
	}
}

func revealsNothing(ctx context.Context, t *judge.T) error {
	var first []string
	users := []string{t.Word() + t.Word(), "7", strings.ToUpper(t.Word()) + " O'Brien, แอน" + strings.Repeat("x", 100), ""}
	code := codeOf(t)
	for i, user := range append(users, t.Literals()...) {
		sample, err := sampleIDs(ctx, t, user, sampleSize/4)
		if err != nil {
			return err
		}
		for _, id := range sample {
			if i < len(users) && len(user) > 10 && strings.Contains(id, user) {
				return judge.Mistakef("the id %q contains the user's id, which an attacker knows", id)
			}
			if err := fitsCookie(id); err != nil {
				return err
			}
		}
		if err := noneTwice(sample); err != nil {
			return err
		}
		if first == nil {
			first = sample
		}
		// Random ids agree in no position, so what a whole sample has in common was put there.
		if i == 0 && tellsTime(sample, code) {
			return judge.Mistakef("the id %q contains the time, which tells when the user logged in", sample[0])
		}
		if !slices.Equal(commonParts(sample), commonParts(first)) || math.Abs(meanLength(sample)-meanLength(first)) > 0.9 {
			return judge.Mistakef("a part of ids such as %q and %q depends on the user, the time or a counter", first[0], sample[0])
		}
	}
	return nil
}

func holdsEnoughBits(ctx context.Context, t *judge.T) error {
	var sample []string
	for user := t.Word(); len(sample) < 5*sampleSize; {
		more, err := sampleIDs(ctx, t, user, sampleSize)
		if err != nil {
			return err
		}
		sample = append(sample, more...)
	}
	for _, id := range sample {
		if err := fitsCookie(id); err != nil {
			return err
		}
	}
	if bits := varyingBits(sample); bits < leastBits-0.5 {
		return judge.Mistakef("ids such as %q vary in at most %.0f bits; they need 128, which is 16 random bytes", sample[0], bits)
	}
	return noneTwice(sample)
}

func fitsCookie(id string) error {
	if len(id) > longestID {
		return judge.Mistakef("an id of %d characters is too long for a cookie", len(id))
	}
	if strings.ContainsFunc(id, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`",;\`, r) }) {
		return judge.Mistakef("the id %+q has characters that a cookie cannot hold: encode the bytes as text", id)
	}
	return nil
}

func noneTwice(sample []string) error {
	if len(slices.Compact(slices.Sorted(slices.Values(sample)))) < len(sample) {
		return judge.Mistakef("the same id came up twice among %d, so two users would share a session", len(sample))
	}
	return nil
}

func sampleIDs(ctx context.Context, t *judge.T, user string, count int) ([]string, error) {
	sample, _, err := askForIDs(ctx, t, user, count, nil)
	return sample, err
}

func askForIDs(ctx context.Context, t *judge.T, user string, count int, random []byte) (sample []string, call *judge.Call, err error) {
	request := judge.Request{Op: "new_ids", Prefix: t.Prefix(), Args: judge.Args{"user_id": user, "count": count}, Random: random}
	err = t.Try(ctx, request, judge.SparesServer, judge.TouchesOnly(func(string) bool { return false }), func(c *judge.Call) error {
		if call = c; json.Unmarshal(c.Result, &sample) != nil || len(sample) != count {
			return judge.Mistakef("the result must be a list of %d strings", count)
		}
		return nil
	})
	return sample, call, err
}
