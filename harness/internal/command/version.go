package command

import "github.com/Masterminds/semver/v3"

// Older reports whether version a came before b. No version is older than any.
func Older(a, b string) bool {
	later, err := semver.NewVersion(b)
	if err != nil {
		return false
	}
	earlier, err := semver.NewVersion(a)
	return err != nil || earlier.LessThan(later)
}
