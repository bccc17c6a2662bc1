// Package config reads rehearse.toml, and says what it means for a path, a
// language or a server.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/rehearse/rehearse/harness/internal/tomlfile"
	"github.com/rehearse/rehearse/harness/result"
)

// Name is the name of the configuration file.
const Name = "rehearse.toml"

// Config is the content of rehearse.toml. The zero value holds the defaults.
// Paths and globs in it are relative to the file.
type Config struct {
	// File is where the configuration came from; empty for the defaults.
	File string `toml:"-"`

	// Image is the pinned image, by tag or digest.
	Image string `toml:"image"`
	// Accept is the range of versions that may stand in for the image.
	Accept VersionRange `toml:"accept"`
	// Servers are used when the caller names none.
	Servers []string `toml:"servers"`
	// Postgres is an image or a postgres:// URL, for labs that require one.
	Postgres string `toml:"postgres"`

	Paths    []string `toml:"paths"`
	Exclude  []Glob   `toml:"exclude"`
	Baseline string   `toml:"baseline"`
	// Tolerate lists the categories of unverified checks that fail no run. Like
	// the baseline, it is applied to a finished report: see [result.Report.Tolerate].
	Tolerate []result.Category `toml:"tolerate"`
	// Files overrides settings for the documents that match a glob.
	Files []FileRule `toml:"files"`

	// TypingDelay is the longest pause allowed between two steps of a page.
	TypingDelay *Duration `toml:"typing_delay"`
	// StepTimeout is the longest that one command may take.
	StepTimeout *Duration `toml:"step_timeout"`

	// Allow lists the programs that a course may run.
	Allow []string `toml:"allow"`
	// Runners gives, by language, the command that runs a sample or an @run block.
	Runners map[string][]string `toml:"runners"`
}

// FileRule is one [[files]] table.
type FileRule struct {
	Glob    Glob      `toml:"glob"`
	Isolate Isolation `toml:"isolate"`
	// Samples says whether client code in these files is run.
	Samples *bool `toml:"samples"`
}

// Isolation says how much of a document shares one server.
type Isolation string

// The isolations, widest first.
const (
	IsolateFile    Isolation = "file"
	IsolateSection Isolation = "section" // an empty server at each heading
	IsolateBlock   Isolation = "block"
)

// Glob is a path pattern in which ** crosses folders.
type Glob string

// VersionRange is a set of versions, such as ">=8.0" or "7.4.x".
type VersionRange string

// Duration is a length of time written like "1.5s".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(text)); err != nil || d.Duration < 0 {
		return fmt.Errorf("%q is not a duration such as \"10s\"", text)
	}
	return nil
}

// Load reads one configuration file.
func Load(file string) (Config, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return Config{}, err
	}
	config := Config{File: file}
	if err := tomlfile.Decode(file, data, &config); err != nil {
		return Config{}, err
	}
	if value, problem := config.badValue(); problem != "" {
		return Config{}, fmt.Errorf("%s:%d: %q %s", file, lineOf(data, 0, value), value, problem)
	}
	for _, category := range config.Tolerate {
		if err := category.Validate(); err != nil {
			return Config{}, fmt.Errorf("%s:%d: %w", file, lineOf(data, tomlfile.KeyOffset(data, "tolerate"), string(category)), err)
		}
	}
	return config, nil
}

// lineOf is the line on which a string stands, at or after an offset.
func lineOf(data []byte, from int, value string) int {
	at := from + max(0, bytes.Index(data[from:], []byte(`"`+value+`"`)), bytes.Index(data[from:], []byte("'"+value+"'")))
	return 1 + bytes.Count(data[:at], []byte("\n"))
}

// badValue returns the first value that makes no sense, and what is wrong with it.
func (c Config) badValue() (value, problem string) {
	if _, err := semver.NewConstraint(string(c.Accept)); c.Accept != "" && err != nil {
		return string(c.Accept), `is not a version range such as ">=8.0"`
	}
	globs := slices.Clone(c.Exclude)
	for _, rule := range c.Files {
		if !slices.Contains([]Isolation{IsolateFile, IsolateSection, IsolateBlock}, rule.Isolate) && (rule.Isolate != "" || rule.Samples == nil) {
			return string(rule.Isolate), `will not do: isolate is "file", "section" or "block"`
		}
		if rule.Glob == "" {
			return string(rule.Isolate), "needs a glob to apply to"
		}
		globs = append(globs, rule.Glob)
	}
	for _, glob := range globs {
		if !doublestar.ValidatePattern(string(glob)) {
			return string(glob), "is not a valid glob"
		}
	}
	return "", ""
}

// Find loads the rehearse.toml in dir or the nearest folder above it,
// and returns the defaults when there is none. Since the file can allow
// programs to run, the search ends at a repository's root and does not climb
// into a folder that anyone can write to.
func Find(dir string) (Config, error) {
	for {
		config, err := Load(filepath.Join(dir, Name))
		if !errors.Is(err, fs.ErrNotExist) {
			return config, err
		}
		parent := filepath.Join(dir, "..")
		here, _ := os.Stat(dir)
		above, err := os.Stat(parent)
		_, noRepository := os.Stat(filepath.Join(dir, ".git"))
		if err != nil || noRepository == nil || os.SameFile(here, above) || above.Mode()&fs.ModeSticky != 0 {
			return Config{}, nil
		}
		dir = parent
	}
}
