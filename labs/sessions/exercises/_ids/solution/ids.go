package main

import (
	"crypto/rand"
	"encoding/base64"
)

// newID returns the id for a new session of that user.
func newID(userID string) string {
	// The user plays no part: the id is only a reference to the session.
	secret := make([]byte, 16)
	rand.Read(secret) // crypto/rand never returns an error
	return base64.RawURLEncoding.EncodeToString(secret)
}
