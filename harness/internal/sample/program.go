package sample

import (
	"cmp"
	"embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed probes
var probes embed.FS

func probe(name string) string {
	source, _ := probes.ReadFile("probes/" + name) // it is embedded
	return string(source)
}

// Programs returns the code to give the runner, which prints Records. There is
// more than one only where a language cannot join whole programs.
func (s *Sample) Programs() []string {
	switch s.Language {
	case Python:
		return []string{s.python()}
	case JavaScript, TypeScript:
		return []string{s.javaScript()}
	case Go:
		return s.goPrograms()
	}
	return []string{s.withMarkers()}
}

// quote spells text as a string that Python and JavaScript both read.
func quote(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // bad UTF-8 is replaced
	return string(quoted)
}

func (s *Sample) texts() []string {
	texts := make([]string, len(s.Lines))
	for i := range s.Lines {
		texts[i] = s.Lines[i].Text
	}
	return texts
}

// python leaves the rewriting to Python's own parser.
func (s *Sample) python() string {
	var values []int
	raises := map[string]bool{} // whether the error goes on to the sample's own handler
	for i := range s.Claims {
		c := &s.Claims[i]
		if c.wantsValue() {
			values = append(values, c.To)
		}
		if c.wantsError() {
			raises[fmt.Sprint(c.To)] = c.tried
		}
	}
	var units []map[string]any
	for _, u := range s.units {
		units = append(units, map[string]any{"from": u.from, "to": u.to, "kind": u.kind})
	}
	page, _ := filepath.Abs(s.File) // it only names the sample to itself
	plan, _ := json.Marshal(map[string]any{"page": page, "source": s.texts(), "units": units, "values": values, "raises": raises}, jsontext.AllowInvalidUTF8(true))
	return probe("probe.py") + "\n\nprobe(json.loads(" + quote(string(plan)) + "))\n"
}

func (c *Claim) wantsError() bool { return c.Raises && c.To > 0 }

// An insertion is text that goes before a column of a line, in place of some bytes. No line moves.
type insertion struct {
	place, column int
	text          string
	replaces      int
}

// insert keeps the order of insertions at one column.
func insert(texts []string, insertions []insertion) []string {
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Or(a.place-b.place, a.column-b.column) })
	for _, in := range slices.Backward(insertions) {
		text := texts[in.place-1]
		texts[in.place-1] = text[:in.column] + in.text + text[in.column+in.replaces:]
	}
	return texts
}

// codeEnd is the column at which a line's code ends, before any semicolon.
func (l *Line) codeEnd() int { return len(strings.TrimRight(l.code, "; \t")) }

// unbuffered keeps what a program prints in step with the commands that it sends.
var unbuffered = map[string]string{"rb": "$stdout.sync = true; ", "pl": "$| = 1; "}

// withMarkers is for any other language. Around each statement that has a claim
// it prints a marker, in the way that the sample itself prints.
func (s *Sample) withMarkers() string {
	call := `print("%s")`
	for i := range s.Lines {
		code := s.Lines[i].code
		if name := printing().FindString(code); name != "" && !strings.HasSuffix(name, "(") && !strings.Contains(name, "_") && strings.TrimSpace(name) != "pp" {
			if call = strings.TrimSpace(name) + ` "%s"`; strings.HasPrefix(code[len(name):], "(") {
				call = strings.TrimSpace(name) + `("%s")`
			}
			break
		}
	}
	if call == `print("%s")` && slices.Contains([]string{"sh", "bash", "zsh"}, s.Language) {
		call = `echo "%s"`
	}
	marker := func(place int) string { return fmt.Sprintf(call, fmt.Sprintf("%s%d~", recordMark, place)) }
	var insertions []insertion
	for i := range s.Claims {
		if c := &s.Claims[i]; c.To > 0 && (c.Prints || c.Certainty != Bare) && !strings.HasSuffix(s.line(c.To).code, "{") {
			first, last := s.line(c.From), s.line(c.To)
			insertions = append(insertions, insertion{place: c.From, column: first.indent(), text: marker(c.To) + "; "}, insertion{place: c.To, column: last.codeEnd(), text: "; " + marker(0)})
		}
	}
	texts := insert(s.texts(), insertions)
	for i, u := range s.units {
		if i > 0 && s.Language == "php" {
			texts[u.from-1] = strings.TrimPrefix(texts[u.from-1], "<?php")
		}
	}
	prelude := unbuffered[s.Language]
	if s.Language == "php" && !strings.HasPrefix(texts[0], "<?") {
		prelude = "<?php "
	}
	return prelude + strings.Join(texts, "\n") + "\n"
}
