// Package page takes one document from its bytes to its checks.
package page

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/transcript"
	"github.com/rehearse/rehearse/harness/result"
)

// A Page is a document with its steps, or the reason why it has none.
type Page struct {
	Name    string
	Content []byte
	Reading transcript.Options
	// OnDisk is false for stdin and for what is built in.
	OnDisk bool
	// InCourse is true for a page of a course.
	InCourse bool
	// UnrunSamples is its client code that the configuration does not run.
	UnrunSamples []result.Omission

	Doc *document.Document
	*transcript.Page
	Err error
}

// Read parses a document, whose name gives its format.
func Read(name string, content []byte, reading transcript.Options) *Page {
	p := &Page{Name: name, Content: content, Reading: reading, Page: &transcript.Page{}}
	format, _ := document.FormatOf(name)
	if p.Doc, p.Err = document.Parse(format, content); p.Err == nil {
		p.Page, p.Err = transcript.Read(p.Doc, reading)
	}
	return p
}

// ReadAlone is Read for a caller that wants only the page's own blocks, and nothing that it includes.
func ReadAlone(name string, content []byte) *Page {
	return Read(name, content, transcript.Options{Include: func(string) ([]byte, transcript.Include, error) { return nil, nil, nil }})
}

// WithContent returns the page as it would be with other content.
func (p *Page) WithContent(content []byte) *Page {
	changed := Read(p.Name, content, p.Reading)
	changed.OnDisk, changed.InCourse, changed.UnrunSamples = p.OnDisk, p.InCourse, p.UnrunSamples
	return changed
}

// ReadLimited reads a document, and refuses one past the limit without holding it all.
func ReadLimited(from io.Reader, size int64) ([]byte, error) {
	if size > document.MaxFileSize {
		return nil, document.ErrTooLarge
	}
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := content.ReadFrom(io.LimitReader(from, document.MaxFileSize+1)); err != nil {
		return nil, err
	}
	return content.Bytes(), nil
}

// ReadFile is ReadLimited for a file.
func ReadFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // only read
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	return ReadLimited(file, info.Size())
}

// IncludeBeside loads the files that a document on disk names.
func IncludeBeside(name string) transcript.Include {
	return func(included string) ([]byte, transcript.Include, error) {
		file := filepath.Join(filepath.Dir(name), filepath.FromSlash(included))
		content, err := ReadFile(file)
		return content, IncludeBeside(file), err
	}
}

// IncludeWithin loads the files that a document in fsys names.
func IncludeWithin(fsys fs.FS, name string) transcript.Include {
	return func(included string) ([]byte, transcript.Include, error) {
		file := path.Join(path.Dir(name), included)
		content, err := fs.ReadFile(fsys, file)
		return content, IncludeWithin(fsys, file), err
	}
}

// Located leads an error with its file and line.
func Located(name string, err error) string {
	if at, ok := errors.AsType[*document.Error](err); ok {
		return fmt.Sprintf("%s:%d: %s", name, at.Line, at.Message)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return fmt.Sprintf("%s: %v", name, err)
}

// Casual reports whether the page was not written for rehearse, and so may leave things unsaid.
func (p *Page) Casual() bool { return !p.InCourse && p.Doc.Format != document.Redis }

// Waits reports whether the page lets real time pass.
func (p *Page) Waits() bool {
	return slices.ContainsFunc(p.Steps, func(step transcript.Step) bool { return step.Wait > 0 })
}
