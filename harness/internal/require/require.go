// Package require reads what a lab needs of its server: what a transcript's
// @require takes, with alternatives, as in "redis>=7.4 or valkey>=9".
package require

import (
	"fmt"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// A Requirement is met when any of its alternatives is.
type Requirement []transcript.Requirement

// Parse reads a requirement. A module must be written "module json", or a
// misspelt "postgres" would be taken for one, and skip its lab everywhere.
func Parse(text string) (Requirement, error) {
	var r Requirement
	for part := range strings.SplitSeq(strings.ToLower(text), " or ") {
		alternative, err := transcript.ParseRequirement(strings.TrimSpace(part))
		if err != nil || alternative.Module != "" && !strings.HasPrefix(alternative.Text, "module ") {
			return nil, fmt.Errorf(`%q is not a requirement such as "redis>=7.4", "module json"`, text)
		}
		r = append(r, alternative)
	}
	return r, nil
}

// Lacking returns what the server lacks, such as "7.4", or "" if it will do.
func (r Requirement) Lacking(server result.Server) (lack string) {
	for i, alternative := range r {
		missing := alternative.Lacking(server)
		if missing == "" {
			return ""
		}
		if i == 0 || alternative.Product == server.Name {
			lack = missing
		}
	}
	return lack
}
