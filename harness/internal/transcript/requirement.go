package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/result"
)

// Requirement is something that a server must have.
type Requirement struct {
	// Text is the requirement as written.
	Text string
	// Product is "redis" or "valkey", with Versions; or else Module is set.
	Product  string
	Versions *semver.Constraints
	Module   string
}

// ParseRequirement reads "redis>=7.4", "valkey", "json" or "module json".
func ParseRequirement(text string) (Requirement, error) {
	lower := strings.ToLower(text)
	for _, product := range []string{"redis", "valkey"} {
		versions, ok := strings.CutPrefix(lower, product)
		if !ok || isWord(versions) {
			continue
		}
		if versions = strings.TrimSpace(versions); versions == "" {
			versions = "*"
		} else if isNumber(versions[:1]) {
			versions = ">=" + versions
		}
		constraints, err := semver.NewConstraint(versions)
		if err != nil {
			return Requirement{}, fmt.Errorf("%q is not a range such as redis>=7.4", text)
		}
		return Requirement{Text: text, Product: product, Versions: constraints}, nil
	}
	module := strings.TrimLeft(strings.TrimPrefix(lower, "module"), " :=")
	if !isWord(module) {
		return Requirement{}, fmt.Errorf("%q is neither a range such as redis>=7.4 nor a module's name", text)
	}
	return Requirement{Text: text, Module: module}, nil
}

// valkeyActsAs is the Redis that Valkey was forked from, and reports as its own.
const valkeyActsAs = "7.2.4"

// RedisVersion returns the version of Redis that a server stands for.
func RedisVersion(server result.Server) string {
	if server.Name == "valkey" {
		return valkeyActsAs
	}
	return server.Version
}

// Lacking returns what the server lacks to meet the requirement, or "".
func (r Requirement) Lacking(server result.Server) string {
	if r.Module != "" {
		if slices.ContainsFunc(server.Modules, func(name string) bool { return command.ModuleName(name) == command.ModuleName(r.Module) }) {
			return ""
		}
		return "the " + r.Module + " module"
	}
	version := RedisVersion(server)
	if r.Product == "valkey" {
		if version = server.Version; server.Name != r.Product {
			return "Valkey"
		}
	}
	if parsed, err := semver.NewVersion(version); err == nil && r.Versions.Check(parsed) {
		return ""
	}
	return strings.TrimPrefix(r.Versions.String(), ">=")
}
