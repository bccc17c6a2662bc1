package transcript

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rehearse/rehearse/harness/internal/command"
)

type promptKind uint8

const (
	noPrompt      promptKind = iota
	redisPrompt              // names Redis or an address, or is known by what follows it
	sharedPrompt             // such as ">", which other programs show too
	shellPrompt              // a shell's
	foreignPrompt            // another program's
)

// prompt is the start of a line at which somebody typed.
type prompt struct {
	kind   promptKind
	indent string
	// name is a word such as "users", which only what follows can show to be Redis's.
	name string
	// conn is set when the prompt names one of several clients.
	conn string
	// node is the server's address or name, and product its kind, where the prompt tells.
	node, product string
	db            *int
	// desktop marks the "name:0>" of a desktop client, which quotes numbers too.
	desktop    bool
	subscribed bool
	// continues is true for "(TX)>" alone, which is the prompt above it.
	continues bool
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
	// adopted holds the names whose prompts the page shows to be Redis's.
	adopted map[string]bool
}

func (r *promptReader) adopt(name string) {
	if r.adopted == nil {
		r.adopted = map[string]bool{}
	}
	r.adopted[name], r.head = true, ""
}

func (r *promptReader) read(line string) prompt {
	text := trimIndent(line)
	if text == "" || text[0] == '"' || isMarkedReply(text) {
		return prompt{}
	}
	indent := line[:len(line)-len(text)]
	if end := strings.IndexByte(text[:min(len(text), longestPrompt)], '>'); end >= 0 {
		if head := text[:end+1]; head != r.head {
			if r.head, r.latest = head, classify(text[:end]); r.latest.kind == foreignPrompt && r.adopted[r.latest.name] {
				r.latest.kind = redisPrompt
			}
		}
		if p, rest := r.latest, text[end+1:]; p.kind != noPrompt && p.fits(text[:end], rest) {
			if p.kind == sharedPrompt && strings.HasPrefix(rest, ">") {
				p.kind, rest = foreignPrompt, strings.TrimLeft(rest, ">")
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

// fits decides by what follows the ">" whether it ends a prompt, or is an arrow
// or a comparison, as in "maxclients:10000 -> note" and "Redis >= 6".
func (p *prompt) fits(head, rest string) bool {
	isCommand := func() bool { return command.IsName(firstWord(strings.TrimSpace(rest))) }
	switch {
	case head == "" || isWindowsPrompt(head):
		return true
	case strings.HasPrefix(rest, "="):
		return false
	case strings.HasSuffix(head, " -"), strings.HasSuffix(head, " --"):
		return p.kind == redisPrompt && p.product != "" && isCommand()
	case strings.HasSuffix(head, " ") && p.kind == redisPrompt:
		return strings.TrimSpace(rest) == "" || isCommand() || isWord(firstWord(strings.TrimSpace(rest))) && head == strings.ToLower(head)
	}
	return p.name == "" || rest == "" || rest[0] == ' ' || isCommand()
}

// isWindowsPrompt recognises a shell that puts no space after its prompt.
func isWindowsPrompt(head string) bool {
	return strings.Contains(head, `:\`) && (len(head) > 1 && head[1] == ':' || strings.HasPrefix(head, "PS "))
}

var products = []string{"redis", "valkey", "dragonfly", "keydb", "kvrocks", "garnet"}

// classify reads what stands before a ">".
func classify(head string) (p prompt) {
	if isWindowsPrompt(head) {
		return prompt{kind: foreignPrompt}
	}
	if strings.HasPrefix(head, "-") || strings.ContainsAny(head, "`,=") { // an arrow, prose or code
		return prompt{}
	}
	head = strings.ToLower(strings.TrimRight(strings.ReplaceAll(head, noBreakSpace, " "), `\$- `))
	bare := head == ""
	head = p.cutState(head)
	name, address, _ := strings.Cut(head, " ")
	suffix, isProduct := cutAnyPrefix(name, products...)
	if isProduct {
		p.product, suffix = strings.TrimSuffix(name, suffix), strings.TrimPrefix(suffix, "-cli")
	}
	switch {
	case bare:
		p.kind = sharedPrompt
	case head == "":
		p.kind, p.continues = redisPrompt, true
	case head == "not connected", head == "localhost", isProduct && suffix == "" && (address == "" || address[0] == '/'):
		p.kind = redisPrompt
	case isAddress(head):
		p.kind, p.node = redisPrompt, canonicalAddress(head)
	case isProduct && suffix == "" && isAddress(address):
		p.kind, p.node = redisPrompt, canonicalAddress(address)
	case isProduct && address == "" && isClientMark(suffix):
		p.kind, p.conn = redisPrompt, head
	case isProduct && address == "" && strings.HasPrefix(suffix, "-") && isWord(name) && !p.desktop:
		p.kind, p.node = sharedPrompt, nodeNamed(head)
	case namesClient(head) && !p.desktop:
		p.kind, p.conn = sharedPrompt, head
	case p.desktop && isName(strings.ReplaceAll(head, " ", "")):
		p.kind, p.name, p.node = foreignPrompt, head, nodeNamed(head)
	case isName(name) && (address == "" || address == "debugger" || address[0] == '['):
		p.kind, p.name, p.conn, p.node = foreignPrompt, head, head, nodeNamed(head)
	}
	return p
}

// cutState takes off what a prompt adds to the server's name: "(TX)",
// "(subscribed mode)", and the database as "[2]", "[db2]" or ":2".
func (p *prompt) cutState(head string) string {
	head, p.subscribed = strings.CutSuffix(head, "(subscribed mode)")
	head = strings.TrimSpace(strings.TrimSuffix(head, "(tx)"))
	if before, mark, ok := strings.CutLast(head, "["); ok && strings.HasSuffix(mark, "]") && (before != "" || strings.HasPrefix(mark, "db")) {
		if db, err := strconv.Atoi(strings.TrimPrefix(mark[:len(mark)-1], "db")); err == nil {
			p.db = &db
			return strings.TrimSpace(before)
		}
	}
	const databases = 16
	if before, mark, ok := strings.CutLast(head, ":"); ok && before != "" && !strings.HasSuffix(before, ":") {
		if db, err := strconv.Atoi(mark); err == nil && db >= 0 && db < databases {
			p.db, p.desktop = &db, true
			return before
		}
	}
	return head
}

// cutDamagedPrompt reads a line whose prompt has lost its ">", or has another mark for it.
func cutDamagedPrompt(text string) (p prompt, ok bool) {
	end := strings.IndexAny(text, " ＞》")
	if end <= 0 || end > longestPrompt {
		return prompt{}, false
	}
	typed := strings.TrimLeft(text[end:], " ＞》")
	if !command.IsName(firstWord(typed)) {
		return prompt{}, false
	}
	p = classify(strings.TrimRight(text[:end], ":#<"))
	p.typed = typed
	return p, p.kind == redisPrompt && !isCLI(text[:end]) && !readsAsEnglish(typed) && text[0] != 'R'
}

func cutAnyPrefix(text string, prefixes ...string) (rest string, found bool) {
	for _, prefix := range prefixes {
		if rest, found := strings.CutPrefix(text, prefix); found {
			return rest, true
		}
	}
	return text, false
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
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

// isName reports whether a person could have called a connection that, in any script.
func isName(text string) bool {
	return strings.ContainsFunc(text, unicode.IsLetter) && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !strings.ContainsRune("._-@:", r)
	})
}

// cutShellPrompt cuts "$ ", "user@host:~$ " and the like off text.
func cutShellPrompt(text string) (typed string, ok bool) {
	if text == "$" {
		return "", true
	}
	head := text[:min(len(text), longestPrompt)]
	if text[0] < utf8.RuneSelf && strings.IndexByte("$%~/#", text[0]) < 0 && !strings.Contains(head, "@") { // most lines
		return "", false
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
	if at := strings.IndexByte(head, '@'); at > 0 && isWord(strings.TrimPrefix(head[:at], "[")) {
		for i := at; i < len(head); i++ {
			if strings.IndexByte("$#%", head[i]) >= 0 && (i+1 == len(text) || text[i+1] == ' ') && strings.ContainsAny(head[at:i], ":]~") {
				return strings.TrimSpace(text[i+1:]), true
			}
		}
	}
	return "", false
}
