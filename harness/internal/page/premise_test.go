package page

import (
	"maps"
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

// paste does to the lines of a Markdown page what a hint says, if it gives any to paste.
func paste(lines []string, hint string) bool {
	found := pasteHint.FindStringSubmatch(hint)
	if found == nil {
		return false
	}
	at, _ := strconv.Atoi(found[3])
	at--
	for found[2] != "" && !strings.HasSuffix(strings.TrimRight(lines[at], "abcdefghijklmnopqrstuvwxyz"), "```") {
		at += map[string]int{"above": -1, "below": 1}[found[1]]
	}
	if found[1] == "below" {
		lines[at] += found[4]
	} else {
		lines[at] = found[4][1:] + "\n" + lines[at]
	}
	return true
}

func TestPastingTheHintsMakesThePagePass(t *testing.T) {
	s, tried := checkerOn(t, pagetest.Version, config.Config{}), map[result.Category]bool{}
	for name, content := range pagetest.EveryDocument(t) {
		lines, categories := strings.Split(string(content), "\n"), map[result.Category]bool{}
		unsettled := func(check result.Check) bool {
			if check.Status != result.Unverified || check.Cause != 0 {
				return check.Status == result.Fail
			}
			categories[check.Category] = true
			return !paste(lines, check.Hint)
		}
		if !strings.HasSuffix(name, ".md") || slices.ContainsFunc(s.CheckDocument(t.Context(), name, content).Checks, unsettled) || len(categories) == 0 {
			continue
		}
		maps.Copy(tried, categories)
		pasted := strings.Join(lines, "\n")
		if got := s.CheckDocument(t.Context(), name, []byte(pasted)); strings.Trim(pagetest.Verdicts(got), "pr") != "" {
			t.Errorf("%s:\n%s%s", name, pasted, pagetest.Describe(got))
		}
	}
	if !tried[result.FreshStart] || !tried[result.ExistingData] || !tried[result.OtherClient] {
		t.Errorf("only these were tried: %v", tried)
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
