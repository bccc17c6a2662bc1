package course

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed scaffold
var scaffold embed.FS

// Scaffold writes a small course that passes into dir, and returns the files
// that it made. language is "js" or "py" for a course with a lab, or "" for one
// whose check needs no program. Its exercise is in TypeScript, Python or Go. It
// overwrites nothing.
func Scaffold(dir, language string) (made []string, err error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	name := strings.Join(strings.FieldsFunc(filepath.Base(absolute), func(r rune) bool { return !ValidName(string(r)) }), "-")
	if name == "" {
		return nil, fmt.Errorf("%s: a course is named after its folder, which needs a letter or a digit", dir)
	}
	files, err := scaffoldFiles(name, language)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return nil, fmt.Errorf("%s already exists; nothing was written", filepath.Join(dir, name))
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	for _, name := range names {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return made, err
		}
		if err := os.WriteFile(file, []byte(files[name]), 0o666); err != nil {
			return made, err
		}
		made = append(made, file)
	}
	return made, nil
}

func scaffoldFiles(name, language string) (map[string]string, error) {
	program, script, extension := "node", "lab.mjs", "go"
	switch language {
	case "":
	case "js":
		extension = "ts"
	case "py":
		program, script, extension = "python3", "lab.py", "py"
	default:
		return nil, fmt.Errorf("the language is js or py, not %q; a lab in any other is one line of course.toml", language)
	}
	fill := strings.NewReplacer("$NAME", name, "$PROGRAM", program, "$SCRIPT", script)
	read := func(file string) string {
		text, _ := scaffold.ReadFile("scaffold/" + file) // embedded above
		return fill.Replace(string(text))
	}
	files := map[string]string{
		"lesson.md":                                 read("lesson.md.tmpl"),
		"quiz.toml":                                 read("quiz.toml.tmpl"),
		"exercises/hits/" + TaskName:                read("task.md.tmpl"),
		"exercises/hits/" + JudgeName:               read("judge.toml.tmpl"),
		"exercises/hits/starter/main." + extension:  read("main." + extension + ".tmpl"),
		"exercises/hits/starter/hits." + extension:  read("starter." + extension + ".tmpl"),
		"exercises/hits/solution/hits." + extension: read("solution." + extension + ".tmpl"),
	}
	lab, allow := read("lab.toml.tmpl"), fmt.Sprintf("allow = [%q]\n", program)
	if language == "" {
		lab, allow = commentOut(lab), commentOut(allow)
	} else {
		files["counter/"+script] = read(script)
		files["counter/golden.txt"] = "visit 1 is number 1\nvisit 2 is number 2\nvisit 3 is number 3\n"
	}
	files[ManifestName] = read("course.toml.tmpl") + lab + read("exercise.toml.tmpl")
	files["rehearse.toml"] = "# The programs that labs may run.\n" + allow
	return files, nil
}

func commentOut(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if line != "\n" {
			out.WriteString("# ")
		}
		out.WriteString(line)
	}
	return out.String()
}
