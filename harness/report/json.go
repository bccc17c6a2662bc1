package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/rehearse/rehearse/harness/result"
)

// hidden, in a field that shadows an embedded one, leaves that one out.
type hidden *struct{}

// writeJSON streams the report, one check to a line, so that memory does not
// grow with its size and grep finds whole checks.
func writeJSON(w *bufio.Writer, r *result.Report, _ Options) error {
	j := &jsonWriter{w: w}
	j.encoder = json.NewEncoder(&j.scratch)
	j.encoder.SetEscapeHTML(false)

	top := struct {
		*result.Report
		Runs     hidden `json:"runs,omitempty"`
		ExitCode int    `json:"exit_code"`
	}{Report: r, ExitCode: r.ExitCode()}
	objectWithList(j, top, "runs", r.Runs, "\n ", j.run)
	_ = w.WriteByte('\n')
	return j.err
}

type jsonWriter struct {
	w       *bufio.Writer
	encoder *json.Encoder
	scratch bytes.Buffer
	err     error
}

func (j *jsonWriter) run(run *result.Run) {
	objectWithList(j, struct {
		*result.Run
		Cases    hidden   `json:"cases,omitempty"`
		Coverage coverage `json:"coverage,omitzero"`
	}{Run: run, Coverage: coverageOf(run)}, "cases", run.Cases, "\n  ", j.oneCase)
}

func (j *jsonWriter) oneCase(c *result.Case) {
	objectWithList(j, struct {
		*result.Case
		Checks hidden `json:"checks,omitempty"`
	}{Case: c}, "checks", c.Checks, "\n   ", func(check *result.Check) { j.object(check, "}") })
}

// objectWithList writes the fields of object and then one more, a list.
func objectWithList[T any](j *jsonWriter, object any, name string, list []T, indent string, write func(*T)) {
	j.object(object, `,"`+name+`":[`)
	for i := range list {
		if i > 0 {
			_ = j.w.WriteByte(',')
		}
		_, _ = j.w.WriteString(indent)
		write(&list[i])
	}
	_, _ = j.w.WriteString("]}")
}

// object writes a struct with ending in place of its closing brace. JSON is
// also read on terminals and in CI logs, so it escapes more than it must.
func (j *jsonWriter) object(value any, ending string) {
	j.scratch.Reset()
	if err := j.encoder.Encode(value); err != nil {
		j.err = err
		return
	}
	data := bytes.TrimSuffix(j.scratch.Bytes(), []byte("}\n"))
	copied := 0
	for i, b := range data {
		if b < '\x7f' && b != '[' {
			continue
		}
		r, size := utf8.DecodeRune(data[i:])
		if isControl(r) || r == '[' && opensLogCommand(string(data[max(0, i-8):i])) {
			_, _ = j.w.Write(data[copied:i])
			fmt.Fprintf(j.w, `\u%04x`, r)
			copied = i + size
		}
	}
	_, _ = j.w.Write(data[copied:])
	_, _ = j.w.WriteString(ending)
}
