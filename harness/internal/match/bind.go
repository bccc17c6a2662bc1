package match

import (
	"time"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// Bind returns the values that replies give to the page's names for them.
func Bind(step *transcript.Step, replies []reply.Value) map[string]string {
	c := comparer{nowMS: time.Now().UnixMilli()}
	c.sequence(step.Want, len(replies), 1, func(want *reply.Value, at int) bool {
		if step.Command.Pick != nil || step.Command.Scan != nil { // only the placeholders can agree
			bindByPosition(&c, want, &replies[at])
			return true
		}
		return c.fits(want, &replies[at], step.Command.Shape(step.Args))
	})
	for i := range min(len(step.Want), len(replies)) { // a wrong value beside a placeholder must not lose it
		bindByPosition(&c, &step.Want[i], &replies[i])
	}
	c.accept()
	return c.bound
}

func bindByPosition(c *comparer, want, got *reply.Value) {
	if want.Kind == reply.Placeholder {
		c.fitsPlaceholder(want, got)
	}
	for i := 0; want.IsAggregate() && i < min(len(want.Items), len(got.Items)) && !isElision(want.Items[i]); i++ {
		bindByPosition(c, &want.Items[i], &got.Items[i])
	}
}
