package gateway

import (
	"maps"
	"sync"
	"time"
)

// verdictCache spares the session service a call on every request.
type verdictCache struct {
	mu       sync.Mutex
	byCookie map[string]verdict
	logouts  int
}

// get returns a yes that may still be reused, or else asks.
func (c *verdictCache) get(cookie string, ask func() (verdict, error)) (verdict, error) {
	c.mu.Lock()
	cached, logouts := c.byCookie[cookie], c.logouts
	c.mu.Unlock()
	if time.Now().Before(cached.ReuseUntil) {
		cached.Renewed = 0 // that news has been delivered
		return cached, nil
	}

	answer, err := ask()

	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	maps.DeleteFunc(c.byCookie, func(_ string, old verdict) bool { return now.After(old.ReuseUntil) })
	// A logout while we were asking may have made this yes stale already.
	if err == nil && answer.Refused == "" && logouts == c.logouts {
		if c.byCookie == nil {
			c.byCookie = map[string]verdict{}
		}
		c.byCookie[cookie] = answer
	}
	return answer, err
}

func (c *verdictCache) forget(cookie string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.byCookie, cookie)
	c.logouts++
}
