package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// fitsInfo takes the page's lines for an excerpt: each must name a real field,
// with a value of the same form.
func (c *Comparer) fitsInfo(want, got string, shape *command.Shape) bool {
	fields := map[string]string{}
	for line := range strings.Lines(got) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields[name] = value
	}
	for line := range strings.Lines(strings.ReplaceAll(want, `\r\n`, "\n")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		actual, exists := fields[name]
		switch {
		case name == "" || reply.IsElision(name):
		case !exists && !isHistory(name):
			return c.Reject(fmt.Sprintf("this server's INFO has no %q", name))
		case exists && strings.HasPrefix(name, "db") && strings.Contains(actual, "="):
			if !c.fitsProperties(strings.Split(value, ","), strings.Split(actual, ","), shape) {
				return false
			}
		case exists && !c.fitsProperty(name, value, actual, shape):
			return false
		}
	}
	return true
}

// isHistory reports whether an INFO field exists only after some use of the server.
func isHistory(name string) bool {
	return slices.ContainsFunc([]string{"cmdstat_", "errorstat_", "latency_percentiles_", "listener", "module"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

func (c *Comparer) fitsProperty(name, want, got string, shape *command.Shape) bool {
	if _, exact := shape.Named[name]; exact {
		return equalUnquoted(want, got) || c.Reject(fmt.Sprintf("%s is %q, not %q", name, got, want))
	}
	number, _, _ := strings.Cut(want, " ")
	return formOf(got) == textForm || formOf(number) != textForm || reply.IsElision(want) || strings.HasSuffix(name, "id") || strings.HasSuffix(name, "sha1") ||
		c.Reject(fmt.Sprintf("%s is a number, not %q", name, want))
}

func (c *Comparer) fitsProperties(want, got []string, shape *command.Shape) bool {
	for _, property := range want {
		name, value, _ := strings.Cut(property, "=")
		at := slices.IndexFunc(got, func(actual string) bool { return strings.HasPrefix(actual, name+"=") })
		switch {
		case reply.IsElision(property):
		case at < 0:
			return c.Reject(fmt.Sprintf("this server shows no %q", name))
		case !c.fitsProperty(name, value, got[at][len(name)+1:], shape):
			return false
		}
	}
	return true
}

// fitsClients holds every documented client against the first real one.
func (c *Comparer) fitsClients(want, got string, shape *command.Shape) bool {
	first, _, _ := strings.Cut(got, "\n")
	return c.fitsProperties(strings.Fields(want), strings.Fields(first), shape)
}
