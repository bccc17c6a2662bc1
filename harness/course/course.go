// Package course reads course.toml, the manifest of a course: its claims, and
// the labs, transcripts, exercises and quiz that rest on them.
package course

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"time"

	"github.com/rehearse/rehearse/harness/lab"
)

const (
	// ManifestName is the file that makes a folder a course.
	ManifestName = "course.toml"
	// FormatVersion is the newest manifest version that this release reads.
	FormatVersion = 1
	// DefaultTimeout is how long a lab may take unless it says otherwise.
	DefaultTimeout = 30 * time.Second
)

// What a lab can require besides a version, such as "redis>=7.4".
const (
	// RequiresPostgres gives the lab a PostgreSQL database, or skips it.
	RequiresPostgres = "postgres"
	// RequiresOwnServer marks a lab that restarts or reconfigures its server,
	// which a server given by URL must be spared.
	RequiresOwnServer = "own-server"
)

// Course is a loaded course.toml. Paths in it are relative to FS.
type Course struct {
	Version int    `toml:"version"`
	Name    string `toml:"name"`
	Title   string `toml:"title"`
	Summary string `toml:"summary"`
	// Transcripts are globs of documents to check besides the labs' lessons.
	Transcripts []string   `toml:"transcripts"`
	Claims      []Claim    `toml:"claim"`
	Labs        []Lab      `toml:"lab"`
	Exercises   []Exercise `toml:"exercise"`

	// FS holds the course's files.
	FS fs.FS `toml:"-"`
	// Dir is the course's folder as reports name it.
	Dir string `toml:"-"`
	// OnDisk is set when Dir is a real folder, and FS its content.
	OnDisk bool `toml:"-"`

	tables map[string][]int // the lines of each [[table]] header
}

// Claim is one statement that the course makes and must prove.
type Claim struct {
	ID   string `toml:"id"`
	Text string `toml:"text"`
	Line int    `toml:"-"`
}

// Lab is a program whose output is held against a golden file.
type Lab struct {
	Name  string `toml:"name"`
	Title string `toml:"title"`
	// Lesson defaults to NAME/lesson.md, and is empty if there is no such file.
	Lesson string `toml:"lesson"`
	// Golden defaults to NAME/golden.txt.
	Golden string `toml:"golden"`
	// Claims are the ids of the claims that the lab proves.
	Claims   []string `toml:"claims"`
	Requires []string `toml:"requires"`
	// Run is the lab's command, started in the course's folder.
	Run      []string  `toml:"run"`
	Timeout  Timeout   `toml:"timeout"`
	Variants []Variant `toml:"variant"`

	// Func is the lab when it is compiled in, and Run is empty.
	Func lab.Func `toml:"-"`
	Line int      `toml:"-"`
}

// Variant is a way to break a lab on purpose, to show that it can fail.
type Variant struct {
	Name  string `toml:"name"`
	About string `toml:"about"`
	// Fails is the title of the check that the variant must fail.
	Fails string `toml:"fails"`
	Line  int    `toml:"-"`
}

// Timeout is a time limit written like "10s".
type Timeout struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Timeout) UnmarshalText(text []byte) (err error) {
	if t.Duration, err = time.ParseDuration(string(text)); err != nil || t.Duration <= 0 {
		return fmt.Errorf("%q is not a time limit such as \"10s\"", text)
	}
	return nil
}

// ID qualifies the name of a claim, lab or exercise: COURSE/NAME.
func (c *Course) ID(name string) string { return c.Name + "/" + name }

// Path is how reports name one of the course's files.
func (c *Course) Path(file string) string { return filepath.Join(c.Dir, filepath.FromSlash(file)) }

// Inputs lists what a run of the course may read from disk: its whole folder,
// since a lab's program runs there, and its golden files, which may be yet to come.
func (c *Course) Inputs() []string {
	if !c.OnDisk {
		return nil
	}
	inputs := []string{c.Dir}
	for _, l := range c.Labs {
		inputs = append(inputs, c.Path(l.Golden))
	}
	return inputs
}

// Lab finds a lab by its name.
func (c *Course) Lab(name string) (Lab, bool) {
	return find(c.Labs, func(l Lab) bool { return l.Name == name })
}

// Claim finds a claim by its bare id.
func (c *Course) Claim(id string) (Claim, bool) {
	return find(c.Claims, func(claim Claim) bool { return claim.ID == id })
}

// Variant finds a broken variant by its name.
func (l Lab) Variant(name string) (Variant, bool) {
	return find(l.Variants, func(v Variant) bool { return v.Name == name })
}

// Needs reports whether the lab lists the requirement.
func (l Lab) Needs(requirement string) bool { return slices.Contains(l.Requires, requirement) }

func find[T any](items []T, match func(T) bool) (item T, found bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return item, false
}
