package harness

import (
	"github.com/rehearse/rehearse/harness/internal/config"
)

// ConfigName is the name of the configuration file.
const ConfigName = config.Name

type (
	// Config is the content of rehearse.toml. The zero value holds the defaults.
	Config = config.Config
	// FileRule is one [[files]] table of a Config.
	FileRule = config.FileRule
	// Isolation says how much of a document shares one server.
	Isolation = config.Isolation
	// Glob is a path pattern in which ** crosses folders.
	Glob = config.Glob
	// Duration is a length of time in a Config.
	Duration = config.Duration
)

// The isolations, widest first.
const (
	IsolateFile    = config.IsolateFile
	IsolateSection = config.IsolateSection
	IsolateBlock   = config.IsolateBlock
)

// LoadConfig reads one configuration file.
func LoadConfig(file string) (Config, error) { return config.Load(file) }

// FindConfig loads the rehearse.toml in dir or the nearest folder above it in
// the same repository, and returns the defaults when there is none.
func FindConfig(dir string) (Config, error) { return config.Find(dir) }
