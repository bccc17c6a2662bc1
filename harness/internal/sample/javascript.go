package sample

import (
	"fmt"
	"strings"
)

var (
	jsBinding     = pattern(`^\s*(?:(?:export\s+)?(?:const|let|var)\s+[^=]+?|[\w$.]+\s*)=[^=>]|^\s*return\s`)
	jsKeyword     = pattern(`^\s*(?:[}\])]|(?:if|else|for|while|do|switch|case|default|try|catch|finally|throw|break|continue|function|async function|class|import|export|const|let|var|type|interface|enum|return|static|private|public|readonly|protected)\b)`)
	jsDeclaration = pattern(`^\s*(?:export|const|let|var)\b`)
	jsAwaits      = pattern(`^\s*(?:await|const|let|var|return|console|[\w$.]+ =)[\s.(\[{].*`)
	jsCallback    = pattern(`[(,]\s*(console\.(?:log|info|error))\s*[,)]`)
	jsModule      = pattern(`\bmodule\.exports\b|\brequire\.main\b`)
	jsClass       = pattern(`\bclass\b`)
	jsImport      = pattern(`(?s)^\s*import\s+(?:(.+?)\s*from\s*)?(['"][^'"]+['"])`)
	jsExport      = pattern(`^\s*export\s+(?:default\s+)?`)
	jsTypeName    = pattern(`\btype\s+[\w$]+(?:\s+as\s+[\w$]+)?\s*,?`)
	jsAlias       = pattern(`\s+as\s+`)
)

// javaScript nests each block in the one before it, so that it may declare a name again,
// and starts it once that one has come to rest.
func (s *Sample) javaScript() string {
	var insertions []insertion
	nested := 0
	for i, u := range s.units {
		if i > 0 {
			insertions, nested = append(insertions, insertion{place: u.from, text: ";_rehearse.next(async()=>{"}), nested+1
		}
		for place := u.from; place <= u.to; place++ {
			if l := s.line(place); jsAwaits().MatchString(l.code) && s.standsAlone(place, u) && strings.Contains(s.Code(place, s.end(place, u)), "await") {
				insertions = append(insertions, insertion{place: place, column: l.indent(), text: fmt.Sprintf(";_rehearse.at(%d);", place)})
			}
		}
	}
	watched := map[int]bool{}
	for i := range s.Claims {
		if c := &s.Claims[i]; c.To > 0 && !watched[c.To] && (c.wantsValue() || c.wantsError()) {
			insertions, watched[c.To] = append(insertions, s.watchJavaScript(c)...), true
		}
	}
	// As a callback itself, console.log would have no line of the sample's on its stack.
	for i := range s.Lines {
		for _, at := range jsCallback().FindAllStringSubmatchIndex(s.Lines[i].code, -1) {
			insertions = append(insertions, insertion{place: i + 1, column: at[2], text: "(...all)=>"}, insertion{place: i + 1, column: at[3], text: "(...all)"})
		}
	}
	for _, u := range s.units[1:] {
		insertions = append(insertions, s.unmodule(u)...)
	}
	texts := insert(s.texts(), insertions)
	if strings.HasPrefix(texts[0], "#!") {
		texts[0] = ""
	}
	prelude := "(0, eval)(" + quote(probe("probe.js")) + ")(new Error());"
	if jsModule().MatchString(s.Code(1, len(s.Lines))) { // CommonJS, under a runner for ES modules
		prelude += "require.main ??= globalThis.module ??= { exports: {} };"
	}
	return prelude + strings.Join(texts, "\n") + "\n;_rehearse.end();" + strings.Repeat("})", nested) + "\n"
}

func (s *Sample) unitOf(place int) unit {
	for _, u := range s.units {
		if u.to >= place {
			return u
		}
	}
	return unit{}
}

