package sample

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// goFile is the name under which Go knows a sample's lines.
const goFile = "rehearse_sample.go"

var (
	goPrint       = pattern(`\bfmt\.Print(?:ln|f|)\(|\bfmt\.Fprint(?:ln|f|)\(os\.Stdout\b|^\s*println\(`)
	goImport      = pattern(`([\w.]+\s+)?"([^"]+)"`)
	goDeclaration = pattern(`^(?:func (?:\w|\(.*\) \w+\()|type )`)
	goEntry       = pattern(`^func (main|Example\w*)\(\)`)
	goBinding     = pattern(`^\s*(?:var\s+)?(\w+(?:\s*,\s*\w+)*)(?:\s+[\w.*\[\]]+)?\s*(:?=)[^=]`)
	goResult      = pattern(`\.(?:Val|Result|Int|Int64|Float64|Bool|Text)\(\)$`)
	goVersion     = pattern(`/v\d+$`)
)

// goPackages are those that a fragment may use without showing its imports.
var goPackages = []string{"context", "encoding/json", "errors", "fmt", "log", "os", "slices", "sort", "strconv", "strings", "sync", "time", "github.com/redis/go-redis/v9"}

// A goProgram is a file in the making. Its parts are lists of places.
type goProgram struct {
	// imports holds the place of each path, by its name.
	imports      map[string]goPackage
	declarations []int
	// bodies are the statements of each fragment, which go on from the end of main.
	bodies  [][]int
	entries []string
	mainEnd int
	isWhole bool
}

type goPackage struct {
	path  string
	place int
}

// goPrograms makes a program of each block that names its package, together with
// the fragments that follow it.
func (s *Sample) goPrograms() (programs []string) {
	texts := insert(s.texts(), s.goInsertions())
	var all []*goProgram
	for _, u := range s.units {
		isWhole := slices.ContainsFunc(s.Lines[u.from-1:u.to], func(l Line) bool { return strings.HasPrefix(l.code, "package ") })
		hasMain := slices.ContainsFunc(s.Lines[u.from-1:u.to], func(l Line) bool { return strings.HasPrefix(l.code, "func main(") })
		if len(all) == 0 || (isWhole || hasMain) && (all[len(all)-1].mainEnd > 0 || len(all[len(all)-1].bodies) > 0) {
			all = append(all, &goProgram{imports: map[string]goPackage{}})
		}
		all[len(all)-1].add(s, u, isWhole, hasMain)
	}
	for _, p := range all {
		programs = append(programs, p.source(s, texts))
	}
	return programs
}

func (p *goProgram) add(s *Sample, u unit, isWhole, hasMain bool) {
	p.isWhole = len(s.units) == 1 && isWhole
	var body []int
	opening := ""
	for place := u.from; place <= u.to; place++ {
		l := s.line(place)
		if l.inside.char == 0 && !l.inString && !s.carriesOn(place, u.from) {
			opening = l.code
		}
		switch {
		case !l.hasCode(), strings.HasPrefix(opening, "package "):
		case strings.HasPrefix(opening, "import ") || strings.HasPrefix(opening, "import("):
			if found := goImport().FindStringSubmatch(strings.TrimPrefix(l.Text[:len(l.code)], "import")); found != nil {
				name := strings.TrimSpace(found[1])
				if name == "" || name == "_" {
					name += goName(found[2])
				}
				p.imports[name] = goPackage{strings.TrimSpace(found[0]), place}
			}
		case isWhole || hasMain || goDeclaration().MatchString(opening) || isGlobal(s, u, opening):
			p.declarations = append(p.declarations, place)
			if entry := goEntry().FindStringSubmatch(opening); entry != nil && opening == l.code && !slices.Contains(p.entries, entry[1]) {
				p.entries = append(p.entries, entry[1])
			} else if entry != nil && entry[1] == "main" && l.atEnd.char == 0 {
				p.mainEnd = place
			}
		default:
			body = append(body, place)
		}
	}
	if body != nil {
		p.bodies = append(p.bodies, body)
	}
}

// isGlobal reports whether a fragment's variable may be meant for its functions.
func isGlobal(s *Sample, u unit, opening string) bool {
	code := "\n" + s.Code(u.from, u.to)
	return (strings.HasPrefix(opening, "var ") || strings.HasPrefix(opening, "const ")) && strings.Contains(code, "\nfunc ")
}

func goName(importPath string) string {
	return strings.TrimPrefix(path.Base(goVersion().ReplaceAllString(importPath, "")), "go-")
}

