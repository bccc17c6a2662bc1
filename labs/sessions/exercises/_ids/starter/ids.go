package main

import (
	"fmt"
	"time"
)

// newID returns the id for a new session of that user.
func newID(userID string) string {
	return fmt.Sprintf("%s-%d", userID, time.Now().UnixNano())
}
