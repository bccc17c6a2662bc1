// Package replytest makes random replies for property tests.
package replytest

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// Check runs a property on a fixed seed, unless -rapid.seed names another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		if err := flag.Set("rapid.seed", "6379"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

// Text draws any bytes, and often those that mean something to a parser or a markup language.
func Text() *rapid.Generator[string] {
	awkward := rapid.SampledFrom([]string{
		`"`, `'`, `\`, " ", "\n", "\r\n", "\t", "#", "//", "1) ", " => ", "(nil)", "...", "```", "----", "<b>", "&amp;", "</pre>", "-->", "> ", " <1>", "ไทย", "\x00\xff", "a", "0",
	})
	return rapid.OneOf(
		rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 8), func(b []byte) string { return string(b) }),
		rapid.Custom(func(t *rapid.T) (text string) {
			for _, part := range rapid.SliceOfN(awkward, 0, 4).Draw(t, "parts") {
				text += part
			}
			return text
		}),
	)
}

// Value draws a reply of any RESP2 or RESP3 form that redis-cli prints.
func Value() *rapid.Generator[reply.Value] { return value(3) }

func value(depth int) *rapid.Generator[reply.Value] {
	scalar := rapid.OneOf(
		rapid.Map(Text(), reply.String),
		rapid.Map(rapid.Int64(), reply.Int),
		rapid.Map(rapid.IntRange(-999, 999), func(n int) reply.Value {
			return reply.Value{Kind: reply.Double, Text: strconv.FormatFloat(float64(n)/8, 'g', -1, 64)}
		}),
		rapid.SampledFrom([]reply.Value{
			{}, {Kind: reply.Status, Text: "OK"}, {Kind: reply.Status, Text: "two words"}, {Kind: reply.Error, Text: "ERR it's <not> \"so\""},
			{Kind: reply.Bool, Text: "true"}, {Kind: reply.Bool, Text: "false"},
		}),
	)
	if depth == 0 {
		return scalar
	}
	return rapid.OneOf(scalar, rapid.Custom(func(t *rapid.T) reply.Value {
		v := reply.Value{Kind: rapid.SampledFrom([]reply.Kind{reply.Array, reply.Array, reply.Set, reply.Map}).Draw(t, "kind")}
		for i := range rapid.SampledFrom([]int{0, 1, 1, 2, 3, 11}).Draw(t, "length") {
			if v.Kind == reply.Map {
				v.Items = append(v.Items, reply.String(Text().Draw(t, "key")+strconv.Itoa(i)))
			}
			v.Items = append(v.Items, value(depth-1).Draw(t, "item"))
		}
		return v
	}))
}
