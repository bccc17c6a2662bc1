package course

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rehearse/rehearse/harness/internal/require"
	"github.com/rehearse/rehearse/harness/internal/tomlfile"
	"github.com/rehearse/rehearse/harness/lab"
)

// Compiled holds the Go labs of a binary, by COURSE/LAB.
type Compiled map[string]lab.Func

// Load reads the course at the root of fsys. dir is the name of that folder in
// messages. A lab without a run command must be among the compiled ones.
func Load(fsys fs.FS, dir string, compiled Compiled) (*Course, error) {
	c := &Course{FS: fsys, Dir: dir}
	manifest, err := fs.ReadFile(fsys, ManifestName)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if err := tomlfile.Decode(c.Path(ManifestName), manifest, c); err != nil {
		return nil, err
	}
	c.tables = tomlfile.TableLines(manifest)
	if c.Version > FormatVersion {
		return nil, c.errorAt(1, "version %d needs a newer rehearse; this one reads version %d", c.Version, FormatVersion)
	}
	if err := c.checkName(1, "course name", c.Name, nil); err != nil {
		return nil, err
	}
	c.Title = cmp.Or(c.Title, c.Name)
	if err := c.loadClaims(); err != nil {
		return nil, err
	}
	if err := c.loadLabs(compiled); err != nil {
		return nil, err
	}
	if err := c.loadExercises(); err != nil {
		return nil, err
	}
	if _, err := c.Documents(); err != nil {
		return nil, err
	}
	return c, nil
}

// Documents lists the lessons, then the files that Transcripts matches.
func (c *Course) Documents() ([]string, error) {
	var files []string
	add := func(file string) {
		if file != "" && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	for _, l := range c.Labs {
		add(l.Lesson)
	}
	for _, glob := range c.Transcripts {
		matches, _ := doublestar.Glob(c.FS, path.Clean(glob), doublestar.WithFilesOnly())
		if len(matches) == 0 {
			return nil, c.errorAt(1, "transcripts: %q matches no file in the course's folder", glob)
		}
		for _, match := range matches {
			add(match)
		}
	}
	return files, nil
}

func (c *Course) loadClaims() error {
	seen := map[string]int{}
	for i := range c.Claims {
		claim := &c.Claims[i]
		claim.Line = c.lineOf("claim", i)
		if err := c.checkName(claim.Line, "claim id", claim.ID, seen); err != nil {
			return err
		}
		if strings.TrimSpace(claim.Text) == "" {
			return c.errorAt(claim.Line, "claim %q has no text", claim.ID)
		}
	}
	return nil
}

func (c *Course) loadLabs(compiled Compiled) error {
	seen, variants := map[string]int{}, 0
	for i := range c.Labs {
		l := &c.Labs[i]
		l.Line = c.lineOf("lab", i)
		if err := c.checkName(l.Line, "lab name", l.Name, seen); err != nil {
			return err
		}
		if len(l.Run) == 0 {
			if l.Func = compiled[c.ID(l.Name)]; l.Func == nil {
				return c.errorAt(l.Line, "lab %q needs a command, such as run = [\"node\", \"lab.mjs\"]", l.Name)
			}
		}
		l.Title = cmp.Or(l.Title, l.Name)
		l.Timeout.Duration = cmp.Or(l.Timeout.Duration, DefaultTimeout)
		if err := c.locateFiles(l); err != nil {
			return err
		}
		if err := c.parseRequires(l); err != nil {
			return err
		}
		seenVariants := map[string]int{}
		for j := range l.Variants {
			v := &l.Variants[j]
			v.Line = c.lineOf("lab.variant", variants)
			variants++
			if err := c.checkName(v.Line, "variant name", v.Name, seenVariants); err != nil {
				return err
			}
			if v.Fails == "" {
				return c.errorAt(v.Line, "variant %q must say which check it fails", v.Name)
			}
		}
	}
	return nil
}

func (c *Course) parseRequires(l *Lab) (err error) {
	for i, text := range l.Requires {
		if l.Requires[i], err = ParseRequirement(text); err != nil {
			return c.errorAt(l.Line, "%v", err)
		}
	}
	return nil
}

// ParseRequirement checks an entry for Lab.Requires, and returns its usual spelling.
func ParseRequirement(text string) (string, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	if text == RequiresPostgres || text == RequiresOwnServer {
		return text, nil
	}
	if _, err := require.Parse(text); err != nil {
		return "", fmt.Errorf("%w, %q or %q", err, RequiresPostgres, RequiresOwnServer)
	}
	return text, nil
}

// locateFiles fills in a lab's default paths. The golden file may be missing:
// it is recorded after the first run.
func (c *Course) locateFiles(l *Lab) error {
	l.Golden = path.Clean(cmp.Or(l.Golden, l.Name+"/golden.txt"))
	lesson := path.Clean(cmp.Or(l.Lesson, l.Name+"/lesson.md"))
	for _, file := range []string{l.Golden, lesson} {
		if !fs.ValidPath(file) || strings.Contains(file, `\`) {
			return c.errorAt(l.Line, "%q must be a path inside the course's folder, written with /", file)
		}
	}
	if _, err := fs.Stat(c.FS, lesson); err == nil {
		l.Lesson = lesson
	} else if l.Lesson != "" {
		return c.errorAt(l.Line, "lesson: %v", err)
	}
	return nil
}

// checkName requires a name that can stand in COURSE/NAME and in a path, and
// that is not in seen, where it then notes it.
func (c *Course) checkName(line int, what, name string, seen map[string]int) error {
	if name == "" {
		return c.errorAt(line, "the %s is missing", what)
	}
	if !ValidName(name) {
		return c.errorAt(line, "%s %q may hold only letters, digits, - and _", what, name)
	}
	if first, taken := seen[name]; taken {
		return c.errorAt(line, "%s %q is already used on line %d", what, name, first)
	}
	if seen != nil {
		seen[name] = line
	}
	return nil
}

// ValidName reports whether name can name a course, claim, lab or variant.
func ValidName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Mark, unicode.Digit) && r != '-' && r != '_'
	})
}

func (c *Course) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", c.Path(ManifestName), line, fmt.Sprintf(format, args...))
}

// lineOf is the line of the manifest's nth [[table]], or 1 if it is written inline.
func (c *Course) lineOf(table string, n int) int {
	if lines := c.tables[table]; n < len(lines) {
		return lines[n]
	}
	return 1
}
