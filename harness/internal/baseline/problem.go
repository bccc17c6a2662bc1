package baseline

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode"

	"github.com/rehearse/rehearse/harness/result"
)

// A problem identifies a failure, a missing verdict or an unreadable case by
// what it says and not by where it stands. Stored baselines depend on each rule
// in this file, so a change here needs a new baselineVersion.
type problem struct {
	Status string `toml:"status"`
	Title  string `toml:"title"`
	Want   string `toml:"want,omitempty"`
	// Got is empty where the reply varies; then any reply matches.
	Got string `toml:"got,omitempty"`
}

// errorStatus stands for Case.Error.
const errorStatus = "error"

func (p problem) compare(q problem) int {
	return cmp.Or(strings.Compare(p.Title, q.Title), strings.Compare(p.Status, q.Status),
		strings.Compare(p.Want, q.Want), strings.Compare(p.Got, q.Got))
}

func (p problem) withAnyReply() problem {
	p.Got = ""
	return p
}

func hasProblem(c *result.Check) bool {
	return c.Status == result.Fail || c.Status == result.Unverified
}

func problemsOf(c *result.Case) map[problem]int {
	counts := map[problem]int{}
	if c.Error != "" {
		counts[errorProblem(c)]++
	}
	for i := range c.Checks {
		check := &c.Checks[i]
		switch {
		case !hasProblem(check) || check.Tolerated:
		case check.Varies:
			counts[checkProblem(check).withAnyReply()]++
		default:
			counts[checkProblem(check)]++
		}
	}
	return counts
}

func checkProblem(c *result.Check) problem {
	p := problem{Status: string(c.Status), Title: abridge(c.Title)}
	// Both sides of a lab's check on time come from the clock.
	if c.Status == result.Fail && c.Evidence == "" {
		p.Want, p.Got = fingerprint(c.Want), fingerprint(maskNumbers(c.Got, timestampDigits))
	}
	return p
}

func errorProblem(c *result.Case) problem {
	message := maskNumbers(strings.ReplaceAll(c.Error, c.Name, ""), 1)
	return problem{Status: errorStatus, Title: fingerprint(strings.TrimLeft(message, "#: "))}
}

// timestampDigits is the length of a Unix time in seconds. One in a reply, as
// in a generated stream id, is new on every run.
const timestampDigits = 10

// maskNumbers replaces each run of at least that many digits with #.
func maskNumbers(text string, digits int) string {
	var masked strings.Builder
	for text != "" {
		rest := strings.TrimLeft(text, "0123456789")
		switch n := len(text) - len(rest); {
		case n >= digits:
			masked.WriteByte('#')
		case n > 0:
			masked.WriteString(text[:n])
		default:
			masked.WriteByte(text[0])
			rest = text[1:]
		}
		text = rest
	}
	return masked.String()
}

// fingerprint puts a reply on one short line, whatever its indentation and line ends.
func fingerprint(text string) string {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return abridge(strings.Join(lines, " "))
}

// abridge keeps short, printable text as it is. Of any other it keeps enough to
// recognise it by, and a hash.
func abridge(text string) string {
	const longest, kept = 72, 56
	printable := strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return '?'
		}
		return r
	}, text[:min(len(text), 4*longest+1)])
	runes := []rune(printable)
	if printable == text && len(runes) <= longest {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s… %x", string(runes[:min(len(runes), kept)]), sum[:6])
}
