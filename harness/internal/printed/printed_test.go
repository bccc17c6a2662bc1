package printed

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		stated, printed string
		equal           bool
	}{
		{`["a","b"]`, `[ 'a', 'b' ]`, true},
		{`['b', 'a']`, `['a', 'b']`, false},
		{`{'b', 'a'}`, `{'a', 'b'}`, true},
		{`{'a', 'a'}`, `{'a', 'b'}`, false},
		{`{"n": '1'}`, `[Object: null prototype] { n: '1' }`, true},
		{`{n: 1}`, `{ n: '1' }`, false},
		{`'a'`, `b'a'`, false},
		{`'a b'`, `'a  b'`, false},
		{`['a', ...]`, `['a', 'b', 'c']`, true},
		{`[..., 'b']`, `['a', 'b', 'c']`, false},
		{`3.14...`, `3.14159`, true},
		{`map[b:x y a:[1 2]]`, `map[a:[1 2] b:x y]`, true},
		{`map[b:x a:1 y]`, `map[a:1 b:x y]`, false},
		{`[]int{2, 1}`, `[]int{1, 2}`, false},
		{`[1, 2`, `[1, 2]`, false},
	} {
		if got := Compare(c.stated, c.printed, nil).Equal(); got != c.equal {
			t.Errorf("%s against %s: equal is %v", c.stated, c.printed, got)
		}
	}
}

func TestAShuffleIsEqualOnlyInASetAndAChangeNever(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var members []string
		for _, n := range random.Perm(2 + random.IntN(6)) {
			members = append(members, fmt.Sprintf([]string{"%d", "'m %d'", "('k', %d)", "[%d, None]"}[random.IntN(4)], n))
		}
		moved := slices.Clone(members)
		random.Shuffle(len(moved), func(i, j int) { moved[i], moved[j] = moved[j], moved[i] })
		equal := func(brackets string) bool {
			spell := func(items []string) string { return brackets[:1] + strings.Join(items, ", ") + brackets[1:] }
			return Compare(spell(moved), spell(members), nil).Equal()
		}
		if !equal("{}") || equal("[]") != slices.Equal(moved, members) {
			t.Fatalf("order is misjudged for %v and %v", moved, members)
		}
		if moved[0] = moved[1]; equal("{}") {
			t.Fatalf("%v passes for %v", moved, members)
		}
	}
}

func TestCutRemark(t *testing.T) {
	for text, want := range map[string]string{
		`None (it has expired)`:       `None`,
		`None, because it is deleted`: `None`,
		`2 - both were new`:           `2`,
		`'a (b)'`:                     `'a (b)'`,
		`[(1, 'a')]`:                  `[(1, 'a')]`,
		`1, 2`:                        `1, 2`,
	} {
		if value, remark, _ := CutRemark(text); value != want || value+remark != text {
			t.Errorf("%s is cut into %q and %q", text, value, remark)
		}
	}
}
