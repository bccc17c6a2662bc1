package transcript

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type promptKind uint8

const (
	noPrompt      promptKind = iota
	redisPrompt              // names Redis, or a host and port
	sharedPrompt             // such as ">", which other programs show too
	shellPrompt              // a shell's
	foreignPrompt            // another program's
)

// prompt is the start of a line at which somebody typed.
type prompt struct {
	kind   promptKind
	indent string
	// conn is set when the prompt names one of several clients.
	conn       string
	db         int
	subscribed bool
	// noBreak is true when a no-break space follows it.
	noBreak bool
	// implied is true where the line shows no prompt at all.
	implied bool
	typed   string
}

const (
	longestPrompt = 160
	noBreakSpace  = "\u00a0"
)

func trimIndent(text string) string {
	if text != "" && text[0] > ' ' && text[0] <= '~' {
		return text
	}
	return strings.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || isInvisible(r) })
}

// isInvisible reports whether r takes no room on a page, as a zero-width space.
func isInvisible(r rune) bool { return unicode.Is(unicode.Cf, r) }

// promptReader remembers the latest prompt, since a page repeats it.
type promptReader struct {
	head   string
	latest prompt
}

func (r *promptReader) read(line string) prompt {
	text := trimIndent(line)
	if text == "" || text[0] == '"' {
		return prompt{}
	}
	indent := line[:len(line)-len(text)]
	if end := strings.IndexByte(text[:min(len(text), longestPrompt)], '>'); end >= 0 {
		if head := text[:end+1]; head != r.head {
			r.head, r.latest = head, classify(text[:end])
		}
		if p, rest := r.latest, text[end+1:]; p.kind != noPrompt && (p.kind != foreignPrompt || rest == "" || rest[0] == ' ' || p.typed != "") {
			if p.kind == sharedPrompt && strings.HasPrefix(rest, ">") {
				p.kind = foreignPrompt
			}
			p.indent, p.typed, p.noBreak = indent, strings.TrimSpace(rest), strings.HasPrefix(rest, noBreakSpace)
			if p.kind == foreignPrompt && mentionsCLI(rest) {
				p.kind = shellPrompt
			}
			return p
		}
	}
	if typed, ok := cutShellPrompt(text); ok {
		return prompt{kind: shellPrompt, indent: indent, typed: typed}
	}
	return prompt{}
}

// classify reads what stands before a ">".
func classify(head string) (p prompt) {
	if strings.Contains(head, `:\`) && (len(head) > 1 && head[1] == ':' || strings.HasPrefix(head, "PS ")) {
		return prompt{kind: foreignPrompt, typed: head} // a Windows shell, which puts no space after its prompt
	}
	if strings.HasPrefix(head, "-") { // an arrow
		return prompt{}
	}
	head = strings.ToLower(strings.TrimRight(strings.ReplaceAll(head, noBreakSpace, " "), `\$- `))
	head, p.subscribed = strings.CutSuffix(head, "(subscribed mode)")
	head = strings.TrimSuffix(head, "(tx)")
	if open := strings.LastIndexByte(head, '['); open > 0 && strings.HasSuffix(head, "]") {
		if db, err := strconv.Atoi(head[open+1 : len(head)-1]); err == nil {
			head, p.db = head[:open], db
		}
	}
	name, address, _ := strings.Cut(head, " ")
	suffix, isProduct := cutAnyPrefix(name, "redis-cli", "valkey-cli", "redis", "valkey", "dragonfly", "keydb", "kvrocks", "garnet")
	switch {
	case head == "":
		p.kind = sharedPrompt
	case head == "not connected", head == "localhost", isAddress(head), isProduct && suffix == "" && (address == "" || isAddress(address) || address[0] == '/'):
		p.kind = redisPrompt
	case isProduct && address == "" && isClientMark(suffix):
		p.kind, p.conn = redisPrompt, head
	case isProduct && address == "" && strings.HasPrefix(suffix, "-") && isWord(name):
		p.kind = sharedPrompt
	case namesClient(head):
		p.kind, p.conn = sharedPrompt, head
	case isWord(name) && (address == "" || address == "debugger" || address[0] == '['):
		p.kind, p.conn = foreignPrompt, head
	}
	return p
}

func cutAnyPrefix(text string, prefixes ...string) (rest string, found bool) {
	for _, prefix := range prefixes {
		if rest, found := strings.CutPrefix(text, prefix); found {
			return rest, true
		}
	}
	return text, false
}

func namesClient(head string) bool {
	mark, ok := cutAnyPrefix(head, "client", "connection", "conn", "session", "terminal", "cli")
	return ok && (mark == "" || isClientMark(mark))
}

// isClientMark reports whether text tells one client from another, as in
// "redis2" or "client-a".
func isClientMark(text string) bool {
	text = strings.TrimLeft(text, "-_# ")
	return len(text) == 1 && unicode.IsLetter(rune(text[0])) && text != "s" || len(text) <= 2 && isNumber(text)
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// isWord reports whether text could name a command or a host.
func isWord(text string) bool {
	return text != "" && unicode.IsLetter([]rune(text[:1])[0]) && !strings.ContainsFunc(text, func(r rune) bool {
		return !isInvisible(r) && (r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-", r))
	})
}

func isAddress(text string) bool {
	if _, err := netip.ParseAddr(text); err == nil {
		return true
	}
	colon := strings.LastIndexByte(text, ':')
	if colon <= 0 || len(text)-colon < len(":1") || len(text)-colon > len(":65535") || !isNumber(text[colon+1:]) {
		return false
	}
	host := strings.Trim(text[:colon], "[]")
	_, err := netip.ParseAddr(host)
	// A masked or made-up host such as 10.0.x.x or *** has a port of four digits or more.
	return err == nil || len(text)-colon > len(":123") && isWord("h"+strings.ReplaceAll(host, "*", "x"))
}

// cutShellPrompt cuts "$ ", "user@host:~$ " and the like off text.
func cutShellPrompt(text string) (typed string, ok bool) {
	if text == "$" {
		return "", true
	}
	if typed, ok := cutAnyPrefix(text, "$ ", "$\t", "$"+noBreakSpace, "% ", "❯ ", "~$ ", "~ $ ", "/data # "); ok {
		return strings.TrimSpace(typed), true
	}
	if typed, ok := cutAnyPrefix(text, "# ", "$"); ok {
		first, _, _ := strings.Cut(typed, " ")
		return typed, isCLI(first) && (text[0] == '$' || isInvocation(typed))
	}
	if strings.HasPrefix(text, "➜") {
		if words := strings.Fields(text); slices.ContainsFunc(words, isCLI) {
			return text[strings.Index(text, words[slices.IndexFunc(words, isCLI)]):], true
		}
		return "", true
	}
	head := text[:min(len(text), longestPrompt)]
	if at := strings.IndexByte(head, '@'); at > 0 && isWord(strings.TrimPrefix(head[:at], "[")) {
		for i := at; i < len(head); i++ {
			if strings.IndexByte("$#%", head[i]) >= 0 && (i+1 == len(text) || text[i+1] == ' ') && strings.ContainsAny(head[at:i], ":]~") {
				return strings.TrimSpace(text[i+1:]), true
			}
		}
	}
	return "", false
}
