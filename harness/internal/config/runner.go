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
	return cmp.Or(aliases[tag], tag)
}

var aliases = map[string]string{
	"javascript": "js", "node": "js", "nodejs": "js", "mjs": "js", "cjs": "js", "typescript": "ts", "mts": "ts", "cts": "ts",
	"python": "py", "python3": "py", "py3": "py", "pycon": "py", "pycon3": "py", "ipython": "py", "ipython3": "py", "python-repl": "py", "doctest": "py",
	"ruby": "rb", "golang": "go", "shell": "sh", "perl": "pl", "csharp": "cs", "c#": "cs", "rust": "rs", "kotlin": "kt", "elixir": "exs",
}

// Runner is the command that runs a language, given by any of its names, or nil.
func (c Config) Runner(language string) []string {
	// The name that the page uses comes first, so that "cjs" and "mjs" can have a runner each.
	names := slices.Insert(slices.Sorted(maps.Keys(c.Runners)), 0, language)
	language = Language(language)
	for _, name := range names {
		if runner := slices.Clone(c.Runners[name]); Language(name) == language && language != "" && len(runner) > 0 {
			if filepath.Base(runner[0]) != runner[0] { // a path, which would else be taken from the page's folder
				runner[0], _ = filepath.Abs(c.Resolve(runner[0]))
			}
			return runner
		}
	}
	return nil
}
