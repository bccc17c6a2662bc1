// Package require reads what a lab or a page needs of its server, such as
// "redis>=7.4 or valkey>=9", or "json" for a module.
package require

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/result"
)

// valkeyAsRedis is the Redis that Valkey forked from, and still reports itself as.
const valkeyAsRedis = "7.2.4"

// RedisVersion returns the version of Redis that a server stands for.
func RedisVersion(server result.Server) string {
	if server.Name == "valkey" {
		return valkeyAsRedis
	}
	return server.Version
}

// A Requirement is met when any of its alternatives is.
type Requirement []alternative

// An alternative is a product with its versions, or else a module.
type alternative struct {
	text     string
	product  string // redis or valkey
	versions *semver.Constraints
	module   string
}

// Parse reads a requirement.
func Parse(text string) (Requirement, error) {
	var r Requirement
	for part := range strings.SplitSeq(strings.ToLower(text), " or ") {
		a, ok := parseAlternative(strings.TrimSpace(part))
		if !ok {
			return nil, fmt.Errorf("%q is not a requirement such as \"redis>=7.4\", \"json\" or \"module NAME\"", text)
		}
		r = append(r, a)
	}
	return r, nil
}

func parseAlternative(text string) (a alternative, ok bool) {
	rest := strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz")
	word, rest := strings.TrimSuffix(text, rest), strings.TrimSpace(rest)
	switch a.text = text; word {
	case "redis", "valkey":
		if rest == "" {
			rest = "*"
		}
		versions, err := semver.NewConstraint(rest)
		a.product, a.versions = word, versions
		return a, err == nil
	case "module":
		a.module = strings.TrimLeft(rest, ":= ")
		return a, a.module != "" && !strings.Contains(a.module, " ")
	}
	// Only a well-known module goes without the word, so that a typo cannot skip a page.
	a.module = word
	return a, rest == "" && command.IsKnownModule(word)
}

func (a alternative) metBy(server result.Server) bool {
	if a.module != "" {
		return slices.ContainsFunc(server.Modules, func(name string) bool { return command.ModuleName(name) == command.ModuleName(a.module) })
	}
	versions := map[string]string{server.Name: server.Version, "redis": RedisVersion(server)}
	version, err := semver.NewVersion(versions[a.product])
	return err == nil && a.versions.Check(version)
}

// MetBy reports whether the server will do.
func (r Requirement) MetBy(server result.Server) bool {
	return slices.ContainsFunc(r, func(a alternative) bool { return a.metBy(server) })
}

// Lacking names what the server lacks, such as "7.4", or is "" if it will do.
func (r Requirement) Lacking(server result.Server) string {
	nearest := r[max(0, slices.IndexFunc(r, func(a alternative) bool { return a.product == server.Name }))]
	switch {
	case r.MetBy(server):
		return ""
	case nearest.module != "":
		return "the " + nearest.module + " module"
	case nearest.product == "redis" || nearest.product == server.Name:
		return strings.TrimPrefix(nearest.versions.String(), ">=")
	}
	return nearest.text
}

func (r Requirement) String() string {
	var parts []string
	for _, a := range r {
		parts = append(parts, a.text)
	}
	return strings.Join(parts, " or ")
}
