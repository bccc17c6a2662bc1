package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rehearse/rehearse/cmd/rehearse/internal/learn"
	"github.com/rehearse/rehearse/harness"
	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/result"
	"github.com/rehearse/rehearse/labs"
)

type chosenLab struct {
	course.Lab
	course *course.Course
}

func (l chosenLab) id() string { return l.course.ID(l.Name) }

// chooseLabs resolves COURSE[/LAB] arguments. None means every lab of the
// workspace, or outside one, every built-in lab.
func chooseLabs(cmd *cobra.Command, args []string) (chosen []chosenLab, err error) {
	own, trouble := workspaceCourses(cmd)
	known := slices.Concat(own, labs.Courses())
	if len(args) == 0 {
		if len(own) == 0 {
			own = known
		}
		for _, c := range own {
			chosen = append(chosen, labsOf(c)...)
		}
		return chosen, trouble
	}
	for _, arg := range args {
		some, err := chooseLab(strings.TrimRight(arg, `/\`), known)
		if err != nil {
			return nil, errors.Join(err, trouble)
		}
		chosen = append(chosen, some...)
	}
	return chosen, nil
}

// workspaceCourses returns those of the workspace that the command runs in, if it does.
func workspaceCourses(cmd *cobra.Command) (courses []*course.Course, err error) {
	workspace, _ := learn.Find(".")
	if workspace == nil {
		return nil, nil
	}
	enrolled, err := coursesOf(cmd, workspace)
	for _, c := range enrolled {
		courses = append(courses, c.Course)
	}
	return courses, err
}

func chooseLab(arg string, known []*course.Course) ([]chosenLab, error) {
	if c, err := courseNamed(arg, known); err != nil {
		return nil, err
	} else if c != nil {
		return labsOf(c), nil
	}
	dir, name := filepath.Split(arg)
	c, err := courseNamed(strings.TrimRight(dir, `/\`), known)
	if err != nil {
		return nil, err
	}
	if c == nil {
		return nil, fmt.Errorf("%q is neither a built-in course (%s), nor one of your workspace, nor a folder that holds %s; `rehearse lab list` shows every lab",
			arg, namesOf(labs.Courses()), course.ManifestName)
	}
	var names []string
	for _, l := range labsOf(c) {
		if strings.EqualFold(l.Name, name) {
			return []chosenLab{l}, nil
		}
		names = append(names, l.Name)
	}
	return nil, fmt.Errorf("course %s has no lab %q; it has %s", c.Name, name, strings.Join(names, ", "))
}

// courseNamed finds a course in a folder, else among those known, else nil.
func courseNamed(name string, known []*course.Course) (*course.Course, error) {
	if _, err := os.Stat(filepath.Join(name, course.ManifestName)); err == nil && name != "" {
		return harness.LoadCourse(name, harness.Options{Courses: labs.Courses()})
	}
	for _, c := range known {
		if strings.EqualFold(c.Name, name) {
			return c, nil
		}
	}
	return nil, nil
}

func labsOf(c *course.Course) (all []chosenLab) {
	for _, l := range c.Labs {
		all = append(all, chosenLab{l, c})
	}
	return all
}

func checkVariant(chosen []chosenLab, name string) error {
	if len(chosen) != 1 {
		return errors.New("--variant takes a single lab, as COURSE/LAB")
	}
	var names []string
	for _, v := range chosen[0].Variants {
		names = append(names, v.Name)
	}
	if slices.Contains(names, name) {
		return nil
	}
	return fmt.Errorf("%s has no variant %q; it has %s", chosen[0].id(), name, cmp.Or(strings.Join(names, ", "), "none"))
}

func claimsOf(chosen []chosenLab) (claims []result.Claim) {
	for _, l := range chosen {
		for _, id := range l.Claims {
			declared, ok := l.course.Claim(id)
			if claim := (result.Claim{ID: l.course.ID(id), Text: declared.Text}); ok && !slices.Contains(claims, claim) {
				claims = append(claims, claim)
			}
		}
	}
	return claims
}

func completeLabs(*cobra.Command, []string, string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, c := range labs.Courses() {
		names = append(names, cobra.CompletionWithDesc(c.Name, c.Title))
		for _, l := range c.Labs {
			names = append(names, cobra.CompletionWithDesc(c.ID(l.Name), l.Title))
		}
	}
	return names, cobra.ShellCompDirectiveDefault
}
