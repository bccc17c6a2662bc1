package compare

import (
	"encoding/json/jsontext"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// sameMeaning reports whether two texts are one value, as a rule for modules spells it.
func sameMeaning(want, got *reply.Value, rule command.Rule) bool {
	if want.Kind != got.Kind && want.Kind != reply.Status && (want.Kind != reply.Bulk || !got.IsText()) || !got.IsText() && got.Kind != reply.Double {
		return false
	}
	switch rule {
	case command.JSON:
		shown, actual := jsontext.Value(want.Text), jsontext.Value(got.Text)
		whole := jsontext.CanonicalizeRawInts(false)                                // not rounded to a double
		if strings.Contains(got.Text, "\n") && !strings.Contains(want.Text, "\n") { // the command asked for line breaks
			return false
		}
		return shown.Canonicalize(whole) == nil && actual.Canonicalize(whole) == nil && string(shown) == string(actual)
	case command.Double:
		return sameNumber(want.Text, got.Text, 0)
	case command.Distance:
		const singlePrecision = 1e-6
		return sameNumber(want.Text, got.Text, singlePrecision)
	default:
		return false
	}
}

// sameNumber allows what a module's versions and builds differ in: how many digits
// they print, how they write an exponent, and the rounding of the last bit of a sum.
func sameNumber(want, got string, tolerance float64) bool {
	if isNaN := func(text string) bool { return strings.EqualFold(strings.TrimPrefix(text, "-"), "nan") }; isNaN(want) || isNaN(got) {
		return isNaN(want) && isNaN(got)
	}
	shown, errWant := strconv.ParseFloat(want, 64)
	actual, errGot := strconv.ParseFloat(got, 64)
	if errWant != nil || errGot != nil || !strings.ContainsAny(want+got, ".eE") {
		return false
	}
	const oldDigits, allDigits, singleDigits, lastBits = 15, 16, 10, 0x1p-51
	gap := math.Abs(shown - actual)
	switch {
	case gap == 0:
		return want == strconv.FormatFloat(actual, 'f', -1, 64) || strings.ContainsAny(want, "eE") || digits(want) >= allDigits
	case want == strconv.FormatFloat(actual, 'g', oldDigits, 64):
		return true
	case min(digits(want), digits(got)) >= allDigits && gap <= lastBits*math.Abs(actual):
		return true
	}
	return max(digits(want), digits(got)) >= singleDigits && gap <= tolerance*max(1, math.Abs(actual))
}

// digits counts the significant ones.
func digits(number string) int {
	mantissa, _, _ := strings.Cut(strings.ToLower(number), "e")
	return len(strings.TrimLeft(strings.ReplaceAll(mantissa, ".", ""), "-0"))
}

// fitsAmounts checks the form of sizes and statistics, which no two builds share.
func (c *Comparer) fitsAmounts(want, got *reply.Value, shape *command.Shape) bool {
	if got.IsAggregate() && shape.Rule == command.Size {
		return SameAggregate(want, got) && c.inOrder(want, got, &command.Shape{Item: shape})
	}
	actual, err := strconv.ParseFloat(got.Text, 64)
	switch {
	case got.IsAggregate(): // its names differ between versions
		return want.IsAggregate()
	case err != nil:
		return !want.IsAggregate() && (shape.Rule == command.Statistic || want.Text == got.Text)
	case shape.Rule == command.Size:
		shown, isWhole := WholeNumber(want)
		return isWhole && (want.Kind == got.Kind || want.Kind == reply.Status) && shown >= 0 && (shown > 0) == (actual > 0)
	}
	shown, err := strconv.ParseFloat(strings.Replace(want.Text, "-nan", "nan", 1), 64)
	return err == nil && !(shown < 0)
}

// fitsExcerpt finds each documented name and value among the real ones.
func (c *Comparer) fitsExcerpt(want, got *reply.Value, shape *command.Shape) bool {
	shown := 0
	for _, s := range stretches(want.Items, labelSize(want)) {
		for pair := range slices.Chunk(s.items[max(0, s.start)%2:], 2) {
			value := Field(got, pair[0].Text)
			switch shown++; {
			case value == nil:
				return c.Reject("the actual reply has no " + reply.Quote(pair[0].Text))
			case len(pair) == 1 && s.last:
				return false
			case len(pair) == 2 && !c.Fits(&pair[1], value, shape.ValueOf(pair[0].Text)):
				return c.Reject("only what the page shows is compared, and " + reply.Quote(pair[0].Text) + " differs" + isNow(value))
			}
		}
	}
	return shown > 0 || len(want.Items) > 0 && IsElision(want.Items[0]) || len(got.Items) == 0
}

func isNow(v *reply.Value) string {
	if v.IsAggregate() {
		return ""
	}
	return ": it is " + reply.Format(reply.Terminal, *v)
}

// Field returns the value that follows a name in a list of pairs, or nil.
func Field(pairs *reply.Value, name string) *reply.Value {
	for i := 0; i+1 < len(pairs.Items); i += 2 {
		if pairs.Items[i].Text == name && pairs.Items[i].IsText() {
			return &pairs.Items[i+1]
		}
	}
	return nil
}

// fitsRanked holds the scores in order, and the items that they lead in any.
func (c *Comparer) fitsRanked(want, got *reply.Value, shape *command.Shape) bool {
	return c.Unordered(want, got, 1, shape) && c.Sequence(want.Items, len(got.Items), 1, func(item *reply.Value, at int) bool {
		return len(item.Items) == 0 || len(got.Items[at].Items) > 0 && c.Fits(&item.Items[0], &got.Items[at].Items[0], shape.Item)
	})
}
