package compare

import (
	"slices"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Comparer compares the replies of one page, and remembers the names that the
// page gives to values. What a comparison learns can be taken back.
type Comparer struct {
	// NowMS is the Unix time, which no documented date can be far beyond.
	NowMS int64

	bound map[string]string
	undo  []func()
	// why explains the latest mismatch, where the values alone would not.
	why func() string
	// corrections say what to write for a real value, where the page's earlier
	// steps have already named it differently.
	corrections map[*reply.Value]string
}

// Begin starts on another step, and keeps all that was learnt so far.
func (c *Comparer) Begin() {
	c.undo, c.why = c.undo[:0], nil
	clear(c.corrections)
}

// OnUndo registers how to take back something that a comparison has changed.
func (c *Comparer) OnUndo(undo func()) { c.undo = append(c.undo, undo) }

// Attempt runs a comparison, and takes back what it changed unless it succeeds.
func (c *Comparer) Attempt(compare func() bool) bool {
	mark := len(c.undo)
	ok := compare()
	if !ok {
		for _, undo := range slices.Backward(c.undo[mark:]) {
			undo()
		}
		c.undo = c.undo[:mark]
	}
	return ok
}

// Suppose runs a comparison, and takes back what it changed in any case.
func (c *Comparer) Suppose(compare func() bool) (ok bool) {
	c.Attempt(func() bool {
		ok = compare()
		return false
	})
	return ok
}

// Reject notes why a comparison fails, and returns false.
func (c *Comparer) Reject(why string) bool {
	c.why = func() string { return why }
	return false
}

// Why explains the latest mismatch, or is "". It then forgets it.
func (c *Comparer) Why() (why string) {
	if c.why != nil {
		why = c.why()
	}
	c.why = nil
	return why
}

// Correct notes the text that the page should have in place of a real value.
func (c *Comparer) Correct(got *reply.Value, text string) {
	if c.corrections == nil {
		c.corrections = map[*reply.Value]string{}
	}
	c.corrections[got] = text
}

// Corrected returns a copy of a real reply as the page should have it.
func (c *Comparer) Corrected(got *reply.Value) reply.Value {
	v := *got
	if text, ok := c.corrections[got]; ok {
		v.Text = text
	}
	v.Items = slices.Clone(v.Items)
	for i := range v.Items {
		v.Items[i] = c.Corrected(&got.Items[i])
	}
	return v
}

// Names returns the real value of each placeholder, as "<@name>", and of each client id.
func (c *Comparer) Names() map[string]string { return c.bound }

func (c *Comparer) bind(name, value string) bool {
	if known, ok := c.bound[name]; ok {
		return known == value
	}
	if c.bound == nil {
		c.bound = map[string]string{}
	}
	c.bound[name] = value
	c.OnUndo(func() { delete(c.bound, name) })
	return true
}