// standsAlone reports whether another statement can be put before the one that starts at a place.
func (s *Sample) standsAlone(place int, u unit) bool {
	l := s.line(place)
	if l.inString || !s.holdsStatements(l.inside) || s.carriesOn(place, u.from) || l.inside.char != 0 && jsClass().MatchString(s.line(l.inside.place).code) {
		return false
	}
	above := s.codeAbove(place, u.from)
	return above == 0 || !strings.HasSuffix(s.line(above).code, ",") && !header().MatchString(strings.ReplaceAll(strings.TrimSpace(s.Code(s.start(above, u.from), above)), "\n", " "))
}

// watchJavaScript has a claim's last statement report its value, or survive an error.
func (s *Sample) watchJavaScript(c *Claim) (insertions []insertion) {
	u := s.unitOf(c.To)
	from := s.start(c.To, u.from)
	first, last := s.line(from), s.line(c.To)
	column := first.indent()
	if binding := jsBinding().FindString(first.code + " "); binding != "" {
		column = len(binding) - 1
	} else if jsKeyword().MatchString(first.code) {
		return nil
	}
	if !s.standsAlone(from, u) || last.atEnd != first.inside || !isOneExpression(strings.TrimRight(s.Code(from, c.To)[column:], "; \t\n")) {
		return nil
	}
	survives := c.wantsError() && !jsDeclaration().MatchString(first.code)
	if insertions = append(insertions, insertion{place: from, column: first.indent(), text: ";"}); survives {
		insertions[0].text = ";try{"
	}
	if c.wantsValue() {
		insertions = append(insertions,
			insertion{place: from, column: column, text: fmt.Sprintf(" _rehearse.value(_rehearse.begin(%d),", c.To)},
			insertion{place: c.To, column: last.codeEnd(), text: ")"})
	}
	if survives {
		insertions = append(insertions, insertion{place: c.To, column: last.codeEnd(), text: fmt.Sprintf("}catch(error){_rehearse.raised(%d,error);if(%t)throw error}", c.To, c.tried)})
	}
	return insertions
}

// isOneExpression is false for a list of them, and for a method's definition.
func isOneExpression(code string) bool {
	depth, before := 0, ' '
	for _, r := range code {
		switch {
		case depth == 0 && (r == ',' || r == ';' || r == '{' && before == ')'):
			return false
		case strings.ContainsRune("([{", r):
			depth++
		case strings.ContainsRune(")]}", r):
			depth--
		}
		if r != ' ' {
			before = r
		}
	}
	return depth == 0 && strings.TrimSpace(code) != ""
}

// unmodule turns a later block's imports into statements, and drops its exports.
func (s *Sample) unmodule(u unit) (insertions []insertion) {
	for place := u.from; place <= u.to; place++ {
		l := s.line(place)
		if l.inString || l.inside.char != 0 {
			continue
		}
		if export := jsExport().FindString(l.code); export != "" {
			insertions = append(insertions, insertion{place: place, replaces: len(export)})
		}
		if !strings.HasPrefix(l.code, "import ") {
			continue
		}
		last, text := s.end(place, u), ""
		for at := place; at <= last; at++ {
			text += s.line(at).Text[:len(s.line(at).code)] + " "
		}
		if found := jsImport().FindStringSubmatch(text); found != nil {
			for at, statement := place, dynamicImport(found[1], found[2]); at <= last; at, statement = at+1, "" {
				insertions = append(insertions, insertion{place: at, text: statement, replaces: len(s.line(at).code)})
			}
		}
	}
	return insertions
}

func dynamicImport(names, module string) string {
	load := "await import(" + module + ");"
	if names == "" {
		return ";" + load
	} else if strings.HasPrefix(names, "type ") {
		return ""
	} else if _, all, ok := strings.Cut(names, "* as "); ok {
		return "const " + all + " = " + load
	}
	first, named, _ := strings.Cut(strings.TrimSuffix(names, "}"), "{")
	if first = strings.Trim(first, ", "); first != "" {
		first = "default: " + first + ","
	}
	return "const {" + first + jsAlias().ReplaceAllString(jsTypeName().ReplaceAllString(named, ""), ": ") + "} = " + load
}
