package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Resolve turns a path written in the configuration into one that can be opened.
func (c Config) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.File), filepath.FromSlash(path))
}

// PathsOr returns paths, or if there are none the configured ones.
func (c Config) PathsOr(paths []string) ([]string, error) {
	if len(paths) > 0 {
		return paths, nil
	}
	if len(c.Paths) == 0 {
		return []string{"."}, nil
	}
	for _, path := range c.Paths {
		matches, _ := doublestar.FilepathGlob(c.Resolve(path)) // a bad pattern matches nothing
		if _, err := os.Stat(c.Resolve(path)); err == nil {
			matches = []string{c.Resolve(path)}
		}
		if len(matches) == 0 {
			return nil, fmt.Errorf("%s: paths names %q, which does not exist", c.File, path)
		}
		paths = append(paths, slices.DeleteFunc(matches, func(match string) bool { return match != c.Resolve(path) && c.Excludes(match) })...)
	}
	return paths, nil
}

// Matches reports whether a file, or a folder above it, matches a glob of the configuration.
func (c Config) Matches(glob Glob, path string) bool {
	root, rootErr := filepath.Abs(filepath.Dir(c.File))
	file, fileErr := filepath.Abs(path)
	relative, err := filepath.Rel(root, file)
	pattern := strings.TrimSuffix(strings.TrimPrefix(string(glob), "./"), "/")
	return errors.Join(rootErr, fileErr, err) == nil &&
		(doublestar.MatchUnvalidated(pattern, filepath.ToSlash(relative)) || doublestar.MatchUnvalidated(pattern+"/**", filepath.ToSlash(relative)))
}

// RuleFor is what the [[files]] tables say of a file. For each key, the last match that sets it wins.
func (c Config) RuleFor(path string) (isolate Isolation, samples bool) {
	isolate = IsolateFile
	for _, rule := range c.Files {
		if !c.Matches(rule.Glob, path) {
			continue
		}
		if isolate = cmp.Or(rule.Isolate, isolate); rule.Samples != nil {
			samples = *rule.Samples
		}
	}
	return isolate, samples
}

// Root is the project's folder.
func (c Config) Root() string { return filepath.Dir(c.File) }

// Excludes reports whether the exclude list covers a path.
func (c Config) Excludes(path string) bool {
	return slices.ContainsFunc(c.Exclude, func(glob Glob) bool { return c.Matches(glob, path) })
}

// SkipsFolder reports whether a walk stays out of a folder.
func (c Config) SkipsFolder(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "site-packages" || c.Excludes(path)
}
