package program

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/result"
)

// findInProse finds the programs in running text, where nothing but the line that
// introduces a program's output marks its end.
func findInProse(block *document.Block) (found []Block) {
	lines := block.Lines
	for at := range lines {
		if _, argument, _ := directiveOf(lines[at]); !isRun(lines[at]) || strings.Contains(argument, " ") { // a heading about @run
			continue
		}
		b, rest := Block{Line: lines[at].Number}, lines[at:]
		if next := slices.IndexFunc(rest[1:], isRun); next >= 0 {
			rest = rest[:1+next]
		}
		end := introduction(rest)
		b.Code = rest[:end]
		b.Language = languageOf(b.Code, lines[max(0, at-3):at])
		if output := paragraph(rest[min(end+1, len(rest)):], document.Margin(rest[end:min(end+1, len(rest))])); len(output) > 0 {
			b.show(block, output, true)
		} else {
			b.Unread = result.Check{
				Reason: "no line introduces the program's output, so it is not clear where the program ends",
				Hint:   `follow it with a blank line, a line such as "Output:", and what it prints`,
			}
		}
		found = append(found, b)
	}
	return found
}

func compiled(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	introduces = compiled(`[:：]$|^(?i:outputs?|results?)$`)
	codeColon  = compiled(`^(?:(?:def|class|if|elif|for|while|with|async|except|match|case) .*|else|try|except|finally|default|[)\]}].*|.*[=;{].*):$`)
	fileName   = compiled(`^\S*\w\.([a-z]{1,4}):?$`)
)

// introduction is the index of the line that introduces a program's output, or len(lines).
func introduction(lines []document.Line) int {
	margin, longQuotes := document.Margin(lines[:1]), 0
	for at, l := range lines {
		text := strings.TrimSpace(l.Text)
		setOff := at > 0 && isBlank(lines[at-1]) || announcesOutput(text)
		if setOff && longQuotes%2 == 0 && document.Margin(lines[at:at+1]) <= margin && commentMark(text) == "" && introduces().MatchString(text) && !codeColon().MatchString(text) {
			return at
		}
		if commentMark(text) == "" {
			longQuotes += strings.Count(text, `"""`) + strings.Count(text, "`")
		}
	}
	return len(lines)
}

// paragraph is the next run of lines, which goes on past blank ones if it is indented beyond margin.
func paragraph(lines []document.Line, margin int) []document.Line {
	for len(lines) > 0 && isBlank(lines[0]) {
		lines = lines[1:]
	}
	end := 0
	for at, l := range lines {
		if isBlank(l) {
			continue
		}
		if at > end && min(document.Margin(lines[:1]), document.Margin(lines[at:at+1])) <= margin {
			break
		}
		end = at + 1
	}
	return lines[:end]
}

// languageOf goes by the word after @run, else by a file name above the program, else by its looks.
func languageOf(code, above []document.Line) string {
	if _, named, _ := directiveOf(code[0]); named != "" && !strings.Contains(named, " ") {
		return named
	}
	for _, l := range slices.Backward(above) {
		if name := fileName().FindStringSubmatch(strings.TrimSpace(l.Text)); name != nil {
			return name[1]
		}
	}
	switch text, mark := textOf(code, 0), commentMark(code[0].Text); {
	case mark == "#" && strings.Contains(text, "print(") && !strings.Contains(text, "$"):
		return "py"
	case mark == "//" && strings.Contains(text, "package main"):
		return "go"
	case mark == "//" && typed().MatchString(text):
		return "ts"
	case mark == "//" && strings.Contains(text, "console."):
		return "js"
	}
	return ""
}

var typed = compiled(`\w: (?:string|number|boolean|Promise<|Record<)`)
