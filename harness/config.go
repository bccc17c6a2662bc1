package harness

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/bmatcuk/doublestar/v4"

	"github.com/rehearse/rehearse/harness/internal/tomlfile"
)

// ConfigName is the name of the configuration file.
const ConfigName = "rehearse.toml"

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
	// Files overrides settings for the documents that match a glob.
	Files []FileRule `toml:"files"`

	// TypingDelay is the longest pause allowed between two steps of a page.
	TypingDelay *Duration `toml:"typing_delay"`
	// StepTimeout is the longest that one command may take.
	StepTimeout *Duration `toml:"step_timeout"`

	// Allow lists the programs that a course may run.
	Allow []string `toml:"allow"`
	// Runners gives, by language, the command that runs an @run code block.
	Runners map[string][]string `toml:"runners"`
}

// FileRule is one [[files]] table.
type FileRule struct {
	Glob    Glob      `toml:"glob"`
	Isolate Isolation `toml:"isolate"`
}

// Isolation says how much of a document shares one server.
type Isolation string

// The two isolations.
const (
	IsolateFile  Isolation = "file"
	IsolateBlock Isolation = "block"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (i *Isolation) UnmarshalText(text []byte) error {
	if *i = Isolation(text); *i != IsolateFile && *i != IsolateBlock {
		return fmt.Errorf("isolate is %q or %q, not %q", IsolateFile, IsolateBlock, text)
	}
	return nil
}

// Glob is a path pattern in which ** crosses folders.
type Glob string

// UnmarshalText implements encoding.TextUnmarshaler.
func (g *Glob) UnmarshalText(text []byte) error {
	if *g = Glob(text); !doublestar.ValidatePattern(string(text)) {
		return fmt.Errorf("%q is not a valid glob", text)
	}
	return nil
}

// VersionRange is a set of versions, such as ">=8.0" or "7.4.x".
type VersionRange string

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *VersionRange) UnmarshalText(text []byte) error {
	*r = VersionRange(text)
	if _, err := semver.NewConstraint(string(text)); err != nil {
		return fmt.Errorf("%q is not a version range such as \">=8.0\"", text)
	}
	return nil
}

// Duration is a length of time written like "1.5s".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(text)); err != nil || d.Duration < 0 {
		return fmt.Errorf("%q is not a duration such as \"10s\"", text)
	}
	return nil
}

// LoadConfig reads one configuration file.
func LoadConfig(file string) (Config, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return Config{}, err
	}
	config := Config{File: file}
	return config, tomlfile.Decode(file, data, &config)
}

// FindConfig loads the rehearse.toml in dir or the nearest folder above it,
// and returns the defaults when there is none. Since the file can allow
// programs to run, the search ends at a repository's root and does not climb
// into a folder that anyone can write to.
func FindConfig(dir string) (Config, error) {
	for {
		config, err := LoadConfig(filepath.Join(dir, ConfigName))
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

// Resolve turns a path written in the configuration into one that can be opened.
func (c Config) Resolve(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(c.File), filepath.FromSlash(path))
}
