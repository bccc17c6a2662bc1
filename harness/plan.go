package harness

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/transcript"
)

// A plan is everything that there is to check, read and parsed. Making it needs
// no server, and one plan serves every server of a matrix.
type plan struct {
	pages   []*page
	courses []*course.Course
	// partial plans may lack some of a claim's evidence.
	partial bool
}

// stdinPath is the path that stands for standard input.
const stdinPath = "-"

func makePlan(ctx context.Context, paths []string, opts Options, bareCommands bool) (*plan, error) {
	p := &plan{partial: opts.Filter != nil || opts.Shard.Count > 1}
	var onDisk []string
	for _, path := range paths {
		var err error
		switch builtIn := opts.builtIn(path); {
		case path == stdinPath:
			err = p.addStdin(opts, bareCommands)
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
	return p, p.addFiles(ctx, documents, folders, onDisk, opts, bareCommands)
}

// addFiles reads documents side by side. One that holds nothing to check is
// dropped, unless it is among those named.
func (p *plan) addFiles(ctx context.Context, documents, folders, named []string, opts Options, bareCommands bool) error {
	for _, folder := range folders {
		c, err := LoadCourse(folder, opts)
		if err != nil {
			return err
		}
		p.courses = append(p.courses, c)
	}
	isNamed := map[string]bool{}
	for _, path := range named {
		isNamed[path] = true
	}
	pages := make([]*page, len(documents))
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range documents {
		if !opts.selects(name) {
			continue
		}
		readers.Go(func() error {
			found := &page{name: name, Page: &transcript.Page{}}
			if found.content, found.err = readFile(name); found.err == nil && ctx.Err() == nil {
				found = readPage(name, found.content, transcript.Options{Include: includeBeside(name), BareCommands: bareCommands})
			}
			if found.onDisk = true; found.err != nil || len(found.Steps) > 0 || isNamed[name] || mayHoldProgram(found.content) {
				pages[i] = found
			}
			return ctx.Err()
		})
	}
	err := readers.Wait()
	p.pages = append(p.pages, slices.DeleteFunc(pages, func(found *page) bool { return found == nil })...)
	return err
}

func (p *plan) addStdin(opts Options, bareCommands bool) error {
	if opts.Stdin == nil {
		return errors.New("there is no standard input to read")
	}
	content, err := readLimited(opts.Stdin, 0)
	if err != nil {
		return fmt.Errorf("standard input: %w", err)
	}
	name := opts.StdinName
	if name == "" {
		name = "stdin" + sniffExtension(content)
	}
	p.pages = append(p.pages, readPage(name, content, transcript.Options{Include: includeBeside(name), BareCommands: bareCommands}))
	return nil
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

// builtIn returns the built-in course that a path names, if no file has that name.
func (o Options) builtIn(name string) *course.Course {
	at := slices.IndexFunc(o.Courses, func(c *course.Course) bool { return c.Name == name })
	if at < 0 {
		return nil
	}
	if _, err := os.Lstat(name); err == nil {
		return nil
	}
	return o.Courses[at]
}

// addBuiltIn adds a built-in course with its lessons, and the shipped
// transcripts that cite its claims.
func (p *plan) addBuiltIn(c *course.Course, opts Options) error {
	p.courses = append(p.courses, c)
	add := func(fsys fs.FS, folder string, wanted func(content []byte) bool) error {
		return fs.WalkDir(fsys, ".", func(file string, entry fs.DirEntry, err error) error {
			name := path.Join(folder, file)
			if _, known := document.FormatOf(file); err != nil || entry.IsDir() || !known || !opts.selects(name) {
				return err
			}
			content, err := fs.ReadFile(fsys, file)
			if err != nil || !wanted(content) {
				return err
			}
			if found := readPage(name, content, transcript.Options{Include: includeWithin(fsys, file)}); len(found.Steps) > 0 {
				p.pages = append(p.pages, found)
			}
			return nil
		})
	}
	if err := add(c.FS, c.Dir, func([]byte) bool { return true }); err != nil || opts.Transcripts == nil {
		return err
	}
	return add(opts.Transcripts, "transcripts", func(content []byte) bool { return strings.Contains(string(content), "@claim "+c.Name+"/") })
}
