package grade

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/judge"
)

// explainExit says why a program ended while a request was waiting.
func (e executable) explainExit(exit error, log string) *judge.Mistake {
	if mistake := cmp.Or(e.explainLoad(log), e.explainPythonLoad(log)); mistake != nil {
		return mistake
	}
	cause := regexp.MustCompile(`(?m)^(panic: |fatal error: |FATAL ERROR: |\w*(Error|Exception)\b).*`).FindString(log)
	switch {
	case cause != "":
		return e.located("your program crashed: "+firstLine(cause), log)
	case exit != nil:
		return e.located("your program ended without answering: "+exit.Error(), log)
	}
	return e.located("your program ended without answering. It must keep reading requests until stdin closes", log)
}

// explainError reports the error that a program answered with. Any lines after
// the first are a stack trace.
func (e executable) explainError(text string) *judge.Mistake {
	return e.located("your code returned an error: "+firstLine(text), text)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return strings.TrimSpace(firstLines(line, 1))
}

// located points a mistake at the innermost place in the student's folder that a trace names.
func (e executable) located(message, trace string) *judge.Mistake {
	mistake := &judge.Mistake{Message: message}
	folder, _ := filepath.Abs(e.dir)
	place := regexp.MustCompile(`[/\\]` + regexp.QuoteMeta(filepath.Base(folder)) + `[/\\]([^/\\:"\s]+)(?::|", line )(\d+)`)
	if places := place.FindAllStringSubmatch(trace, -1); places != nil {
		found := places[0]
		if e.language == Python { // its traces end where others begin
			found = places[len(places)-1]
		}
		mistake.File = filepath.Join(e.dir, found[1])
		line, _ := strconv.Atoi(found[2])
		mistake.Line = cmp.Or(line, 1)
	}
	return mistake
}

// withoutTrace cuts a log where Go, Node or Python begins to describe a crash.
func withoutTrace(log string) string {
	if at := regexp.MustCompile(`(?m)^(panic: |fatal error: |runtime: |Traceback \(most|node:internal/|file://\S+:\d+\r?$|<--- Last few GCs|\s+at .*:\d+:\d+)`).FindStringIndex(log); at != nil {
		return log[:at[0]]
	}
	return log
}
