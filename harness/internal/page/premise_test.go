package page

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/result"
)

var pasteHint = regexp.MustCompile(`paste this (above|below) (the block of )?line (\d+):((?:\n[<#].*)+)`)

// paste does to a Markdown page what the first hint about a premise says.
func paste(content string, checks []result.Check) (_ string, category result.Category) {
	for _, check := range checks {
		hint := pasteHint.FindStringSubmatch(check.Hint)
		if hint == nil || !check.Category.IsPremise() {
			continue
		}
		lines := strings.Split(content, "\n")
		at, _ := strconv.Atoi(hint[3])
		at--
		for hint[2] != "" && !strings.HasPrefix(lines[at], "```") {
			at += map[string]int{"above": -1, "below": 1}[hint[1]]
		}
		if hint[1] == "below" {
			at++
		}
		return strings.Join(slices.Insert(lines, at, hint[4][1:]), "\n"), check.Category
	}
	return content, ""
}

func TestPastingTheHintsMakesThePagePass(t *testing.T) {
	s, pasted := checkerOn(t, pagetest.Version, config.Config{}), map[result.Category]bool{}
	for name, original := range pagetest.EveryDocument(t) {
		content := string(original)
		got := s.CheckDocument(t.Context(), name, original)
		if !strings.HasSuffix(name, ".md") || got.Tally().Fail > 0 {
			continue
		}
		for range got.Checks {
			var category result.Category
			if content, category = paste(content, got.Checks); category == "" {
				break
			}
			got, pasted[category] = s.CheckDocument(t.Context(), name, []byte(content)), true
		}
		if content != string(original) && strings.Trim(pagetest.Verdicts(got), "pr") != "" {
			t.Errorf("%s:\n%s%s", name, content, pagetest.Describe(got))
		}
	}
	if !pasted[result.FreshStart] || !pasted[result.ExistingData] || !pasted[result.OtherClient] {
		t.Errorf("only these were tried: %v", pasted)
	}
}

func TestOnlyAFalsePageIsReplayedAgain(t *testing.T) {
	srv, err := servertest.Pool(t).Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer srv.Discard()
	options, err := redis.ParseURL(srv.URL())
	if err != nil {
		t.Fatal(err)
	}
	watcher, s := redis.NewClient(options), Checker{Pool: servertest.Open(t, srv.URL())}
	defer watcher.Close()
	for _, last := range []string{"2", "1"} {
		page := "# One\n\n```\n> INCR n\n(integer) 1\n```\n\n```\nSET n 7\n```\n\n# Two\n\n```\n> DECRBY n -1\n(integer) " + last + "\n```\n"
		got := s.CheckDocument(t.Context(), "a.md", []byte(page))
		once := strings.Contains(watcher.Info(t.Context(), "commandstats").Val(), "cmdstat_incr:calls=1,")
		if isTrue := pagetest.Verdicts(got) == "pp"; isTrue != (last == "2") || once != isTrue {
			t.Errorf("replayed once is %t:%s", once, pagetest.Describe(got))
		}
	}
}
