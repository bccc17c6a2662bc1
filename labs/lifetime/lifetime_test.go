package lifetime_test

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"testing"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
	"github.com/rehearse/rehearse/labs/lifetime"
	"github.com/rehearse/rehearse/labs/lifetime/gateway"
)

func load(t *testing.T) *course.Course {
	t.Helper()
	c, err := course.Load(lifetime.Files, "labs/lifetime", lifetime.Labs())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEveryBugIsSomeLabsVariant(t *testing.T) {
	labs := load(t).Labs
	for _, bug := range gateway.Bugs() {
		if !slices.ContainsFunc(labs, func(l course.Lab) bool { _, ok := l.Variant(string(bug)); return ok }) {
			t.Errorf("no lab has the variant %s", bug)
		}
	}
}

func TestEveryClaimIsFailedBySomeVariant(t *testing.T) {
	c := load(t)
	session, err := harness.Open(t.Context(), "", harness.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()

	var mu sync.Mutex
	seen := map[string][]result.Status{}
	var runs sync.WaitGroup
	for _, l := range c.Labs {
		for _, variant := range l.Variants {
			runs.Go(func() {
				out := session.RunLab(t.Context(), c, l, harness.LabOptions{Variant: variant.Name})
				if out.Error != "" {
					t.Errorf("%s --variant %s: %s", l.Name, variant.Name, out.Error)
				}
				mu.Lock()
				defer mu.Unlock()
				for _, check := range out.Checks {
					seen[check.Claim] = append(seen[check.Claim], check.Status)
				}
			})
		}
	}
	runs.Wait()

	for _, claim := range c.Claims {
		t.Run(claim.ID, func(t *testing.T) {
			switch statuses := seen[c.ID(claim.ID)]; {
			case slices.Contains(statuses, result.Fail):
			case slices.Contains(statuses, result.Unverified):
				t.Skip("the machine was too slow to tell")
			case slices.Contains(statuses, result.Skipped) && os.Getenv("CI") != "true":
				t.Skip("its lab needs PostgreSQL: set REHEARSE_POSTGRES")
			default:
				t.Errorf("no variant fails a check that cites it: %v", statuses)
			}
		})
	}
}

func TestEveryLessonShowsItsLabsWholeOutput(t *testing.T) {
	c := load(t)
	for _, l := range c.Labs {
		lesson, lessonErr := fs.ReadFile(c.FS, l.Lesson)
		golden, goldenErr := fs.ReadFile(c.FS, l.Golden)
		if err := errors.Join(lessonErr, goldenErr); err != nil || !bytes.Contains(lesson, golden) {
			t.Errorf("%s does not show %s as it is now (%v)", l.Lesson, l.Golden, err)
		}
	}
}
