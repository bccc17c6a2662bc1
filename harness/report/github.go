package report

import (
	"bufio"
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// annotationsShown is how many annotations of one level GitHub keeps for a step.
const annotationsShown = 10

type annotation struct {
	level, file    string
	line           int
	title, message string
	group          group
}

// writeGitHub writes a workflow command for each finding, and then the text
// report, since GitHub drops most annotations of a bad run without a word.
func writeGitHub(w *bufio.Writer, r *result.Report, opts Options) error {
	list := annotations(r)
	perLevel := map[string]int{}
	dropped := 0
	for _, a := range list {
		if perLevel[a.level]++; perLevel[a.level] > annotationsShown {
			dropped++
		}
	}
	if dropped > 0 {
		message := "GitHub shows " + itoa(annotationsShown) + " annotations of each level. The step's log has all " + itoa(len(list)) + "."
		annotation{level: "notice", title: "rehearse", message: message}.write(w, opts)
	}
	for _, a := range list {
		a.write(w, opts)
	}
	return writeText(w, r, opts)
}

// annotations leaves out known and tolerated problems, which would crowd out the
// new ones. It merges those that several servers share, and puts failures first.
func annotations(r *result.Report) []annotation {
	var list []annotation
	var servers []string
	seen := map[annotation]int{}
	for _, run := range r.Runs {
		for i := range run.Cases {
			for _, a := range caseAnnotations(&run.Cases[i]) {
				if at, found := seen[a]; found {
					servers[at] += ", " + serverName(run.Server)
					continue
				}
				seen[a] = len(list)
				list, servers = append(list, a), append(servers, serverName(run.Server))
			}
		}
	}
	for i := range list {
		list[i].message += "\nServer: " + oneLine(servers[i])
	}
	slices.SortStableFunc(list, func(a, b annotation) int { return cmp.Compare(a.group, b.group) })
	for _, entry := range r.Stale {
		list = append(list, annotation{"notice", entry.File, 0, "stale baseline entry: " + entry.Title, staleAdvice, theRest})
	}
	return list
}

func caseAnnotations(c *result.Case) (list []annotation) {
	if c.Error != "" && !c.ErrorKnown {
		a := annotation{level: "error", title: "could not run " + c.Name, message: Safe(c.Error)}
		if c.Kind == result.Transcript {
			line, _, _ := strings.Cut(strings.TrimPrefix(c.Error, c.Name+":"), ":")
			a.file = c.Name
			a.line, _ = strconv.Atoi(line)
		}
		list = append(list, a)
	}
	for _, f := range findings(c, func(check *result.Check) bool { return groupOf(check) <= newUnverified }) {
		level := "error"
		if f.Status == result.Unverified {
			level = "warning"
		}
		label := string(f.Status)
		if f.AuditFinding {
			label = string(audited)
		}
		if f.Category != "" {
			label += " (" + string(f.Category) + ")"
		}
		list = append(list, annotation{level, f.File, f.Line, label + ": " + f.Title, plainFinding(c.Kind, f), groupOf(f.Check)})
	}
	return list
}

func (a annotation) write(w *bufio.Writer, opts Options) {
	_, _ = w.WriteString("::" + a.level + " ")
	if a.file != "" {
		_, _ = w.WriteString("file=" + commandProperty(opts.repositoryPath(a.file)) + ",")
		if a.line > 0 {
			_, _ = w.WriteString("line=" + itoa(a.line) + ",")
		}
	}
	_, _ = w.WriteString("title=" + commandProperty(head(a.title, titleColumns)) + "::" + commandData(a.message) + "\n")
}

// commandData encodes safe text, whose only control character is the line break.
func commandData(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "%", "%25"), "\n", "%0A")
}

func commandProperty(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(commandData(oneLine(text)), ":", "%3A"), ",", "%2C")
}

// repositoryPath names a file from the root of the checkout, as CI systems expect.
func (o Options) repositoryPath(file string) string {
	if o.Root == "" || file == "" {
		return filepath.ToSlash(file)
	}
	if inside, found := o.inRoot[file]; found {
		return inside
	}
	inside := file
	if absolute, err := filepath.Abs(file); err == nil {
		if relative, err := filepath.Rel(o.Root, absolute); err == nil && filepath.IsLocal(relative) {
			inside = relative
		}
	}
	o.inRoot[file] = filepath.ToSlash(inside)
	return o.inRoot[file]
}
