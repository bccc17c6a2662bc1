package grade

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/judge"
)

// oldestNode is the major version that the kit's package.json asks for.
const oldestNode = 26

// checkNode keeps a Node that cannot run TypeScript from passing for the student's mistake.
func checkNode(ctx context.Context, dir string) error {
	version, err := runTool(ctx, dir, "node", "--version")
	if err != nil {
		return err
	}
	var major int
	if _, err := fmt.Sscanf(version, "v%d", &major); err == nil && major < oldestNode {
		return fmt.Errorf("grading TypeScript needs Node.js %d or later, and the node on PATH is %s", oldestNode, firstLine(version))
	}
	return nil
}

// installPackages runs npm install beside the nearest package.json, once.
func installPackages(ctx context.Context, folder string, log func(string)) error {
	if folder = nearest(folder, "package.json"); folder == "" {
		return errors.New("the workspace has no package.json. `rehearse start --lang ts` on it writes what is missing")
	}
	modules := filepath.Join(folder, "node_modules")
	unlock, err := lockFolder(ctx, modules)
	if err != nil {
		return err
	}
	defer unlock()
	// What npm, pnpm, Yarn 1 and later Yarns write when they have finished.
	receipts := []string{".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"}
	if slices.ContainsFunc(receipts, func(name string) bool { return exists(filepath.Join(modules, name)) }) {
		return nil
	}
	log("running npm install, once")
	if trouble, err := runTool(ctx, folder, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund"); err != nil {
		return fmt.Errorf("npm install: %w\n%s", err, firstLines(trouble, errorsShown))
	}
	return nil
}

// explainLoad says what to change when Node refuses to load a program. It
// returns nil for any other trace.
func (e executable) explainLoad(trace string) *judge.Mistake {
	// Node heads a syntax error with its place and the lines around it. One that
	// running code threw has that code in its stack.
	syntax := regexp.MustCompile(`(?ms)^(file://\S+):(\d+)\r?$.*?^SyntaxError(?: \[(\w+)\])?: ([^\r\n]+)(.*)`).FindStringSubmatch(trace)
	if syntax != nil && !strings.Contains(syntax[5], "file://") {
		line, _ := strconv.Atoi(syntax[2])
		return &judge.Mistake{Message: syntaxAdvice(syntax[3], syntax[4]), File: e.asNamed(pathOfURL(syntax[1])), Line: line}
	}
	missing := regexp.MustCompile(`(?m)^Error \[ERR_\w+\]: (?:Cannot find (module|package)|Directory import) '(.+)'.* imported from ([^\r\n]+)`).FindStringSubmatch(trace)
	if missing != nil {
		isPackage, target, importer := missing[1] == "package", missing[2], missing[3]
		line, written := findImport(importer, target)
		return &judge.Mistake{Message: importAdvice(written, target, isPackage), File: e.asNamed(importer), Line: line}
	}
	return nil
}

// rewrites holds, by Node's name for it, what to write for TypeScript that is more than types.
var rewrites = map[string]string{
	"enum":                      "an enum. Write an object instead: `const Color = { Red: 'red' } as const`",
	"namespace declaration":     "a namespace. Move what it holds to the top of the file, or to a file of its own",
	"parameter property":        "a parameter property. Declare the field in the class, and assign it in the constructor",
	"import equals declaration": "`import x = ...`. Write `import x from '...'`",
	"export assignment":         "`export =`. Write `export default`",
}

func syntaxAdvice(code, complaint string) string {
	construct := strings.TrimSuffix(strings.TrimPrefix(complaint, "TypeScript "), " is not supported in strip-only mode")
	if strings.HasPrefix(complaint, "`module` keyword") {
		construct = "namespace declaration"
	}
	if rewrite, known := rewrites[construct]; known {
		return "Node only strips types, so it cannot run " + rewrite
	}
	if code == "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX" {
		return "Node only strips types, so it cannot run this line: " + complaint
	}
	if name := regexp.MustCompile(`(?:an export named|^Named export|^Export) '([^']+)'`).FindStringSubmatch(complaint); name != nil {
		return fmt.Sprintf("no value named %s is exported. If it is a type, write `type %[1]s` between the braces. If not, check its spelling and its `export`", name[1])
	}
	return "your code does not compile: " + strings.TrimSuffix(complaint, ".") + ". Mend the syntax on this line or just before it"
}

func importAdvice(written, target string, isPackage bool) string {
	if isPackage {
		return fmt.Sprintf("the package %s is not installed. Check its spelling, or run `npm install %[1]s` in the workspace", target)
	}
	stem := func(name string) string { return strings.TrimSuffix(strings.TrimSuffix(name, "/"), ".js") }
	for _, ending := range []string{".ts", ".js", "/index.ts", "/index.js"} {
		if exists(stem(target) + ending) {
			return fmt.Sprintf("Node needs a file's whole name in an import. Write '%s' for '%s'", stem(written)+ending, written)
		}
	}
	return fmt.Sprintf("there is no file '%s' to import. Check its path, which ends in .ts", written)
}

// findImport returns the line on which a file imports target, which Node leaves
// out of its complaint, and how the file spells it.
func findImport(file, target string) (line int, written string) {
	source, _ := os.ReadFile(file)
	specifier := regexp.MustCompile(`\b(?:from|import)[\s(]*['"]([^'"\n]+)['"]`)
	for _, at := range specifier.FindAllSubmatchIndex(source, -1) {
		name := string(source[at[2]:at[3]])
		if strings.HasPrefix(name+"/", target+"/") || filepath.Join(filepath.Dir(file), name) == filepath.Clean(target) {
			return 1 + strings.Count(string(source[:at[2]]), "\n"), name
		}
	}
	return 1, target
}

func pathOfURL(address string) string {
	path := strings.TrimPrefix(address, "file://")
	if decoded, err := url.PathUnescape(path); err == nil {
		path = decoded
	}
	if onDrive := strings.TrimPrefix(path, "/"); filepath.VolumeName(onDrive) != "" {
		path = onDrive
	}
	return filepath.FromSlash(path)
}

// asNamed respells a path that Node has resolved, so that it starts as the exercise's folder does.
func (e executable) asNamed(resolved string) string {
	folder, _ := filepath.Abs(e.dir)
	folder, _ = filepath.EvalSymlinks(folder)
	if relative, err := filepath.Rel(folder, resolved); err == nil {
		return filepath.Join(e.dir, relative)
	}
	return resolved
}
