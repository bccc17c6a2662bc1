// Package plan finds and reads all that a run is to check. It needs no server.
package plan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/config"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/internal/schedule"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// A Plan is everything that there is to check, read and parsed. Making it needs
// no server, and one plan serves every server of a matrix.
type Plan struct {
	Pages []*page.Page
	// Samples holds the files that have client code to run, or to count as left alone.
	Samples []*sample.Page
	Courses []*course.Course
	// Partial plans may lack some of a claim's evidence.
	Partial bool
}

// Options say where a plan's parts come from, and which to keep.
type Options struct {
	schedule.Selection
	Config config.Config
	// Courses are the built-in courses, and Transcripts the .redis files that go with them.
	Courses     []*course.Course
	Transcripts fs.FS
	Stdin       io.Reader
	StdinName   string
	// BareCommands reads commands that have no prompt, as record does.
	BareCommands bool
	// Recover first clears up after a run that was killed while it wrote these files.
	Recover bool
	// Reading, if set, may refuse a file or folder on disk that the run reads.
	Reading func(path string) error
}

// stdinPath is the path that stands for standard input.
const stdinPath = "-"

// Make plans the documents and courses at or under paths.
func Make(ctx context.Context, paths []string, opts Options) (*Plan, error) {
	p := &Plan{Partial: opts.Partial()}
	var onDisk []string
	for _, path := range paths {
		var err error
		switch builtIn := opts.builtIn(path); {
		case path == stdinPath:
			err = p.addStdin(opts)
		case builtIn != nil:
			err = p.addBuiltIn(builtIn, opts)
		default:
			onDisk = append(onDisk, path)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(onDisk) == 0 && len(paths) > 0 {
		return p, nil
	}
	documents, folders, err := Discover(onDisk, opts.Config)
	if err != nil {
		return nil, err
	}
	return p, p.addFiles(ctx, documents, folders, onDisk, opts)
}

// addFiles reads documents side by side. One that holds no command and no
// program is dropped, unless it is among those named.
func (p *Plan) addFiles(ctx context.Context, documents, folders, named []string, opts Options) error {
	inputs := slices.Clone(documents)
	for _, folder := range folders {
		c, err := LoadCourse(folder, opts.Courses)
		if err != nil {
			return err
		}
		p.Courses, inputs = append(p.Courses, c), append(inputs, c.Inputs()...)
	}
	if err := opts.prepare(inputs); err != nil {
		return err
	}
	isNamed := map[string]bool{}
	for _, path := range named {
		isNamed[path] = true
	}
	pages, samples := make([]*page.Page, len(documents)), make([]*sample.Page, len(documents))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range documents {
		if !opts.Keeps(name) {
			continue
		}
		readers.Go(func() error {
			found := &page.Page{Name: name, Page: &transcript.Page{}}
			found.Content, found.Err = page.ReadFile(name)
			if found.Err == nil && sample.IsOnlyCode(name, opts.Config) {
				samples[i] = sample.Read(name, found.Content, nil, opts.Config)
				return ctx.Err()
			}
			if found.Err == nil && ctx.Err() == nil {
				var refusal error
				if found, refusal = opts.parse(name, found.Content); refusal != nil {
					return refusal
				}
				if read := samplesOf(found, opts); len(read.Samples) > 0 { // the others are not to be held in memory
					samples[i] = read
				}
			}
			hasSamples := samples[i] != nil
			found.InCourse = slices.ContainsFunc(folders, func(folder string) bool { return Within(folder, name) })
			if found.OnDisk = true; found.Err != nil || len(found.Steps)+len(found.LeftAlone)+len(found.UnrunSamples) > 0 || isNamed[name] && !hasSamples || program.MayBeIn(found.Content) {
				pages[i] = found
			}
			return ctx.Err()
		})
	}
	err := readers.Wait()
	p.Pages = append(p.Pages, slices.DeleteFunc(pages, func(found *page.Page) bool { return found == nil })...)
	p.Samples = append(p.Samples, slices.DeleteFunc(samples, func(found *sample.Page) bool {
		return found == nil || len(found.Samples)+len(found.LeftAlone) == 0 && found.Err == nil
	})...)
	return err
}

// samplesOf leaves it to a page's own case to count what is not run.
func samplesOf(found *page.Page, opts Options) *sample.Page {
	samples := sample.Read(found.Name, found.Content, found, opts.Config)
	found.UnrunSamples, samples.LeftAlone = samples.LeftAlone, nil
	return samples
}

func (p *Plan) addStdin(opts Options) error {
	if opts.Stdin == nil {
		return errors.New("there is no standard input to read")
	}
	content, err := page.ReadLimited(opts.Stdin, 0)
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	name := opts.StdinName
	if name == "" {
		name = "stdin" + sniffExtension(content)
	}
	found, refusal := opts.parse(name, content)
	p.Pages, p.Samples = append(p.Pages, found), append(p.Samples, samplesOf(found, opts))
	return refusal
}

// sniffExtension names the format of a document that has no name.
func sniffExtension(content []byte) string {
	start := bytes.ToLower(bytes.TrimLeft(content[:min(len(content), 512)], "\ufeff \t\r\n"))
	switch {
	case bytes.HasPrefix(start, []byte("<!doctype")), bytes.HasPrefix(start, []byte("<html")):
		return ".html"
	case bytes.Contains(content, []byte("```")), bytes.Contains(content, []byte("~~~")), bytes.Contains(content, []byte("{{")):
		return ".md"
	case bytes.Contains(content, []byte("<pre")):
		return ".html"
	}
	if doc, err := document.Parse(document.Text, content); err == nil && transcript.StartsWithPrompt(doc) {
		return ".redis"
	}
	return ".txt"
}
