// Package transcripts holds the redis-cli sessions of the built-in courses.
package transcripts

import "embed"

// Files holds the .redis files.
//
//go:embed *.redis
var Files embed.FS
