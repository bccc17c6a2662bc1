package harness

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rehearse/rehearse/harness/internal/command"
)

const module = "github.com/rehearse/rehearse/harness/"

// sources parses a package of the harness, without its tests.
func sources(t *testing.T, files *token.FileSet, folder string) (parsed []*ast.File) {
	t.Helper()
	names, _ := filepath.Glob(folder + "/*.go")
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(files, name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		parsed = append(parsed, file)
	}
	if parsed == nil {
		t.Fatalf("no package in %s", folder)
	}
	return parsed
}

// importsOf returns all that a package imports, itself or through others of the harness.
func importsOf(t *testing.T, folder string) map[string]bool {
	t.Helper()
	all := map[string]bool{}
	for queue := []string{folder}; len(queue) > 0; queue = queue[1:] {
		for _, file := range sources(t, token.NewFileSet(), queue[0]) {
			for _, spec := range file.Imports {
				name, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), module)
				if ours && !all[name] {
					queue = append(queue, name)
				}
				all[name] = true
			}
		}
	}
	return all
}

func TestJudgingDoesNoIOAndReplayingNoJudging(t *testing.T) {
	io := []string{"context", "net", "net/http", "os", "os/exec", "syscall", "internal/replay", "internal/server"}
	for folder, banned := range map[string][]string{"internal/match": io, "internal/state": io, "internal/rule": io, "internal/replay": {"internal/match"}} {
		imports := importsOf(t, folder)
		for _, name := range banned {
			if imports[name] {
				t.Errorf("%s depends on %s", folder, name)
			}
		}
	}
}

func TestTheEngineKnowsOnlyConnectionCommandsByName(t *testing.T) {
	files, compared := token.NewFileSet(), 0
	inspect := func(node ast.Node) bool {
		var operands []ast.Expr
		switch n := node.(type) {
		case *ast.BinaryExpr:
			operands = []ast.Expr{n.X, n.Y}
		case *ast.CaseClause:
			operands = n.List
		}
		for _, operand := range operands {
			literal, ok := operand.(*ast.BasicLit)
			if !ok {
				continue
			}
			name, _ := strconv.Unquote(literal.Value)
			if c := command.Lookup(strings.Fields(name)); c != command.Unknown && c.Name == name {
				if compared++; !slices.Contains([]string{"connection", "transactions"}, c.Group) && name != "MONITOR" {
					t.Errorf("%s: what is special about %s belongs in command or rule", files.Position(literal.Pos()), name)
				}
			}
		}
		return true
	}
	for _, folder := range []string{"compare", "console", "match", "observe", "page", "replay", "reply", "rewrite", "sample", "samplerun", "state", "transcript"} {
		for _, file := range sources(t, files, "internal/"+folder) {
			ast.Inspect(file, inspect)
		}
	}
	if compared == 0 {
		t.Error("not even EXEC was found")
	}
}
