package course_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rehearse/rehearse/harness/course"
)

func TestFaultyQuizzes(t *testing.T) {
	const question = "[[question]]\nid = 'q'\ntext = '?'\nchoices = ['a', 'b']\nanswer = 'b'\nclaim = 'x'\n"
	for content, want := range map[string]string{
		question + question: `quiz.toml:7: question id "q" is already used on line 1`,
		strings.Replace(question, "answer = 'b'", "answer = 'B'", 1): "must repeat the text of one of its choices",
		strings.Replace(question, "'a', 'b'", "'b'", 1):              "needs 2 to 16 choices",
		strings.Replace(question, "'a', 'b'", "'b', 'b'", 1):         "the same choice twice",
		strings.Replace(question, "claim = 'x'", "", 1):              "must cite the claim",
		strings.Replace(question, "id = 'q'", "", 1):                 "needs an id",
	} {
		c := &course.Course{FS: fstest.MapFS{course.QuizName: {Data: []byte(content)}}}
		if _, err := c.Quiz(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestFaultyExercises(t *testing.T) {
	for table, want := range map[string]string{
		"name = '../x'":               "may hold only letters",
		"name = 'x'\ndir = '../away'": "must be a path inside the course's folder",
		"name = 'x'\nlab = 'absent'":  `follows the lab "absent"`,
		"name = 'x'":                  `course.toml:2: exercise "x" needs exercises/x/task.md`,
	} {
		_, err := course.Load(fstest.MapFS{course.ManifestName: {Data: []byte("name = 'c'\n[[exercise]]\n" + table)}}, "c", nil)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
