package baseline

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/rehearse/rehearse/harness/internal/disk"
	"github.com/rehearse/rehearse/harness/internal/tomlfile"
	"github.com/rehearse/rehearse/harness/result"
)

const baselineVersion = 1

type baselineFile struct {
	Version int            `toml:"version" comment:"Problems that rehearse already knows of. Written by rehearse check --write-baseline."`
	Cases   []baselineCase `toml:"case,omitempty"`
}

type baselineCase struct {
	File    string   `toml:"file,omitempty"`
	Name    string   `toml:"name,omitempty"`
	Servers []string `toml:"servers"`
	// Known has one entry for each time that a problem occurs.
	Known []baselineEntry `toml:"known,inline,multiline"`
}

type baselineEntry struct {
	problem
	// Only is set when some of the case's servers do not have the problem.
	Only []string `toml:"only,omitempty"`
}

func emptyBaseline(file string) (*Baseline, error) {
	dir, err := realDir(file)
	if err != nil {
		return nil, fmt.Errorf("baseline %s: %w", file, err)
	}
	return &Baseline{dir: dir, cases: map[caseID]knownProblems{}}, nil
}

// Load reads a file that [Write] wrote.
func Load(file string) (*Baseline, error) {
	if err := disk.Recover(file); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var stored baselineFile
	err = tomlfile.Decode(file, data, &stored)
	switch {
	case stored.Version > baselineVersion:
		return nil, fmt.Errorf("%s: a baseline of version %d needs a newer rehearse; this one reads version %d", file, stored.Version, baselineVersion)
	case err != nil:
		return nil, fmt.Errorf("%w (reading it as a baseline)", err)
	case stored.Version < 1 && len(bytes.TrimSpace(data)) > 0:
		return nil, fmt.Errorf("%s: not a baseline: it has no version", file)
	}
	b, err := emptyBaseline(file)
	if err != nil {
		return nil, err
	}
	for i, c := range stored.Cases {
		if err := b.add(c); err != nil {
			return nil, fmt.Errorf("%s: [[case]] number %d: %w", file, i+1, err)
		}
	}
	return b, nil
}

func (b *Baseline) add(c baselineCase) error {
	if (c.File == "") == (c.Name == "") || len(c.Servers) == 0 {
		return errors.New("it needs servers, and either a file or a name")
	}
	id := caseID{c.File, c.Name}
	if b.cases[id] != nil {
		return fmt.Errorf("%q is listed twice", c.File+c.Name)
	}
	known := knownProblems{}
	for _, server := range c.Servers {
		known[server] = map[problem]int{}
	}
	for _, entry := range c.Known {
		if s := entry.Status; s != string(result.Fail) && s != string(result.Unverified) && s != errorStatus {
			return fmt.Errorf("status is fail, unverified or error, not %q", s)
		}
		for server, counts := range known {
			if len(entry.Only) == 0 || slices.Contains(entry.Only, server) {
				counts[entry.problem]++
			}
		}
	}
	b.cases[id] = known
	return nil
}

func (b *Baseline) save(file string) error {
	stored := baselineFile{Version: baselineVersion}
	for _, id := range sortedIDs(b.cases) {
		if c := storeCase(id, b.cases[id]); len(c.Known) > 0 {
			stored.Cases = append(stored.Cases, c)
		}
	}
	data, err := toml.Marshal(stored)
	if err != nil {
		return err
	}
	return disk.Write(file, data)
}

func storeCase(id caseID, known knownProblems) baselineCase {
	c := baselineCase{File: id.file, Name: id.name, Servers: slices.Sorted(maps.Keys(known))}
	counts := known.anywhere()
	for _, p := range slices.SortedFunc(maps.Keys(counts), problem.compare) {
		for nth := range counts[p] {
			only := slices.DeleteFunc(slices.Clone(c.Servers), func(server string) bool { return known[server][p] <= nth })
			if len(only) == len(c.Servers) {
				only = nil
			}
			c.Known = append(c.Known, baselineEntry{p, only})
		}
	}
	return c
}
