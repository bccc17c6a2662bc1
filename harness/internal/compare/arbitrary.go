package compare

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// No Redis ran before FirstRedisMS, early in 2009. An author's clock may be a
// day ahead of ours.
const (
	FirstRedisMS = 1_230_768_000_000
	ClockSkewMS  = 24 * 60 * 60 * 1000
)

// fitsArbitrary checks the type, form and range of a value that no two runs share.
func (c *Comparer) fitsArbitrary(want, got *reply.Value, shape *command.Shape) bool {
	if got == nil {
		got = &reply.Value{Kind: shape.Kind}
	}
	if shape.Rule == command.SameKind {
		return got.Kind == reply.Nil || c.sameKind(want, got)
	}
	if want.Kind != got.Kind && want.Kind != reply.Status && (want.Kind != reply.Bulk || !got.IsText()) {
		return false
	}
	switch shape.Rule {
	case command.Number:
		n, ok := WholeNumber(want)
		if actual, _ := got.AsInt(); n < 0 || actual < 0 { // -1 is a fact, not an amount
			return ok && n == actual
		}
		return ok && (n >= shape.Min && n <= shape.Max || c.Reject(fmt.Sprintf("%d is out of range here", n)))
	case command.UnixTime:
		n, ok := WholeNumber(want)
		return ok && c.isPastDate(n, shape.Min)
	case command.ClientID:
		n, ok := WholeNumber(want)
		if actual, _ := got.AsInt(); actual <= 0 || n <= 0 {
			return ok && n == actual
		}
		documented := strconv.FormatInt(n, 10)
		if earlier, ok := c.bound["client "+got.Text]; ok {
			c.Correct(got, earlier)
		}
		return c.bind(documented, got.Text) && c.bind("client "+got.Text, documented) || c.Reject("each connection keeps one id of its own")
	case command.Version:
		return strings.Count(want.Text, ".") == 2 && formOf(strings.ReplaceAll(want.Text, ".", "")) == integerForm
	case command.Hex:
		return len(want.Text) == len(got.Text) && strings.Trim(want.Text, "0123456789abcdef") == ""
	case command.Setting:
		if got.Text == shape.Ours {
			c.Correct(got, shape.Stock)
		}
		return want.Text == got.Text || got.Text == shape.Ours && want.Text == shape.Stock
	case command.Payload:
		return fitsDots(want.Text, got.Text) || isPayload(want.Text) && payloadBody(want.Text) == payloadBody(got.Text)
	case command.InfoText:
		return c.fitsInfo(want.Text, got.Text, shape)
	default:
		return c.fitsClients(want.Text, got.Text, shape)
	}
}

// WholeNumber reads an integer as redis-cli prints it, with any remark after it.
func WholeNumber(v *reply.Value) (int64, bool) {
	digits, rest, _ := strings.Cut(v.Text, " ")
	n, err := strconv.ParseInt(digits, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == digits && (rest == "" || v.Kind == reply.Status && reply.IsRemark(" "+rest))
}

func (c *Comparer) isPastDate(n, unitMS int64) bool {
	switch {
	case n < FirstRedisMS/unitMS:
		return c.Reject(fmt.Sprintf("%d is not a Unix time since Redis began", n))
	case n > (c.NowMS+ClockSkewMS)/unitMS:
		return c.Reject(fmt.Sprintf("as a Unix time, %d is in the future (now is %s)", n, time.UnixMilli(c.NowMS).UTC().Format(time.DateOnly)))
	}
	return true
}

type form uint8

const (
	textForm form = iota
	integerForm
	decimalForm
)

func formOf(text string) form {
	switch digits := strings.TrimPrefix(text, "-"); {
	case digits == "" || strings.Trim(digits, "0123456789.") != "" || strings.Count(digits, ".") > 1:
		return textForm
	case strings.Contains(digits, "."):
		return decimalForm
	}
	return integerForm
}

func (c *Comparer) sameKind(want, got *reply.Value) bool {
	if !got.IsAggregate() {
		numeric := got.Kind == reply.Integer
		return (want.Kind == got.Kind || want.Kind == reply.Status || want.Kind == reply.Bulk && got.IsText()) && (!numeric || formOf(want.Text) == integerForm)
	}
	if !SameAggregate(want, got) {
		return false
	}
	return len(want.Items) != len(got.Items) || c.inOrder(want, got, &command.Shape{Item: &command.Shape{Rule: command.SameKind}})
}
