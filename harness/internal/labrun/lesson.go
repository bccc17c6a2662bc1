package labrun

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/course"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/golden"
	"github.com/rehearse/rehearse/harness/internal/page"
	"github.com/rehearse/rehearse/harness/internal/program"
	"github.com/rehearse/rehearse/harness/internal/sample"
	"github.com/rehearse/rehearse/harness/result"
)

// A Lesson is a lab's page, with the places where it shows the lab's output.
type Lesson struct {
	Name, File string
	Doc        *document.Document
	Pastes     []golden.Paste
	Golden     golden.Golden
}

// ReadLesson finds the pasted output in a lab's lesson; content nil means that of
// its file. It finds none where something cannot be read: other checks say why.
func ReadLesson(c *course.Course, l course.Lab, content []byte) Lesson {
	lesson := Lesson{File: c.Path(l.Lesson), Name: c.Path(l.Lesson) + sample.Mark + l.Name}
	if content == nil {
		content, _ = fs.ReadFile(c.FS, l.Lesson)
	}
	parsed := page.ReadAlone(lesson.File, content)
	recorded, hasGolden, _ := readGolden(c, l)
	if lesson.Golden = recorded; !hasGolden || parsed.Err != nil {
		return lesson
	}
	lesson.Doc = parsed.Doc
	taken := map[int]bool{} // by first line
	for _, step := range parsed.Steps {
		if step.Block != nil {
			taken[step.Block.Lines[0].Number] = true
		}
	}
	_, programs := program.Find(lesson.File, content)
	for _, p := range programs {
		if p.OutputBlock != nil {
			taken[p.OutputBlock.Lines[0].Number] = true
		}
	}
	// command is the last "lab run" so far, and direct whether no block or paragraph of text has come since.
	command, direct := "", false
	for i := range parsed.Doc.Blocks {
		block := &parsed.Doc.Blocks[i]
		runs := slices.IndexFunc(block.Lines, func(line document.Line) bool {
			return strings.Contains(line.Text, "lab run ") || strings.Contains(line.Text, "--variant")
		})
		isOwn := command == "" || !strings.Contains(command, "--variant") && namesLab(command, c, l)
		switch {
		case runs >= 0:
			command, direct = block.Lines[runs].Text, block.Kind == document.Code
		case block.Kind != document.Code:
			direct = direct && !slices.ContainsFunc(block.Lines, func(line document.Line) bool {
				text := strings.TrimSpace(line.Text)
				return text != "" && (!strings.HasSuffix(text, ":") || len(strings.Fields(text)) > 5)
			})
		default:
			if paste, found := lesson.Golden.PasteIn(block, direct); found && isOwn && program.IsOutputLanguage(block.Tag()) && !taken[block.Lines[0].Number] {
				lesson.Pastes = append(lesson.Pastes, paste)
			}
			direct = false
		}
	}
	return lesson
}

func namesLab(command string, c *course.Course, l course.Lab) bool {
	return slices.ContainsFunc(strings.Fields(command), func(word string) bool {
		word = strings.Trim(word, "`.,")
		return word == l.Name || word == c.ID(l.Name)
	})
}

// Case holds the pasted output against the golden file.
func (l Lesson) Case() result.Case {
	out := result.Case{Kind: result.Sample, Name: l.Name}
	for _, paste := range l.Pastes {
		out.Checks = append(out.Checks, l.Golden.ComparePaste(l.File, paste)...)
	}
	return out
}
