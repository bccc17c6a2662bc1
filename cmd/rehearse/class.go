package main

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
)

// A student is one workspace to grade.
type student struct {
	name        string
	workspace   *learn.Workspace
	assignments []learn.Assignment
	// trouble is why there are no assignments.
	trouble error
}

// A class is the workspaces of one grading, in the order given.
type class []student

// callRoll finds the named exercises in each folder's workspace. It fails only if no workspace has any.
func callRoll(cmd *cobra.Command, folders []string, given []*course.Course, names []string) (students class, _ error) {
	for _, folder := range expandFolders(folders) {
		s := student{name: folder}
		if s.workspace, s.assignments, s.trouble = assignmentsIn(cmd, folder, given, names); s.trouble == nil {
			s.name = s.workspace.Dir
		}
		if absolute, err := filepath.Abs(s.name); err == nil && slices.Contains([]string{".", ".."}, filepath.Base(s.name)) {
			s.name = filepath.Base(absolute)
		}
		s.name = filepath.ToSlash(filepath.Clean(s.name))
		if !slices.ContainsFunc(students, s.isSame) {
			students = append(students, s)
		}
	}
	if !slices.ContainsFunc(students, func(s student) bool { return s.trouble == nil }) {
		return nil, students[0].trouble
	}
	return students, nil
}

func (s student) isSame(other student) bool {
	return s.trouble == nil && other.trouble == nil && harness.SameFile(s.workspace.Dir, other.workspace.Dir)
}

// expandFolders replaces each pattern with the folders that it matches, if there are any.
func expandFolders(patterns []string) (folders []string) {
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern) // a bad pattern is a folder's name
		matches = slices.DeleteFunc(matches, func(match string) bool {
			info, err := os.Stat(match)
			return err != nil || !info.IsDir() || filepath.Base(match)[0] == '.'
		})
		if _, err := os.Stat(pattern); err == nil || len(matches) == 0 {
			matches = []string{pattern}
		}
		folders = append(folders, matches...)
	}
	return folders
}

func assignmentsIn(cmd *cobra.Command, folder string, given []*course.Course, names []string) (*learn.Workspace, []learn.Assignment, error) {
	var enrolled []learn.Enrolled
	for _, c := range given {
		enrolled = append(enrolled, learn.Enrolled{Course: c})
	}
	if _, err := os.Stat(folder); err != nil {
		return nil, nil, err
	}
	workspace, err := learn.Find(folder)
	switch {
	case len(given) > 0 && err != nil:
		workspace = &learn.Workspace{Dir: folder}
	case err != nil:
		return nil, nil, err
	case len(given) == 0:
		if enrolled, err = coursesOf(cmd, workspace); err != nil {
			return nil, nil, err
		}
	}
	assignments, err := workspace.Choose(enrolled, names)
	if err == nil && len(assignments) == 0 {
		err = errors.New("there is no exercise to grade")
	}
	if len(assignments) == 1 { // skipping it would pass for success
		assignments[0].Optional = false
	}
	return workspace, assignments, err
}

func (c class) inputs() (inputs []string) {
	for _, s := range c {
		inputs = append(inputs, s.workspace.Inputs(s.assignments)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(inputs)))
}

func (c class) submissions() (all []harness.Submission) {
	for _, s := range c {
		for _, a := range s.assignments {
			all = append(all, harness.Submission{Course: a.Course.Course, Exercise: a.Exercise, Dir: a.Folder})
		}
	}
	return all
}

// label says whose each case of the submissions is, and adds one for each workspace that has none.
func (c class) label(cases []result.Case) (labelled []result.Case) {
	for _, s := range c {
		if s.trouble != nil {
			labelled = append(labelled, result.Case{Kind: result.Exercise, Name: s.name, Workspace: s.name, Checks: []result.Check{}, Error: s.trouble.Error()})
		}
		for _, graded := range cases[:len(s.assignments)] {
			if graded.Workspace = s.name; len(c) > 1 {
				graded.Name = path.Join(s.name, graded.Name)
			}
			labelled = append(labelled, graded)
		}
		cases = cases[len(s.assignments):]
	}
	return labelled
}

// record keeps each labelled case in its workspace's progress.
func (c class) record(cases []result.Case) (err error) {
	for _, s := range c {
		if s.trouble != nil {
			continue
		}
		err = errors.Join(err, s.workspace.Update(func(p *learn.Progress) {
			for _, graded := range cases {
				if graded.Workspace == s.name {
					p.RecordGrade(graded)
				}
			}
		}))
	}
	return err
}
