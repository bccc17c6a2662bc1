package command

import (
	"slices"
	"strings"
)

// IsEverydayWord reports whether a command's name is also a word of English,
// of a shell or of another console.
func IsEverydayWord(name string) bool {
	return slices.Contains([]string{
		"get", "set", "del", "echo", "type", "ping", "copy", "move", "sort", "select", "time", "info", "quit", "keys", "watch",
		"save", "rename", "exec", "eval", "script", "config", "command", "reset", "shutdown", "touch", "dump", "sync", "wait",
		"unlink", "append", "monitor", "debug", "function", "module", "object", "auth", "role", "scan", "exists", "client",
		"memory", "cluster", "hello", "restore", "publish", "subscribe", "migrate", "discard", "digest", "backup", "stick",
		"prepend", "persist", "expire", "latency", "failover", "multi", "sentinel", "asking", "readonly", "unsubscribe",
	}, strings.ToLower(name))
}

// IsShellWord reports whether a command's name is also that of a program which may print a quoted string or OK.
func IsShellWord(name string) bool {
	return slices.Contains([]string{"echo", "ping", "time", "watch", "exec", "eval", "sort", "touch", "sync"}, name)
}

// StartsSQL reports whether a command's name also starts a query.
func StartsSQL(name string) bool { return strings.EqualFold(name, "SELECT") }

// IsHTTPRequest recognises a request line, such as "GET /sessions/42".
func IsHTTPRequest(words []string) bool {
	return len(words) > 1 && words[0] == "GET" &&
		(strings.HasPrefix(words[1], "/") || strings.HasPrefix(words[1], "http") && strings.Contains(words[1], "://") || strings.HasPrefix(words[len(words)-1], "HTTP/"))
}
