package transcript

import (
	"strings"

	"github.com/rehearse/rehearse/harness/internal/document"
)

// survey is a first look at a block, to learn whose prompts it holds.
type survey struct {
	// certain blocks hold a Redis session. A possible one does if the page has a certain one.
	certain, possible bool
	// shared is true if the block's shared prompts are Redis's.
	shared bool
	// bare is true if commands may stand without a prompt.
	bare    bool
	prompts int
}

func (r *reader) survey(b *document.Block) (s survey) {
	if b.Kind == document.Comment {
		return s
	}
	if isProgram(b) {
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
	best, foreign := noEvidence, false
	for i := range b.Lines {
		switch p := r.prompts.read(b.Lines[i].Text); {
		case p.kind == redisPrompt:
			s.certain = true
			s.prompts++
		case p.kind == shellPrompt:
			s.certain = s.certain || mentionsCLI(p.typed)
			s.possible = s.possible || sleepOf(p.typed) > 0
		case p.kind == sharedPrompt && p.typed != "":
			if s.prompts++; best < answered {
				weight := r.weighAt(b, i, p)
				best, foreign = max(best, weight), foreign || weight == noEvidence
			}
			s.certain = s.certain || b.Kind == document.Code && mentionsCLI(p.typed) && isInvocation(p.typed)
		case p.kind == noPrompt && b.Kind == document.Code:
			s.certain = s.certain || mentionsCLI(b.Lines[i].Text) && isInvocation(b.Lines[i].Text)
		}
	}
	s.bare = r.BareCommands && b.Kind == document.Code && (s.certain || best >= convincing || allCommands(b))
	s.certain = s.certain || s.bare || best == answered || best == convincing && b.Kind == document.Code
	s.shared = best >= convincing || best == plausible && !foreign && !isOtherLanguage(b.Language)
	s.possible = s.possible || s.shared && b.Kind == document.Code
	return s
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

// weighAt weighs the shared prompt at a line against the reply under it.
func (r *reader) weighAt(b *document.Block, at int, p prompt) evidence {
	const reach = 12 // lines that a wrapped command or a comment may take
	for i := at + 1; i < min(at+reach, len(b.Lines)); i++ {
		text := trimIndent(b.Lines[i].Text)
		wraps := strings.HasSuffix(b.Lines[i-1].Text, `\`)
		if text == "" && b.Kind == document.Prose {
			break
		}
		if text != "" && !wraps && !isComment(text) {
			return weigh(p.typed, text)
		}
	}
	return weigh(p.typed, "")
}

// allCommands reports whether a block is a list of commands without prompts.
func allCommands(b *document.Block) (found bool) {
	for i, l := range b.Lines {
		text := trimIndent(l.Text)
		if text == "" || isComment(text) || i > 0 && strings.HasSuffix(b.Lines[i-1].Text, `\`) {
			continue
		}
		if weight := weigh(text, ""); b.Language != "redis" && weight == noEvidence || isOtherLanguage(b.Language) {
			return false
		} else if weight >= convincing || b.Language == "redis" && isBareCommand(text) {
			found = true
		}
	}
	return found
}

// isOtherLanguage reports whether a fence's tag names a language with a ">"
// prompt of its own. Tags are unreliable, so this only settles doubtful blocks.
func isOtherLanguage(tag string) bool {
	switch tag {
	case "js", "javascript", "node", "ts", "typescript", "r", "sql", "lua", "powershell", "ps1", "bat", "cmd", "batch", "dos", "diff", "markdown", "md":
		return true
	}
	return false
}
