package match

import (
	"encoding/binary"
	"fmt"
	"hash/crc64"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/reply"
)

// No Redis ran before firstRedisMS, early in 2009. An author's clock may be a
// day ahead of ours.
const (
	firstRedisMS = 1_230_768_000_000
	clockSkewMS  = 24 * 60 * 60 * 1000
)

// fitsArbitrary checks the type, form and range of a value that no two runs share.
func (c *comparer) fitsArbitrary(want, got *reply.Value, shape *command.Shape) bool {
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
		n, ok := wholeNumber(want)
		if actual, _ := got.AsInt(); n < 0 || actual < 0 { // -1 is a fact, not an amount
			return ok && n == actual
		}
		return ok && (n >= shape.Min && n <= shape.Max || c.reject(fmt.Sprintf("%d is out of range here", n)))
	case command.UnixTime:
		n, ok := wholeNumber(want)
		return ok && c.isPastDate(n, shape.Min)
	case command.ClientID:
		n, ok := wholeNumber(want)
		if actual, _ := got.AsInt(); actual <= 0 || n <= 0 {
			return ok && n == actual
		}
		documented := strconv.FormatInt(n, 10)
		if earlier, ok := c.bound["client "+got.Text]; ok {
			c.correct(got, earlier)
		}
		return c.bind(documented, got.Text) && c.bind("client "+got.Text, documented) || c.reject("each connection keeps one id of its own")
	case command.Version:
		return strings.Count(want.Text, ".") == 2 && formOf(strings.ReplaceAll(want.Text, ".", "")) == integerForm
	case command.Hex:
		return len(want.Text) == len(got.Text) && strings.Trim(want.Text, "0123456789abcdef") == ""
	case command.Setting:
		return want.Text == got.Text || got.Text == shape.Ours && want.Text == shape.Stock
	case command.Payload:
		return fitsDots(want.Text, got.Text) || isPayload(want.Text) && payloadBody(want.Text) == payloadBody(got.Text)
	case command.InfoText:
		return c.fitsInfo(want.Text, got.Text, shape)
	default:
		return c.fitsClients(want.Text, got.Text, shape)
	}
}

func wholeNumber(v *reply.Value) (int64, bool) {
	digits, rest, _ := strings.Cut(v.Text, " ")
	n, err := strconv.ParseInt(digits, 10, 64)
	return n, err == nil && strconv.FormatInt(n, 10) == digits && (rest == "" || v.Kind == reply.Status && reply.IsRemark(" "+rest))
}

func (c *comparer) isPastDate(n, unitMS int64) bool {
	switch {
	case n < firstRedisMS/unitMS:
		return c.reject(fmt.Sprintf("%d is not a Unix time since Redis began", n))
	case n > (c.nowMS+clockSkewMS)/unitMS:
		return c.reject(fmt.Sprintf("as a Unix time, %d is in the future (now is %s)", n, time.UnixMilli(c.nowMS).UTC().Format(time.DateOnly)))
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

func (c *comparer) sameKind(want, got *reply.Value) bool {
	if !got.IsAggregate() {
		numeric := got.Kind == reply.Integer
		return (want.Kind == got.Kind || want.Kind == reply.Status || want.Kind == reply.Bulk && got.IsText()) && (!numeric || formOf(want.Text) == integerForm)
	}
	if !sameAggregate(want, got) {
		return false
	}
	return len(want.Items) != len(got.Items) || c.inOrder(want, got, &command.Shape{Item: &command.Shape{Rule: command.SameKind}})
}

// A DUMP payload ends in the format's version and a checksum.
const payloadFooter, payloadChecksum = 10, 8

func payloadBody(payload string) string { return payload[:max(0, len(payload)-payloadFooter)] }

func isPayload(payload string) bool {
	if len(payload) < payloadFooter {
		return false
	}
	const jones = 0x95ac9329ac4bc9b5 // Redis's polynomial, reflected
	data, sum := []byte(payload[:len(payload)-payloadChecksum]), []byte(payload[len(payload)-payloadChecksum:])
	return ^crc64.Update(^uint64(0), crc64.MakeTable(jones), data) == binary.LittleEndian.Uint64(sum)
}

// fitsInfo takes the page's lines for an excerpt: each must name a real field,
// with a value of the same form.
func (c *comparer) fitsInfo(want, got string, shape *command.Shape) bool {
	fields := map[string]string{}
	for line := range strings.Lines(got) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		fields[name] = value
	}
	for line := range strings.Lines(strings.ReplaceAll(want, `\r\n`, "\n")) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), ":")
		actual, exists := fields[name]
		switch {
		case name == "" || reply.IsElision(name):
		case !exists && !isHistory(name):
			return c.reject(fmt.Sprintf("this server's INFO has no %q", name))
		case exists && strings.HasPrefix(name, "db") && strings.Contains(actual, "="):
			if !c.fitsProperties(strings.Split(value, ","), strings.Split(actual, ","), shape) {
				return false
			}
		case exists && !c.fitsProperty(name, value, actual, shape):
			return false
		}
	}
	return true
}

// isHistory reports whether an INFO field exists only after some use of the server.
func isHistory(name string) bool {
	return slices.ContainsFunc([]string{"cmdstat_", "errorstat_", "latency_percentiles_", "listener", "module"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

func (c *comparer) fitsProperty(name, want, got string, shape *command.Shape) bool {
	if _, exact := shape.Named[name]; exact {
		return equalUnquoted(want, got) || c.reject(fmt.Sprintf("%s is %q, not %q", name, got, want))
	}
	number, _, _ := strings.Cut(want, " ")
	return formOf(got) == textForm || formOf(number) != textForm || reply.IsElision(want) || strings.HasSuffix(name, "id") || strings.HasSuffix(name, "sha1") ||
		c.reject(fmt.Sprintf("%s is a number, not %q", name, want))
}

func (c *comparer) fitsProperties(want, got []string, shape *command.Shape) bool {
	for _, property := range want {
		name, value, _ := strings.Cut(property, "=")
		at := slices.IndexFunc(got, func(actual string) bool { return strings.HasPrefix(actual, name+"=") })
		switch {
		case reply.IsElision(property):
		case at < 0:
			return c.reject(fmt.Sprintf("this server shows no %q", name))
		case !c.fitsProperty(name, value, got[at][len(name)+1:], shape):
			return false
		}
	}
	return true
}

// fitsClients holds every documented client against the first real one.
func (c *comparer) fitsClients(want, got string, shape *command.Shape) bool {
	first, _, _ := strings.Cut(got, "\n")
	return c.fitsProperties(strings.Fields(want), strings.Fields(first), shape)
}
