package judgefile

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/judge"
)

// A rule is one that every exercise has, unless its judge skips it.
type rule string

const (
	wholeServer rule = "whole-server" // no KEYS, flush or other database
	otherKeys   rule = "other-keys"   // no key but the task's is written
	crashes     rule = "crashes"      // no key is without its TTL between two steps
	memory      rule = "memory"       // nothing is kept in the process
	faults      rule = "errors"       // an error from Redis is not reported as success
)

// A skipped rule is one that a judge does without.
type skipped struct{ rule }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *skipped) UnmarshalText(text []byte) error {
	rules := []rule{wholeServer, otherKeys, crashes, memory, faults}
	if s.rule = rule(strings.ToLower(string(text))); !slices.Contains(rules, s.rule) {
		return fmt.Errorf("%q is not a rule; there is %q", text, rules)
	}
	return nil
}

func (f *file) keeps(r rule) bool { return !slices.Contains(f.Skip, skipped{r}) }

// around puts the common rules around a call's own expectations.
func (f *file) around(v *values, own []judge.Expectation) (all []judge.Expectation) {
	if f.keeps(wholeServer) {
		all = append(all, judge.SparesServer)
	}
	if all = append(all, own...); f.keeps(otherKeys) {
		all = append(all, judge.TouchesOnly(f.ownedKeys(v).MatchString))
	}
	if f.keeps(crashes) {
		all = append(all, judge.NeverImmortal)
	}
	return all
}

// ownedKeys matches the keys that the judge lists, or names in any of its
// checks. If there are none, it matches all that start with the prefix.
func (f *file) ownedKeys(v *values) *regexp.Regexp {
	templates := slices.Clone(f.Keys)
	for _, each := range f.Checks {
		for _, c := range append([]call{each.call}, each.Calls...) {
			lines := slices.Concat(c.Given, c.Meanwhile)
			for _, p := range c.Then {
				lines = append(lines, p.Command)
			}
			for _, line := range lines {
				args := v.split(line)
				templates = command.Lookup(args).AppendKeys(templates, args)
			}
			templates = slices.AppendSeq(templates, maps.Keys(c.TTL))
		}
	}
	if len(templates) == 0 {
		templates = []string{"{{prefix}}*"}
	}
	for i, template := range templates {
		// A number in a key's name, such as that of a window, may be any.
		pattern := placeholder().ReplaceAllStringFunc(template, func(marked string) string {
			if word, isWord := v.byName[strings.Trim(marked, "{} ")].(string); isWord {
				return word
			}
			return "*"
		})
		templates[i] = strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "*")), `\*`, ".*")
	}
	return regexp.MustCompile(`(?s)^(?:` + strings.Join(templates, "|") + `)$`)
}
