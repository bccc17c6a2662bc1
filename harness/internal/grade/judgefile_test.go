package grade

import (
	"strings"
	"testing"
)

func TestFaultyJudges(t *testing.T) {
	const check = "\n[[check]]\ntitle = 't'\nop = 'o'\n"
	for content, want := range map[string]string{
		"":                                   "j.toml:1: a judge needs at least one",
		"[[check]]\nreturns = '1'":           "j.toml:1: a check needs a title and an op",
		check:                                "j.toml:2: the check would pass anything",
		check + "returns = 'text'":           "j.toml:2: returns must be JSON",
		check + "retruns = '1'":              `j.toml:5: unknown key "check.retruns"; did you mean "returns"?`,
		check + "returns = '{{n}}'":          "j.toml:2: {{n}} is not a value; there is prefix",
		check + "ttl = { k = 'soon' }":       `j.toml:2: a ttl is "kept", "none" or the name of a duration`,
		check + "then = [{command='GET k'}]": "j.toml:2: the reply to GET k must be as redis-cli prints it",
		check + "atomic = true\ngiven = ['SET \"k']":          "is not a command",
		check + "atomic = true\ngiven = ['CONFIG SET hz 5']":  "a judge may not send",
		"[values]\nn = '1s..5s'" + check + "atomic = true":    `j.toml:2: "1s..5s" is not "word"`,
		"[values]\nprefix = 'word'" + check + "atomic = true": `"prefix" is the grader's own`,
	} {
		if _, err := ParseJudge("j.toml", []byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", content, err, want)
		}
	}
}

func TestJudgeAsWindowsSavesIt(t *testing.T) {
	checks, err := ParseJudge("j.toml", []byte("\ufeff"+strings.ReplaceAll(counterJudge, "\n", "\r\n")))
	if err != nil || len(checks) != 3 || checks[1].Line != 16 {
		t.Errorf("got %+v, %v", checks, err)
	}
}
