package transcript

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/document"
)

// survey is a first look at a block, to learn whose prompts it holds.
type survey struct {
	// certain blocks hold a Redis session. A possible one does if the page has a certain one.
	certain, possible bool
	// shared is true if the block's shared prompts are Redis's.
	shared bool
	// borrowed is true if Redis commands stand at a shell's or Python's prompt.
	borrowed bool
	// bare is true if commands may stand without a prompt.
	bare bool
	// listing is the best evidence in a block that has commands, and neither prompts nor replies.
	listing evidence
	// unsure is why lines that could be commands are left alone.
	unsure  string
	prompts int
	output  output
}

func (s *survey) holdsCommands() bool { return s.certain || s.prompts > 0 || s.listing >= convincing }

// surveyAll looks at every block, and again if that taught it a prompt.
func (r *reader) surveyAll(blocks []document.Block) []survey {
	surveys := make([]survey, len(blocks))
	for known := -1; known < len(r.prompts.adopted); {
		known = len(r.prompts.adopted)
		for i := range blocks {
			surveys[i] = r.survey(&blocks[i])
		}
	}
	for i := range surveys {
		s := &surveys[i]
		if blocks[i].Kind != document.Code || !s.certain && !s.possible {
			continue
		}
		s.output = outputAfter(blocks, surveys, i)
		answered := s.output.block > 0 && (s.output.certainty == Sure && isShaped(s.output.lines[0].Text) || s.listing == convincing)
		if answered || r.BareCommands && s.listing == convincing {
			s.certain, s.listing = true, noEvidence
		}
	}
	return surveys
}

func (r *reader) survey(b *document.Block) (s survey) {
	if b.Kind == document.Comment || isProgram(b) {
		return s
	}
	if r.format == document.Redis {
		s = survey{certain: true, shared: true, bare: true}
		for i := range b.Lines {
			if strings.Contains(b.Lines[i].Text, ">") {
				s.prompts++
			}
		}
		return s
	}
	best, foreign, shell := noEvidence, false, false
	for i := range b.Lines {
		switch p := r.prompts.read(b.Lines[i].Text); {
		case p.kind == redisPrompt:
			s.certain = true
			s.prompts++
		case b.Kind == document.Code && isBorrowedPrompt(p) && r.weighAt(b, i, p) == answered:
			s.certain, s.borrowed = true, true
			s.prompts++
		case p.kind == shellPrompt:
			s.certain, shell = s.certain || mentionsCLI(p.typed), true
			s.possible = s.possible || sleepOf(p.typed) > 0
		case p.kind == sharedPrompt && p.typed != "":
			if s.prompts++; best < answered {
				weight := r.weighAt(b, i, p)
				best, foreign = max(best, weight), foreign || weight == noEvidence
			}
			s.certain = s.certain || b.Kind == document.Code && mentionsCLI(p.typed) && isInvocation(p.typed)
		case p.kind == foreignPrompt && p.name != "":
			r.considerPrompt(b, i, p)
		case p.kind == noPrompt && b.Kind == document.Code:
			s.certain = s.certain || mentionsCLI(b.Lines[i].Text) && isInvocation(b.Lines[i].Text)
		}
	}
	s.bare = b.Kind == document.Code && (r.BareCommands && (s.certain || best >= convincing) || s.certain && s.prompts == 0)
	s.certain = s.certain || s.bare || best == answered || best == convincing && b.Kind == document.Code
	s.shared = best >= convincing || best == plausible && !foreign && !isOtherLanguage(b.Language)
	s.possible = s.possible || s.shared && b.Kind == document.Code
	switch {
	case b.Kind != document.Code || s.certain || s.possible:
	case best == plausible:
		s.unsure = "the prompt may be another program's"
	case s.prompts == 0 && !shell:
		r.surveyBare(b, &s)
	}
	return s
}

