package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/report"
)

// An output is a file that the command will write.
type output struct {
	path string
	// what is "the json report" or "the baseline".
	what string
	// renews is true if the file holds such an output of an earlier run. A walk
	// may come across that, but it is no input.
	renews bool
	exists bool
}

// outputs keeps the files of one command from replacing its inputs, or each other.
type outputs []output

func (o *outputs) add(path, what string, renews bool) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir():
		return fmt.Errorf("%s is a folder", path)
	case err == nil && !info.Mode().IsRegular():
		return nil // a device or a pipe loses nothing
	}
	for _, other := range *o {
		if harness.SameFile(other.path, path) {
			return fmt.Errorf("%s already takes %s", path, other.what)
		}
	}
	*o = append(*o, output{path, what, renews, err == nil})
	return harness.Writable(path)
}

func holdsReport(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // only read
	return report.Recognise(file)
}

// spare returns an error if an output would replace one of the inputs. A folder
// stands for all the files in it.
func (o outputs) spare(inputs ...string) error {
	for _, out := range o {
		for _, input := range inputs {
			if input == "" || out.renews {
				continue
			}
			if found := out.among(input); found != "" {
				return fmt.Errorf("%s would replace %s, which this run reads; name another file", out.what, report.Safe(found))
			}
		}
	}
	return nil
}

// among returns the file at or under input that the output is, or "".
func (o output) among(input string) (found string) {
	if harness.SameFile(o.path, input) {
		return input
	}
	if !o.exists {
		return ""
	}
	_ = fs.WalkDir(os.DirFS(input), ".", func(name string, _ fs.DirEntry, _ error) error { // what cannot be read is no input
		if file := filepath.Join(input, name); harness.SameFile(o.path, file) {
			found = file
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// spareSettings is spare for the configuration and the server programs in force.
func (o outputs) spareSettings(opts harness.Options) error {
	inputs := []string{opts.Config.File}
	if opts.Config.Baseline != "" {
		inputs = append(inputs, opts.Config.Resolve(opts.Config.Baseline))
	}
	for _, spec := range opts.ServerSpecs() {
		if info, err := os.Stat(spec); err == nil && !info.IsDir() {
			inputs = append(inputs, spec)
		}
	}
	return o.spare(inputs...)
}

// spareCourses is spare for a command that runs parts of courses.
func (o outputs) spareCourses(opts harness.Options, courses ...*course.Course) (err error) {
	for _, c := range slices.Compact(courses) {
		err = cmp.Or(err, o.spare(c.Inputs()...))
	}
	return cmp.Or(err, o.spareSettings(opts))
}

// spareStdin is spare for a file that standard input comes from.
func (o outputs) spareStdin() error {
	stdin, _ := os.Stdin.Stat()
	for _, out := range o {
		if info, err := os.Stat(out.path); err == nil && os.SameFile(info, stdin) {
			return errors.New(out.what + " would replace " + out.path + ", which is standard input; name another file")
		}
	}
	return nil
}
