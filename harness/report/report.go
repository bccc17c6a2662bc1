// Package report writes a [result.Report] for people and for machines. Whatever
// came from a page or a reply stays text in every format.
package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/rehearse/rehearse/harness/result"
)

// Format names a way to write a report.
type Format string

// The formats.
const (
	Text   Format = "text"
	JSON   Format = "json"
	JUnit  Format = "junit"
	GitHub Format = "github" // workflow commands that annotate lines, then the text
	HTML   Format = "html"   // one page that needs no other file
	CSV    Format = "csv"    // the table of grades, or else a row for each check
)

// A writeFunc may ignore write errors: the bufio.Writer keeps the first one.
type writeFunc func(*bufio.Writer, *result.Report, Options) error

var writers = []struct {
	format Format
	write  writeFunc
}{
	{Text, writeText},
	{JSON, writeJSON},
	{JUnit, writeJUnit},
	{GitHub, writeGitHub},
	{HTML, writeHTML},
	{CSV, writeCSV},
}

// Options shape a report. JSON always holds everything.
type Options struct {
	// Color adds terminal colours to text.
	Color bool
	// Verbose lists every check, not only the problems.
	Verbose bool
	// List names the categories whose unverified checks are listed, however many.
	List []result.Category
	// Claims adds each claim to the text, with its verdict and evidence.
	Claims bool
	// Root is the absolute path of the checkout. If set, JUnit and GitHub name
	// files from there and not from the working directory.
	Root string

	inRoot map[string]string // remembers repositoryPath
}

// Formats lists the names of the formats.
func Formats() []string {
	names := make([]string, len(writers))
	for i, w := range writers {
		names[i] = string(w.format)
	}
	return names
}

// Validate returns an error that lists the formats, unless f is one.
func (f Format) Validate() error {
	_, err := f.writer()
	return err
}

func (f Format) writer() (writeFunc, error) {
	for _, w := range writers {
		if w.format == f {
			return w.write, nil
		}
	}
	return nil, fmt.Errorf("unknown format %q: the formats are %s", string(f), strings.Join(Formats(), ", "))
}

// Write writes the report to w in the given format.
func Write(w io.Writer, format Format, r *result.Report, opts Options) error {
	write, err := format.writer()
	if err != nil {
		return err
	}
	opts.inRoot = map[string]string{}
	buffered := bufio.NewWriterSize(w, 64<<10)
	if err := write(buffered, r, opts); err != nil {
		return err
	}
	return buffered.Flush()
}
