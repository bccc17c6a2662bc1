package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// Language turns a fence's tag into a file extension: "typescript{2}" into "ts".
func Language(tag string) string {
	tag = strings.ToLower(tag)
	tag = strings.TrimSuffix(tag, strings.TrimLeft(tag, "abcdefghijklmnopqrstuvwxyz0123456789+#_-"))
	aliases := map[string]string{"javascript": "js", "typescript": "ts", "python": "py", "python3": "py", "ruby": "rb", "golang": "go", "shell": "sh"}
	return cmp.Or(aliases[tag], tag)
}

// Runner is the command that runs a language, given by any of its names, or nil.
func (c Config) Runner(language string) []string {
	runners, language := c.Runners, Language(language)
	for _, name := range slices.Sorted(maps.Keys(runners)) {
		if runner := slices.Clone(runners[name]); Language(name) == language && language != "" && len(runner) > 0 {
			if filepath.Base(runner[0]) != runner[0] { // a path, which would else be taken from the page's folder
				runner[0], _ = filepath.Abs(c.Resolve(runner[0]))
			}
			return runner
		}
	}
	return nil
}