// isBorrowedPrompt reports whether a Redis command is typed at "$" or ">>>".
func isBorrowedPrompt(p prompt) bool {
	name := firstWord(p.typed)
	return (p.kind == shellPrompt || p.kind == foreignPrompt && p.name == "") && command.IsName(name) && (isUpper(name) || !command.IsShellWord(name))
}

// considerPrompt takes a prompt of any name for Redis's if a Redis command and its reply follow it.
func (r *reader) considerPrompt(b *document.Block, at int, p prompt) {
	name := firstWord(p.typed)
	if !command.IsName(name) {
		return
	}
	if weight := r.weighAt(b, at, p); weight == answered || weight == convincing && b.Kind == document.Code && !command.IsEverydayWord(name) {
		r.prompts.adopt(p.name)
	}
}

// surveyBare looks at a block that has no prompts.
func (r *reader) surveyBare(b *document.Block, s *survey) {
	best, others := noEvidence, false
	var open byte // the quote that a wrapped value has open
	for i, l := range b.Lines {
		text := trimIndent(l.Text)
		wrapped := open != 0 || i > 0 && strings.HasSuffix(b.Lines[i-1].Text, `\`)
		if text == "" || !wrapped && isComment(text) {
			continue
		}
		weight := noEvidence
		if !wrapped && command.IsName(firstWord(text)) {
			weight = r.weighAt(b, i, prompt{typed: text})
		}
		if b.Language == "redis" && isBareCommand(text) {
			weight = max(weight, convincing)
		}
		if weight == noEvidence && best == noEvidence && b.Language != "redis" {
			return // a block of commands starts with one
		}
		indented := len(l.Text)-len(text) > len(b.Lines[0].Text)-len(trimIndent(b.Lines[0].Text))
		best, others = max(best, weight), others || weight == noEvidence && !wrapped && !indented && b.Language != "redis"
		open = quoteOpenAfter(open, splitLine(text, splitRules{remarks: open == 0}).text)
	}
	switch {
	case best == answered:
		s.certain, s.bare = true, true
	case best == noEvidence || isOtherLanguage(b.Language) && best < convincing:
	case isOtherLanguage(b.Language):
		s.unsure = "the block is marked as " + b.Language
	case others && best == convincing:
		s.unsure = "commands without prompts, among other text"
	case !others:
		s.listing, s.possible, s.bare = best, true, true
	}
}

// isProgram reports whether a block is code to be run, which starts with @run.
func isProgram(b *document.Block) bool {
	for _, l := range b.Lines[:min(2, len(b.Lines))] {
		if text := trimIndent(l.Text); b.Kind == document.Code && isComment(text) && strings.EqualFold(strings.Trim(text, "#/- \t"), "@run") {
			return true
		}
	}
	return false
}

// weighAt weighs what is typed at a line against the reply under it.
func (r *reader) weighAt(b *document.Block, at int, p prompt) evidence {
	const reach = 12 // lines that a wrapped command or a comment may take
	for i := at + 1; i < min(at+reach, len(b.Lines)); i++ {
		text := trimIndent(withoutLabel(b.Lines[i]).Text)
		wraps := strings.HasSuffix(b.Lines[i-1].Text, `\`)
		if text == "" && b.Kind == document.Prose {
			break
		}
		if text != "" && !wraps && (!isComment(text) || i == at+1 && statedIn(text) > 0) {
			return weigh(p.typed, text)
		}
	}
	return weigh(p.typed, "")
}

// isOtherLanguage reports whether a fence's tag names a language whose lines can
// look like commands. Tags are unreliable, so this only settles doubtful blocks.
func isOtherLanguage(tag string) bool {
	return slices.Contains([]string{
		"js", "javascript", "node", "ts", "typescript", "r", "sql", "mysql", "psql", "lua", "powershell", "ps1", "bat", "cmd", "batch", "dos",
		"diff", "markdown", "md", "http", "rest", "python", "py", "go", "ruby", "php", "rust", "dockerfile", "docker", "nginx", "conf", "ini",
		"yaml", "yml", "toml", "cmake", "vim", "tcl", "fish", "mermaid", "graphql", "cypher",
	}, tag)
}
