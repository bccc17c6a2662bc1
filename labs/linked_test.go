package labs_test

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/rehearse/rehearse/harness"
)

// Compiling against go-redis takes a second for each package, and linking takes
// another. So every Go attempt goes into one package of one program, which the
// grader starts as the runner of a made-up language.
func linkAttempts(t *testing.T, all []attempt) (runners map[string][]string) {
	t.Helper()
	root, files, cases := t.TempDir(), harness.Kit("go"), ""
	files["0tap.go"] = must(os.ReadFile("../harness/internal/grade/_tap/tap.go"))
	for i := range all {
		a, suffix := &all[i], fmt.Sprint("_", i)
		a.dir = filepath.Join(root, "_graded", suffix)
		writeFiles(t, a.dir, map[string][]byte{"main.linked": a.files[a.exercise.Name+".go"]})
		for name, content := range withSuffix(a.files, suffix) {
			files[fmt.Sprintf("%d-%s-%s", i, regexp.MustCompile(`[^a-zA-Z]+`).ReplaceAllString(a.name, "-"), name)] = content
		}
		cases += fmt.Sprintf("case %q: main%[1]s()\n", suffix)
	}
	files["main.go"] = fmt.Appendf(nil, `package main
		import ("os"; "path/filepath")
		func main() { dir, _ := os.Getwd(); switch filepath.Base(dir) { %s } }`, cases)
	writeFiles(t, root, files)
	linked := filepath.Join(root, "attempts.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-N -l -e -dwarf=false", "-ldflags=-s -w", "-o", linked)
	build.Dir, build.Env = root, append(os.Environ(), "GOGC=400")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return map[string][]string{"linked": {linked}}
}

// withSuffix renames everything that Go files declare at their top level.
func withSuffix(files map[string][]byte, suffix string) map[string][]byte {
	var declared []string
	for _, content := range files {
		for _, match := range regexp.MustCompile(`(?m)^(?:func|type|var|const) (\w+)`).FindAllSubmatch(content, -1) {
			if name := string(match[1]); name != "_" {
				declared = append(declared, name)
			}
		}
	}
	renamed := map[string][]byte{}
	for name, content := range files {
		positions := token.NewFileSet()
		file := must(parser.ParseFile(positions, name, content, parser.SkipObjectResolution))
		for node := range ast.Preorder(file) {
			if word, ok := node.(*ast.Ident); ok && word != file.Name && slices.Contains(declared, word.Name) {
				word.Name += suffix
			}
		}
		var text bytes.Buffer
		if err := format.Node(&text, positions, file); err != nil {
			panic(err)
		}
		renamed[name] = text.Bytes()
	}
	return renamed
}

// withImports makes a Go file of declarations, with the imports that they need.
func withImports(declarations []byte) []byte {
	code, imports := regexp.MustCompile(`(?m)(^|\s)//.*`).ReplaceAll(declarations, nil), ""
	for name, path := range map[string]string{
		"ascii85": "encoding/ascii85", "atomic": "sync/atomic", "base32": "encoding/base32", "base64": "encoding/base64",
		"big": "math/big", "binary": "encoding/binary", "bufio": "bufio", "context": "context", "errors": "errors", "fmt": "fmt",
		"hex": "encoding/hex", "io": "io", "json": "encoding/json", "log": "log", "maps": "maps", "math": "math",
		"mathrand": "math/rand", "os": "os", "rand": "crypto/rand", "randv2": "math/rand/v2", "redis": "github.com/redis/go-redis/v9",
		"sha256": "crypto/sha256", "strconv": "strconv", "strings": "strings", "sync": "sync", "time": "time", "uuid": "uuid",
	} {
		if regexp.MustCompile(`\b` + name + `\.[A-Z]`).Match(code) {
			imports += fmt.Sprintf("%s %q\n", name, path)
		}
	}
	return fmt.Appendf(nil, "package main\n\nimport (\n%s)\n%s", imports, declarations)
}

// declarationsOf returns a Go file without its package clause and imports.
func declarationsOf(source []byte) []byte {
	return regexp.MustCompile(`(?ms)^package main$|^import (\(.*?^\)|"\S+")`).ReplaceAll(source, nil)
}
