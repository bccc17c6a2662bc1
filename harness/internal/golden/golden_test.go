package golden

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rehearse/rehearse/harness/result"
)

func goldenFailures(lines []string, output string) (failures []string) {
	for _, check := range (Golden{FirstLine: 1, Lines: lines}).Compare(output) {
		if check.Status != result.Pass {
			failures = append(failures, fmt.Sprintf("%d:%s>%s", check.Line, check.Want, check.Got))
		}
	}
	return failures
}

func TestGoldenPointsAtTheLineThatDiffers(t *testing.T) {
	for output, want := range map[string][]string{
		"a\nb\nc\n":        nil,
		"a\r\nb\r\nc":      nil,
		"a\nb\nc\n\n\n":    nil,
		"a\nB\nc\n":        {"2:b>B"},
		"a\nb \nc\n":       nil,
		"a\n b\nc\n":       {"2:b> b"},
		"b\nc\n":           {"1:a>"},
		"a\nx\ny\nb\nc\n":  {"2:>x\ny"},
		"a\nb\nc\nd\n":     {"3:>d"},
		"\na\nb\nc\n":      {"1:>"},
		"x\na\nb\nC\n":     {"1:>x", "3:c>C"},
		"":                 {"1:a>", "2:b>", "3:c>"},
		"a\nb\nc\na\nb\nc": {"3:>a\nb\nc"},
	} {
		if got := goldenFailures([]string{"a", "b", "c"}, output); !slices.Equal(got, want) {
			t.Errorf("output %q: got %q, want %q", output, got, want)
		}
	}
}

func TestGoldenPassesOnlyEqualOutput(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 8)
	rapid.Check(t, func(t *rapid.T) {
		want, got := lines.Draw(t, "golden"), lines.Draw(t, "output")
		output := strings.Join(got, "\n")
		if failures := goldenFailures(want, output); (len(failures) == 0) != slices.Equal(want, got) {
			t.Fatalf("failures: %q", failures)
		}
		changed, at := slices.Clone(got), rapid.IntRange(0, len(got)-1).Draw(t, "line")
		changed[at] = rapid.SampledFrom([]string{"a", "b", "c"}).Filter(func(s string) bool { return s != got[at] }).Draw(t, "text")
		if failures := goldenFailures(changed, output); !slices.Equal(failures, []string{fmt.Sprintf("%d:%s>%s", at+1, changed[at], got[at])}) {
			t.Fatalf("changing line %d gave %q", at+1, failures)
		}
	})
}

func TestGoldenTooLongToAlignIsStillCompared(t *testing.T) {
	lines := make([]string, 5000)
	for i := range lines {
		lines[i] = fmt.Sprint(i)
	}
	output := "first\n" + strings.Join(lines[1:4999], "\n") + "\nlast"
	if got := goldenFailures(lines, output); !slices.Equal(got, []string{"1:0>first", "5000:4999>last"}) {
		t.Errorf("got %d failures", len(got))
	}
}
