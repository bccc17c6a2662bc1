package result

import (
	"fmt"
	"slices"
	"strings"
)

// Validate returns an error that lists the categories, unless c is one.
func (c Category) Validate() error {
	var names []string
	for _, category := range Categories() {
		if c == category {
			return nil
		}
		names = append(names, string(category))
	}
	return fmt.Errorf("unknown category %q: the categories are %s", string(c), strings.Join(names, ", "))
}

// Tolerate keeps the unverified checks of these categories out of the exit code.
func (r *Report) Tolerate(categories ...Category) {
	for _, run := range r.Runs {
		for _, c := range run.Cases {
			for i := range c.Checks {
				if check := &c.Checks[i]; check.Status == Unverified && slices.Contains(categories, check.Category) {
					check.Tolerated = true
				}
			}
		}
	}
}
