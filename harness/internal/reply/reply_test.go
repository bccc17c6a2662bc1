package reply_test

import (
	"bufio"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/reply/replytest"
)

func lines(text string) []string { return strings.Split(text, "\n") }

func TestWhatIsPrintedReadsBack(t *testing.T) {
	replytest.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(replytest.Value(), 1, 3).Draw(t, "replies")
		text := reply.Format(reply.Terminal, want...)
		got, err := reply.Parse(lines(text))
		if err != nil || !cmp.Equal(got, want, cmpopts.EquateEmpty()) {
			t.Fatalf("%s\nread back as\n%s\n%v", text, reply.Format(reply.Terminal, got...), err)
		}
	})
}

func TestLostIndentationIsOneOfTheReadings(t *testing.T) {
	replytest.Check(t, func(t *rapid.T) {
		want := []reply.Value{replytest.Value().Draw(t, "reply")}
		var flat []string
		for _, line := range lines(reply.Format(reply.Terminal, want...)) {
			flat = append(flat, strings.TrimLeft(line, " "))
		}
		first, _ := reply.Parse(flat)
		for _, got := range append(reply.OtherReadings(reply.Terminal, flat, want), first) {
			if cmp.Equal(got, want, cmpopts.EquateEmpty()) {
				return
			}
		}
		t.Fatalf("no reading of\n%s\nis the reply", strings.Join(flat, "\n"))
	})
}

func TestRead(t *testing.T) {
	for wire, want := range map[string]string{
		"|1\r\n+ttl\r\n:3\r\n$1\r\na\r\n":              `"a"`,
		"(12345678901234567890\r\n":                    "(big number) 12345678901234567890",
		"!5\r\nERR x\r\n":                              "(error) ERR x",
		"=7\r\ntxt:a:b\r\n":                            "a:b",
		"*-1\r\n":                                      "(nil)",
		"+" + strings.Repeat("x", 10_000) + "\r\n":     strings.Repeat("x", 10_000),
		">2\r\n$10\r\ninvalidate\r\n*1\r\n$1\r\nk\r\n": "-> invalidate: 'k'",
	} {
		v, _, err := reply.Read(bufio.NewReader(strings.NewReader(wire)))
		if got := reply.Format(reply.Terminal, v); err != nil || got != want {
			t.Errorf("%.40q: %.40s, %v; want %.40s", wire, got, err, want)
		}
	}
	for _, wire := range []string{"$999999999\r\n", "*99999999\r\n", strings.Repeat("*1\r\n", 200)} {
		if _, _, err := reply.Read(bufio.NewReader(strings.NewReader(wire))); !errors.Is(err, reply.ErrTooLarge) {
			t.Errorf("%.20q: %v, want a refusal", wire, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"1) 1) \"a\"\n   2) (nil)\n2) (integer) 3  # three", "1# \"k\" => \n   1~ (true)\n   2~ (double) 1.5", "...\n12) \"x\"\n... more",
		"(error) ERR no", "“a”", "[1,\"b\"]", "1) <@id>\n2)\n3) ...", "-> invalidate: 'a', 'b'",
	} {
		f.Add(seed, "*2\r\n*1\r\n$1\r\na\r\n%1\r\n+k\r\n_\r\n")
	}
	f.Fuzz(func(t *testing.T, text, wire string) {
		if actual, _, err := reply.Read(bufio.NewReader(strings.NewReader(wire[:min(len(wire), 60)]))); err == nil {
			for _, style := range []reply.Style{reply.Terminal, reply.Raw, reply.CSV, reply.JSON} {
				reply.OtherReadings(style, lines(text), []reply.Value{actual})
			}
		}
		if value, rest, closed := reply.Unquote(reply.Quote(text)); value != text || rest != "" || !closed {
			t.Errorf("%q does not survive quoting", text)
		}
		if remark := reply.Remark(text); !strings.Contains(text, "“") && !strings.Contains(text, "”") && !strings.Contains(text, remark) {
			t.Errorf("the remark %q is not in %q", remark, text)
		}
		_, _ = reply.Parse(lines(text))
	})
}
