package claims

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

func TestQuizFollowsItsClaim(t *testing.T) {
	const pass, fail, ran, unverified = result.Pass, result.Fail, result.Ran, result.Unverified
	for _, test := range []struct {
		cites    string
		evidence []result.Status
		complete bool
		want     result.Status // empty if the question is left out
		reason   string
	}{
		{"ttl", []result.Status{pass, unverified}, true, pass, ""},
		{"c/ttl", []result.Status{pass}, true, pass, ""},
		{"ttl", []result.Status{pass, fail}, true, fail, "a claim that is false: see a.redis:2"},
		{"ttl", []result.Status{unverified}, true, unverified, "could not be verified"},
		{"ttl", []result.Status{ran}, true, fail, "no evidence"},
		{"ttl", nil, false, "", ""},
		{"tll", nil, false, fail, `declares no claim "tll"`},
	} {
		c, err := course.Load(fstest.MapFS{
			"course.toml": {Data: []byte("name = 'c'\n[[claim]]\nid = 'ttl'\ntext = 'x'")},
			"quiz.toml":   {Data: []byte("[[question]]\nid = 'q'\ntext = '?'\nchoices = ['a', 'b']\nanswer = 'b'\nclaim = '" + test.cites + "'")},
		}, "c", nil)
		if err != nil {
			t.Fatal(err)
		}
		var citations []result.Check
		for i, status := range test.evidence {
			citations = append(citations, result.Check{File: "a.redis", Line: i + 1, Claim: "c/ttl", Status: status})
			if status == unverified {
				citations[i].Category = result.Module
			}
		}
		var got result.Check
		for _, quiz := range judgeQuiz(c, citations, test.complete) {
			got = quiz.Checks[0]
		}
		if got.Status != test.want || (got.Category == result.Module) != (test.want == unverified) || !strings.Contains(got.Reason, test.reason) {
			t.Errorf("%+v: got %q, %s", test, got.Status, got.Reason)
		}
	}
}
