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

// chooseLabs resolves COURSE[/LAB] arguments. None means every built-in lab.
func chooseLabs(args []string) (chosen []chosenLab, err error) {
	if len(args) == 0 {
		for _, c := range labs.Courses() {
			chosen = append(chosen, labsOf(c)...)
		}
	}
	for _, arg := range args {
		some, err := chooseLab(arg)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, some...)
	}
	return chosen, nil
}

func chooseLab(arg string) ([]chosenLab, error) {
	if c, err := courseNamed(strings.TrimRight(arg, `/\`)); err != nil {
		return nil, err
	} else if c != nil {
		return labsOf(c), nil
	}
	dir, name := filepath.Split(strings.TrimRight(arg, `/\`))
	c, err := courseNamed(strings.TrimRight(dir, `/\`))
	if err != nil {
		return nil, err
	}
	if c == nil {
		var names []string
		for _, c := range labs.Courses() {
			names = append(names, c.Name)
		}
		return nil, fmt.Errorf("%q is neither a built-in course (%s) nor a folder that holds %s; `rehearse lab list` shows every lab",
			arg, strings.Join(names, ", "), course.ManifestName)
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

// courseNamed finds a course in a folder, else a built-in one, else nil.
func courseNamed(name string) (*course.Course, error) {
	if _, err := os.Stat(filepath.Join(name, course.ManifestName)); err == nil && name != "" {
		return harness.LoadCourse(name, harness.Options{Courses: labs.Courses()})
	}
	for _, c := range labs.Courses() {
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
