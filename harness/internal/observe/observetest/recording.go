package observetest

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"
	"testing"
	"time"

	"github.com/rehearse/rehearse/harness/internal/observe"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// signs has a character for each kind of reply, in order: RESP's own.
const signs = "_+-:$,#(=*~%>"

// A value is written as its sign and text, or as an array of its sign and items.
var recording = json.JoinOptions(
	json.OmitZeroStructFields(true),
	json.WithMarshalers(json.JoinMarshalers(
		json.MarshalToFunc(func(out *jsontext.Encoder, v reply.Value) error { return json.MarshalEncode(out, plain(v)) }),
		json.MarshalToFunc(func(out *jsontext.Encoder, d time.Duration) error { return json.MarshalEncode(out, d.Milliseconds()) }),
	)),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		json.UnmarshalFunc(func(text []byte, v *reply.Value) error { return readValue(text, v) }),
		json.UnmarshalFunc(func(text []byte, evidence *any) error {
			var v reply.Value
			err := readValue(text, &v)
			*evidence = v
			return err
		}),
		json.UnmarshalFunc(func(text []byte, d *time.Duration) (err error) {
			*d, err = time.ParseDuration(string(text) + "ms")
			return err
		}),
	)),
)

func plain(v reply.Value) any {
	sign := signs[v.Kind : v.Kind+1]
	if !v.IsAggregate() {
		return sign + v.Text
	}
	items := []any{sign}
	for _, item := range v.Items {
		items = append(items, plain(item))
	}
	return items
}

func readValue(text []byte, v *reply.Value) error {
	var decoded any
	err := json.Unmarshal(text, &decoded)
	*v = valueOf(decoded)
	return err
}

func valueOf(decoded any) (v reply.Value) {
	switch d := decoded.(type) {
	case string:
		v.Kind, v.Text = reply.Kind(strings.IndexByte(signs, d[0])), d[1:]
	case []any:
		v = valueOf(d[0])
		for _, item := range d[1:] {
			v.Items = append(v.Items, valueOf(item))
		}
	}
	return v
}

// Record writes down what was seen, a step to a line, without how long it took.
// Any evidence must be a reply.
func Record(t testing.TB, run *observe.Run) []byte {
	t.Helper()
	var lines bytes.Buffer
	for _, seen := range run.Seen {
		seen.Sent, seen.Received = 0, 0
		if err := json.MarshalWrite(&lines, seen, recording); err != nil {
			t.Fatal(err)
		}
		lines.WriteByte('\n')
	}
	return lines.Bytes()
}

// Recall fills in a run from what Record wrote.
func Recall(t testing.TB, run *observe.Run, recorded []byte) {
	t.Helper()
	lines := bytes.Split(bytes.TrimSpace(recorded), []byte("\n"))
	if len(lines) != len(run.Steps) {
		t.Fatalf("%d steps are recorded, and the page has %d", len(lines), len(run.Steps))
	}
	for i, line := range lines {
		run.Seen[i].Note()
		if err := json.Unmarshal(line, &run.Seen[i], recording); err != nil {
			t.Fatal(err)
		}
	}
}
