package rewrite

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/internal/samplerun"
	"github.com/rehearse/rehearse/harness/result"
)

// sampleChange is how to mend one sample, with its case as it then is.
type sampleChange struct {
	mends []sample.Mend
	after result.Case
}

// Sample checks one of a page's samples, and notes how to mend it. It is safe for concurrent use.
func (r *Rewrite) Sample(ctx context.Context, runner samplerun.Runner, p *sample.Page, index int) result.Case {
	before, change := rewriteSample(ctx, runner, p, index)
	r.mu.Lock()
	defer r.mu.Unlock()
	if change != nil {
		r.samples[p.Name] = append(r.samples[p.Name], *change)
	}
	return before
}

// rewriteSample offers only text that has been run and found true.
func rewriteSample(ctx context.Context, runner samplerun.Runner, p *sample.Page, index int) (result.Case, *sampleChange) {
	s := p.Samples[index]
	first := runner.Judge(ctx, s)
	var mends []sample.Mend
	refusals := map[int]string{}
	for _, claim := range slices.Sorted(maps.Keys(first.Fixes)) {
		c, fix := &s.Claims[claim], first.Fixes[claim]
		if refusals[claim] = refusalOf(p, s, c, fix); refusals[claim] == "" {
			mends = append(mends, sample.Mend{Sample: index, Claim: claim, Text: fix.Text})
		}
	}
	for len(mends) > 0 {
		mended, err := p.Mended(mends)
		if err != nil {
			for _, mend := range mends {
				refusals[mend.Claim] = err.Error()
			}
			break
		}
		last, tried := runner.Judge(ctx, mended.Samples[index]), len(mends)
		passes := func(v samplerun.Verdict, claim int) bool {
			at, ok := v.Checks[claim]
			return ok && v.Case.Checks[at].Status == result.Pass
		}
		spoils := slices.ContainsFunc(slices.Collect(maps.Keys(first.Checks)), func(claim int) bool { return passes(first, claim) && !passes(last, claim) })
		mends = slices.DeleteFunc(mends, func(mend sample.Mend) bool {
			if spoils || !passes(last, mend.Claim) {
				refusals[mend.Claim] = "no result written here would hold on the next run"
			}
			return refusals[mend.Claim] != ""
		})
		if len(mends) < tried {
			continue
		}
		for _, mend := range mends {
			check := &last.Case.Checks[last.Checks[mend.Claim]]
			check.Updated, check.Want, check.Got = true, first.Case.Checks[first.Checks[mend.Claim]].Want, check.Want
		}
		return explained(first, refusals), &sampleChange{mends, explained(last, refusals)}
	}
	return explained(first, refusals), nil
}

func refusalOf(p *sample.Page, s *sample.Sample, c *sample.Claim, fix samplerun.Fix) string {
	old := c.Stated[:c.Sure]
	switch lines := strings.Count(strings.TrimSpace(fix.Text), "\n") + 1; {
	case fix.Refusal != "":
		return fix.Refusal
	case isFarLonger(len(old), len(strings.Join(old, "\n")), lines, len(fix.Text)):
		return "the real result is far longer"
	case namesMachine(p.Content, fix.Text):
		return "the real result names a path, an address or a process of this machine"
	}
	return s.Obstacle(c, fix.Text)
}

func explained(v samplerun.Verdict, refusals map[int]string) result.Case {
	for claim, why := range refusals {
		if at, ok := v.Checks[claim]; ok && why != "" && v.Case.Checks[at].Status == result.Fail {
			explain(&v.Case.Checks[at], why)
		}
	}
	return v.Case
}

// addSamples also rewrites the results that the file's samples state.
func (c *change) addSamples(p *sample.Page, changes []sampleChange) error {
	var mends []sample.Mend
	for _, change := range changes {
		mends, c.cases = append(mends, change.mends...), append(c.cases, change.after)
	}
	mended, err := p.WithContent(c.new).Mended(mends)
	if err == nil {
		c.new = mended.Content
	}
	return err
}
