package lifetime

// Clock holds how much time may pass between a page's steps.
type Clock struct {
	// least and most are sums from the first step.
	least, most []int64
}

// NewClock returns a clock with room for that many steps.
func NewClock(steps int) Clock {
	return Clock{least: make([]int64, 0, steps), most: make([]int64, 0, steps)}
}

// Advance adds the next step: at least stated passes before it, and at most
// that plus slack.
func (c *Clock) Advance(stated, slack int64) {
	var least, most int64
	if last := len(c.least) - 1; last >= 0 {
		least, most = c.least[last], c.most[last]
	}
	c.least, c.most = append(c.least, least+stated), append(c.most, most+stated+slack)
}

// Between returns how little and how much time can pass from one step to a later one.
func (c *Clock) Between(from, to int) (least, most int64) {
	return c.least[to] - c.least[from], c.most[to] - c.most[from]
}
