package replay

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"

	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/result"
)

// guarded turns a failure into an observation. Nothing is ever sent again.
func (p *player) guarded(action func() error) {
	if p.broken {
		return
	}
	if err := action(); err != nil {
		p.broken = true
		for _, waiting := range slices.Concat(p.pipe.flight, p.pipe.batch) {
			if seen := &p.Seen[waiting.step]; waiting.step > p.pipe.current {
				seen.End(observe.Abandoned, result.Excuse{})
			}
		}
		for _, c := range p.open {
			if c.blocked {
				p.Seen[c.latest].End(observe.Abandoned, result.Excuse{})
			}
		}
		p.Seen[p.pipe.current].End(observe.Broken, result.Excuse{Category: result.Broken, Reason: p.explain(err)})
	}
}

func (p *player) explain(err error) string {
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		why := fmt.Sprintf("no reply within the step limit of %v", p.StepTimeout)
		if p.pausedBy > 0 {
			why += fmt.Sprintf(": the CLIENT PAUSE on line %d holds the server", p.pausedBy)
		} else if p.Steps[p.pipe.current].Command.RunsScript {
			why += ": the script did not end"
		}
		return why
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return "the connection was lost: the server stopped, or closed it"
	}
	return p.pool.Redact(err.Error())
}
