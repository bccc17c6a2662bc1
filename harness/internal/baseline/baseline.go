// Package baseline stores the problems that a project already knows of.
package baseline

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// A Baseline lists the problems that a project already knows of, so that a run
// fails only on new ones.
type Baseline struct {
	dir   string // absolute; documents are named from here
	cases map[caseID]knownProblems
}

// A caseID names a document by its path from the baseline, and any other case
// by its name.
type caseID struct{ file, name string }

// knownProblems counts each problem of a case, by server. A server that ran
// the case and found nothing wrong is listed too.
type knownProblems map[string]map[problem]int

// on is what is known on one server. One that the baseline has never seen,
// such as a laptop's beside CI's, is held to all that is known on any.
func (k knownProblems) on(server string) map[problem]int {
	if counts, seen := k[server]; seen {
		return maps.Clone(counts)
	}
	return k.anywhere()
}

func (k knownProblems) anywhere() map[problem]int {
	all := map[problem]int{}
	for _, counts := range k {
		for p, n := range counts {
			all[p] = max(all[p], n)
		}
	}
	return all
}

// Apply marks the problems that the baseline lists as known, and lists in the
// report the entries that this run shows to be stale.
func (b *Baseline) Apply(report *result.Report) {
	seen := b.survey(report)
	for id, known := range b.cases {
		current := seen[id]
		if current == nil {
			continue
		}
		for _, v := range current.visits {
			for p, n := range markKnown(v.found, known.on(v.server)) {
				current.used[p] = max(current.used[p], n)
			}
		}
	}
	report.Stale = nil
	for _, id := range sortedIDs(b.cases) {
		report.Stale = append(report.Stale, b.stale(id, seen[id])...)
	}
}

// Write records the report's problems in file, except the tolerated ones. What an
// existing baseline says of files or servers that the report does not cover is kept.
func Write(file string, report *result.Report) error {
	b, err := Load(file)
	if errors.Is(err, fs.ErrNotExist) {
		b, err = emptyBaseline(file)
	}
	if err != nil {
		return err
	}
	seen := b.survey(report)
	maps.DeleteFunc(b.cases, func(id caseID, _ knownProblems) bool { return seen[id] == nil && b.isGone(id) })
	for id, current := range seen {
		known := b.cases[id]
		if known == nil {
			known = knownProblems{}
			b.cases[id] = known
		}
		for _, counts := range known {
			maps.DeleteFunc(counts, func(p problem, _ int) bool { return current.lacksStep(p) })
		}
		for _, v := range current.visits {
			known[v.server] = problemsOf(v.found)
		}
	}
	return b.save(file)
}

// A sighting is all that one report shows of one case.
type sighting struct {
	visits []visit
	// used is how often each entry was needed, on the server that needed it most.
	used  map[problem]int
	steps map[problem]bool // filled on first use
}

type visit struct {
	server string
	found  *result.Case
}

func (b *Baseline) survey(report *result.Report) map[caseID]*sighting {
	seen := map[caseID]*sighting{}
	for _, run := range report.Runs {
		for i := range run.Cases {
			id := b.identify(&run.Cases[i])
			if seen[id] == nil {
				seen[id] = &sighting{used: map[problem]int{}}
			}
			seen[id].visits = append(seen[id].visits, visit{releaseLine(run.Server), &run.Cases[i]})
		}
	}
	return seen
}

// releaseLine leaves out the patch number, so that an update changes nothing.
func releaseLine(server result.Server) string {
	parts := strings.SplitN(server.Version, ".", 3)
	return server.Name + " " + strings.Join(parts[:min(2, len(parts))], ".")
}

// fileOf drops what follows the document's path in the name of an @run block's or a sample's case.
func fileOf(name string) string {
	file, _, _ := strings.Cut(name, " @run ")
	file, _, _ = strings.Cut(file, " @sample ")
	return file
}

func (b *Baseline) identify(c *result.Case) caseID {
	file := fileOf(c.Name)
	if info, err := os.Lstat(file); err == nil && !info.IsDir() {
		if dir, err := realDir(file); err == nil {
			if relative, err := filepath.Rel(b.dir, filepath.Join(dir, filepath.Base(c.Name))); err == nil {
				return caseID{file: strings.ToValidUTF8(filepath.ToSlash(relative), "\uFFFD")}
			}
		}
	}
	return caseID{name: strings.ToValidUTF8(c.Name, "\uFFFD")}
}

// realDir is the folder that holds file, the same however it was reached.
func realDir(file string) (string, error) {
	dir, err := filepath.EvalSymlinks(filepath.Dir(file))
	if err != nil || filepath.IsAbs(dir) {
		return dir, err
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, dir), err
}

// stale lists the entries of a case that are no longer needed. It takes a run
// on every server that an entry is for, unless its step has left the page.
func (b *Baseline) stale(id caseID, current *sighting) (entries []result.StaleEntry) {
	if current == nil && !b.isGone(id) {
		return nil
	}
	known := b.cases[id]
	name := cmp.Or(id.name, b.pathFromHere(id))
	counts := known.anywhere()
	for _, p := range slices.SortedFunc(maps.Keys(counts), problem.compare) {
		spare := counts[p]
		if current != nil {
			if spare -= current.used[p]; spare == 0 || !current.lacksStep(p) && !current.covers(known, p) {
				continue
			}
			name = current.visits[0].found.Name
		}
		for range spare {
			entries = append(entries, result.StaleEntry{File: name, Title: p.Title})
		}
	}
	return entries
}

// covers reports whether the case ran to its end on every server that p is known on.
func (s *sighting) covers(known knownProblems, p problem) bool {
	for server, counts := range known {
		if counts[p] > 0 && !slices.ContainsFunc(s.visits, func(v visit) bool {
			return v.server == server && (v.found.Error == "" || p.Status == errorStatus)
		}) {
			return false
		}
	}
	return true
}

// lacksStep reports whether the page no longer says what p is about. Labs are
// exempt: which checks they make depends on the server.
func (s *sighting) lacksStep(p problem) bool {
	c := s.visits[0].found
	if c.Kind != result.Transcript && c.Kind != result.Sample || c.Error != "" {
		return false
	}
	if s.steps == nil {
		s.steps = map[problem]bool{}
		for i := range c.Checks {
			title := abridge(c.Checks[i].Title)
			s.steps[problem{Title: title}] = true
			s.steps[problem{Title: title, Want: fingerprint(c.Checks[i].Want)}] = true
		}
	}
	return !s.steps[problem{Title: p.Title, Want: p.Want}]
}

// isGone reports whether a document has been deleted.
func (b *Baseline) isGone(id caseID) bool {
	if id.file == "" {
		return false
	}
	file := fileOf(id.file)
	_, err := os.Stat(filepath.Join(b.dir, filepath.FromSlash(file)))
	return errors.Is(err, fs.ErrNotExist)
}

func (b *Baseline) pathFromHere(id caseID) string {
	path := filepath.Join(b.dir, filepath.FromSlash(id.file))
	if here, err := realDir("."); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil {
			return relative
		}
	}
	return path
}

func sortedIDs(cases map[caseID]knownProblems) []caseID {
	return slices.SortedFunc(maps.Keys(cases), func(a, b caseID) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.file, b.file))
	})
}
