package judgefile

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/judge"
)

func TestFaultyJudges(t *testing.T) {
	const check = "\n[[check]]\ntitle = 't'\nop = 'o'\n"
	for content, want := range map[string]string{
		"":                                   "j.toml:1: a judge needs at least one",
		"[[check]]\nreturns = '1'":           "j.toml:1: a check needs a title and an op",
		check:                                "j.toml:2: the check would pass anything",
		check + "returns = 'text'":           "j.toml:2: returns must be JSON",
		check + "retruns = '1'":              `j.toml:5: unknown key "check.retruns"; did you mean "returns"?`,
		check + "returns = '{{n}}'":          "j.toml:2: {{n}} is not a value; there is now_ms, now_s, prefix",
		check + "ttl = { k = 'soon' }":       `j.toml:2: a ttl is "kept", "none" or the name of a duration`,
		check + "then = [{command='GET k'}]": "j.toml:2: the reply to GET k must be as redis-cli prints it",
		check + "atomic = true\ngiven = ['SET \"k']":          "is not a command",
		check + "atomic = true\ngiven = ['CONFIG SET hz 5']":  "a judge may not send",
		"[values]\nn = '1s..5s'" + check + "atomic = true":    `j.toml:2: "1s..5s" is not "word"`,
		check + "returns = '{{now_s / (2 - 2)}}'":             "{{now_s / (2 - 2)}} divides by zero",
		check + "returns = '{{prefix + 1}}'":                  "calculates with prefix, which is not a whole number",
		check + "returns = '{{now_s -}}'":                     "is neither a value nor arithmetic",
		check + "returns = '1'\nrepeat = 5000":                "repeat is a number from 0 to 1000",
		check + "returns = '1'\nelapse = '1m'":                "no time can elapse before the first call",
		check + "call = [{atomic = true}, {elapse = 'soon'}]": "elapse is milliseconds, or a duration",
		check + "call = [{save = 'x'}]":                       "the check would pass anything",
		check + "returns = '1'\ncall = [{atomic = true}]":     "move the rest into a call",
		check + "call = [{returns = '{{x}}'}, {save = 'x'}]":  "{{x}} is not a value",
		"skip = ['keys']" + check:                             `"keys" is not a rule`,
		"[values]\nprefix = 'word'" + check + "atomic = true": `"prefix" is the grader's own`,
	} {
		if _, err := Parse("j.toml", []byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", content, err, want)
		}
	}
}

func TestJudgeAsWindowsSavesIt(t *testing.T) {
	content, err := os.ReadFile("../../../testdata/patterns/exercises/lock/judge.toml")
	if err != nil {
		t.Fatal(err)
	}
	checks, err := Parse("j.toml", []byte("\ufeff"+strings.ReplaceAll(string(content), "\n", "\r\n")))
	if err != nil || len(checks) != 4 || checks[1].Line != 29 {
		t.Errorf("got %+v, %v", checks, err)
	}
}

func TestPlaceholders(t *testing.T) {
	v := draw(map[string]valueRange{"n": {low: 7, high: 7}, "max-hits": {low: 3, high: 3}, "now_s": {low: 1, high: 1}}, judge.NewDice(0), judge.NewDice(0))
	v.save("token", []byte(`"it's \"a b\""`))
	for text, want := range map[string]string{
		"SET k{{ n*2 + 1 }} {{-n % 4}}":        "[[SET k15 -3]]",
		"SET {{min(n, 1_0) / 2}} {{max-hits}}": "[[SET 3 3]]",
		"SET k {{now_s}}":                      "[[SET k 1]]",
		`EVAL "return {{1, 2}}" 0`:             "[[EVAL return {{1, 2}} 0]]",
		"GET {{token}}":                        `[[GET it's "a b"]]`,
	} {
		if got := fmt.Sprint(v.commands([]string{text})); got != want || v.fault != nil {
			t.Errorf("%s gave %s and %v, want %s", text, got, v.fault, want)
		}
	}
}
