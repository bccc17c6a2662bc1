// Package require reads what a lab or a page needs of its server, such as
// "redis>=7.4 or valkey>=9".
package require

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/rehearse/rehearse/harness/result"
)

// valkeyAsRedis is the Redis that Valkey forked from, and still reports itself as.
const valkeyAsRedis = "7.2.4"

// A Requirement is met when any of its alternatives is.
type Requirement []alternative

type alternative struct {
	product  string // redis or valkey
	versions *semver.Constraints
}

// Parse reads a requirement.
func Parse(text string) (Requirement, error) {
	var r Requirement
	for part := range strings.SplitSeq(strings.ToLower(text), " or ") {
		part = strings.TrimSpace(part)
		versions := strings.TrimLeft(part, "abcdefghijklmnopqrstuvwxyz")
		product := strings.TrimSuffix(part, versions)
		constraints, err := semver.NewConstraint(versions)
		if err != nil || product != "redis" && product != "valkey" {
			return nil, fmt.Errorf("%q is not a requirement such as \"redis>=7.4\"", text)
		}
		r = append(r, alternative{product, constraints})
	}
	return r, nil
}

// MetBy reports whether the server will do.
func (r Requirement) MetBy(server result.Server) bool {
	versions := map[string]string{server.Name: server.Version}
	if server.Name == "valkey" {
		versions["redis"] = valkeyAsRedis
	}
	return slices.ContainsFunc(r, func(a alternative) bool {
		version, err := semver.NewVersion(versions[a.product])
		return err == nil && a.versions.Check(version)
	})
}