func (p *goProgram) source(s *Sample, texts []string) string {
	var code, plain strings.Builder
	next := 0
	write := func(places ...int) {
		for _, place := range places {
			if place != next && !s.line(place).inString {
				fmt.Fprintf(&code, "//line %s:%d\n", goFile, place)
			}
			code.WriteString(texts[place-1] + "\n")
			plain.WriteString(" " + s.line(place).code + "\n")
			next = place + 1
		}
	}
	add := func(text string) { code.WriteString(text + "\n"); next = 0 }
	writeBodies := func() {
		for _, body := range p.bodies {
			add("{") // so that it may declare a name again
			write(body...)
			for _, name := range s.goNames(body) {
				add("_ = " + name) // a fragment need not use them
			}
		}
		add(strings.Repeat("}", len(p.bodies)))
	}
	for _, place := range p.declarations {
		if place == p.mainEnd && p.bodies != nil {
			writeBodies()
		}
		write(place)
	}
	if p.mainEnd == 0 && p.bodies != nil {
		add("func _rehearseFragments() {")
		writeBodies()
		add("}")
		p.entries = append(p.entries, "_rehearseFragments")
	}
	add("//line probe.go:1\nfunc main() {")
	for _, entry := range p.entries {
		if entry == "main" {
			entry = "_rehearseMain"
		}
		add("_rehearseRun(" + entry + ")")
	}
	add("}")
	return p.header(plain.String()) + code.String() + probe("probe.go.txt")
}

// header imports what the code uses. Only a whole program must get that right itself.
func (p *goProgram) header(code string) string {
	uses := func(name string) bool { return pattern(`[^\w.]` + name + `\.[A-Z]`)().MatchString(code) }
	for _, known := range goPackages {
		name := goName(known)
		if _, shown := p.imports[name]; !shown && !p.isWhole && uses(name) {
			p.imports[name] = goPackage{path: `"` + known + `"`, place: 1}
		}
	}
	var header, keep strings.Builder
	header.WriteString(`package main; import (_fmt "fmt"; _json "encoding/json"; _log "log"; _reflect "reflect"; _runtime "runtime"; _strings "strings")` + "\n")
	for _, name := range slices.Sorted(maps.Keys(p.imports)) {
		if imported := p.imports[name]; p.isWhole || strings.ContainsAny(name, "_.-") || uses(name) {
			fmt.Fprintf(&header, "//line %s:%d\nimport %s\n", goFile, imported.place, imported.path)
		}
	}
	for _, replaced := range []string{"os.Stdout", "fmt.Print"} { // it may have been an import's only use
		if strings.Contains(code, replaced) {
			keep.WriteString("var _ = " + replaced + "\n")
		}
	}
	return header.String() + keep.String()
}

// goNames lists the variables that a fragment declares at its top level.
func (s *Sample) goNames(body []int) (names []string) {
	for _, place := range body {
		l := s.line(place)
		if found := goBinding().FindStringSubmatch(l.code + " "); found != nil && l.inside.char == 0 && (found[2] == ":=" || strings.HasPrefix(l.code, "var ")) && !goKeyword().MatchString(l.code) {
			names = append(names, strings.FieldsFunc(found[1], func(r rune) bool { return r == ',' || r == ' ' })...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" })
}

var goKeyword = pattern(`^\s*(?:if|for|switch|select|case|const|type|go|defer|return)\b`)

func (s *Sample) goInsertions() (insertions []insertion) {
	watched := map[int]bool{}
	for i := range s.Claims {
		if c := &s.Claims[i]; c.wantsValue() && !watched[c.To] {
			insertions, watched[c.To] = append(insertions, s.watchGo(c)...), true
		}
	}
	for i := range s.Lines {
		code := s.Lines[i].code
		if strings.HasPrefix(code, "func main(") {
			insertions = append(insertions, insertion{i + 1, len("func "), "_rehearseMain", len("main")})
		}
		for _, at := range goPrint().FindAllStringIndex(code, -1) {
			call := code[at[0]:at[1]]
			text := strings.Replace(call, "os.Stdout", "_rehearseOut", 1)
			if text == call {
				text = "_rehearseP" + call[strings.Index(call, "rint"):]
			}
			insertions = append(insertions, insertion{i + 1, at[0], text, len(call)})
		}
	}
	return insertions
}

// watchGo has a claim's last statement report its value.
func (s *Sample) watchGo(c *Claim) []insertion {
	u := s.unitOf(c.To)
	from := s.start(c.To, u.from)
	first, last := s.line(from), s.line(c.To)
	start, end := insertion{place: from, column: first.indent()}, insertion{place: c.To, column: last.codeEnd()}
	name := ""
	if binding := goBinding().FindStringSubmatch(first.code + " "); binding != nil {
		name, _, _ = strings.Cut(binding[1], ",")
	}
	switch {
	case last.atEnd != first.inside || goKeyword().MatchString(first.code) || strings.HasPrefix(first.code, "var "), name == "_", strings.HasPrefix(name, "err"):
		return nil
	case name != "":
		start.text, end.text = fmt.Sprintf("_rehearseBegin(%d);", c.To), fmt.Sprintf(";_rehearseValue(%d, %s)", c.To, name)
	case goResult().MatchString(last.code) && !strings.Contains(first.code, "="):
		start.text, end.text = fmt.Sprintf("_rehearseBegin(%d)(", c.To), ")"
	default:
		return nil
	}
	return []insertion{start, end}
}
