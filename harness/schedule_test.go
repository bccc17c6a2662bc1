package harness

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/page/pagetest"
	"github.com/rehearse/rehearse/harness/internal/server/servertest"
	"github.com/rehearse/rehearse/harness/result"
)

func TestShardsTogetherAreTheWholeRun(t *testing.T) {
	opts, cases := labelledOptions(t), mustReport(t)
	lines := func(found []result.Case) (all []string) {
		for _, c := range found {
			all = append(all, c.Name+" "+pagetest.Verdicts(c))
		}
		return all
	}
	whole := lines(cases(Check(t.Context(), []string{"../testdata/cases"}, opts)))
	var joined []string
	for index := 1; index <= 4; index++ {
		opts.Shard = Shard{Index: index, Count: 4}
		part := lines(cases(Check(t.Context(), []string{"../testdata/cases"}, opts)))
		if joined = append(joined, part...); len(part) < len(whole)/8 {
			t.Errorf("shard %d has only %d of %d files", index, len(part), len(whole))
		}
	}
	if slices.Sort(joined); !slices.Equal(joined, slices.Sorted(slices.Values(whole))) {
		t.Errorf("the shards give\n%q\nand the whole run\n%q", joined, whole)
	}
}

func TestSeveralConnectionsHoldEveryTime(t *testing.T) {
	opts := labelledOptions(t)
	opts.Repeat = 100
	paths := []string{"../transcripts/watch-conflict.redis", "../transcripts/woken-blpop.redis", "../transcripts/expiry-notification.redis"}
	opts.Jobs = 8
	for _, c := range mustReport(t)(Check(t.Context(), paths, opts)) {
		for _, check := range c.Checks {
			if *check.Repeats != (result.Repeats{Runs: 100}) {
				t.Errorf("%s:%d: %+v: %s", c.Name, check.Line, *check.Repeats, check.Reason)
			}
		}
	}
}

func TestWatchChecksOnlyWhatASaveAffects(t *testing.T) {
	folder := writeAll(t, map[string][]byte{
		"base.redis": []byte("> SET k 1\nOK\n"), "other.redis": []byte("> PING\nPONG\n"),
		"page.md": []byte("<!-- @include base.redis -->\n```\n> GET k\n\"1\"\n```\n"),
	})
	ctx, stop := context.WithCancel(t.Context())
	runs, ended := make(chan string, 16), make(chan error)
	s := &Session{pool: servertest.Open(t, servertest.Binary(t, pagetest.Version))}
	go func() {
		ended <- s.Watch(ctx, []string{folder}, func(run result.Run, err error) {
			var seen []string
			for _, c := range run.Cases {
				seen = append(seen, filepath.Base(c.Name)+" "+pagetest.Verdicts(c))
			}
			runs <- fmt.Sprint(strings.Join(seen, ", "), " ", err)
		})
	}()
	for _, save := range []struct{ file, content, want string }{
		{"", "", "base.redis p, other.redis p, page.md pp <nil>"},
		{"base.redis", "> SET k 2\nOK\n", "base.redis p, page.md pf <nil>"},
		{"new.md", "```\n> PING\nPONG\n```\n", "new.md p <nil>"},
	} {
		if save.file != "" { // as an editor saves
			scratch := filepath.Join(writeAll(t, map[string][]byte{"new": []byte(save.content)}), "new")
			if err := os.Rename(scratch, filepath.Join(folder, save.file)); err != nil {
				t.Fatal(err)
			}
		}
		if got := <-runs; got != save.want {
			t.Errorf("after saving %q: %s, want %s", save.file, got, save.want)
		}
	}
	if stop(); <-ended != nil {
		t.Error("the watch ended with an error")
	}
}
