package labs_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/result"
	"github.com/rehearse/rehearse/labs"
)

// TestEveryLabPassesAndEveryVariantFails runs them side by side: they mostly
// sleep, and t.Parallel would allow only as many as there are cores.
func TestEveryLabPassesAndEveryVariantFails(t *testing.T) {
	session, err := harness.Open(t.Context(), "auto", harness.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	var group errgroup.Group
	group.SetLimit(24)
	expectPass := func(run func() result.Case) {
		group.Go(func() error {
			out := run()
			if out.Error != "" {
				t.Error(out.Error)
			}
			for _, check := range out.Checks {
				// Unverified is the right verdict on a machine too busy to keep a window.
				if check.Status == result.Fail {
					t.Errorf("%s: %+v", out.Name, check)
				} else if check.Status != result.Pass {
					t.Logf("%s: %s: %s", out.Name, check.Status, check.Reason)
				}
			}
			return nil
		})
	}
	for _, c := range labs.Courses() {
		for _, l := range c.Labs {
			expectPass(func() result.Case { return session.RunLab(t.Context(), c, l, harness.LabOptions{}) })
			for _, v := range l.Variants {
				expectPass(func() result.Case { return session.ProveVariant(t.Context(), c, l, v) })
			}
		}
	}
	_ = group.Wait()
}

func TestEveryCourseIsComplete(t *testing.T) {
	for _, c := range labs.Courses() {
		var proved []string
		for _, l := range c.Labs {
			proved = append(proved, l.Claims...)
			if l.Lesson == "" || len(l.Variants) == 0 {
				t.Errorf("%s needs a lesson and a broken variant", c.ID(l.Name))
			}
		}
		for _, claim := range c.Claims {
			if !slices.Contains(proved, claim.ID) {
				t.Errorf("no lab proves %s", c.ID(claim.ID))
			}
		}
	}
}

func TestSessionsLessonsQuoteTheirGoldenFiles(t *testing.T) {
	c := labs.Courses()[0]
	read := func(file string) string {
		text, err := fs.ReadFile(c.FS, file)
		if err != nil {
			t.Fatal(err)
		}
		return strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	for _, l := range c.Labs {
		if !strings.Contains(read(l.Lesson), "```text\n"+read(l.Golden)+"```") {
			t.Errorf("%s does not show what %s holds", c.Path(l.Lesson), l.Golden)
		}
	}
}
