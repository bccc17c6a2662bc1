package transcript

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/command"
	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/reply"
	"github.com/rehearse/rehearse/harness/internal/require"
)

// Include loads a file that a page names, and returns how to load those that
// it names in turn.
type Include func(name string) (content []byte, nested Include, err error)

// Options adjust Read.
type Options struct {
	Include Include
	// BareCommands also finds commands without prompts in a document's code
	// blocks. A .redis file may always have them.
	BareCommands bool
}

// Read returns the steps of a document. An error is a *document.Error.
func Read(doc *document.Document, options Options) (*Page, error) {
	r := reader{Options: options}
	err := r.read(doc)
	return &r.page, err
}

// reader carries what one part of a page means for the steps after it.
type reader struct {
	Options
	page    Page
	prompts promptReader
	format  document.Format

	pending      *Extras // for the next step
	forBlock     Extras  // Skip, Claim and Requires for the rest of the block
	fileRequires []require.Requirement
	// unspent is a directive that no step has taken up yet.
	unspent  *directiveUse
	connName string
	// namedByDirective is true once the author names connections, so labels need not.
	namedByDirective bool
	// listens is true right after @conn, where reply lines may follow.
	listens bool
	style   reply.Style
	group   int32
	// prose is the text since the last step, which may say that time passes.
	prose []document.Line

	headings []document.Line
	section  int32
	// connected is where the running redis-cli was told to connect.
	connected Server
	servers   map[Server]*Server
	// above is the prompt of the latest step.
	above prompt
	// numbered holds the names whose prompts count databases, as "name:0>" shows.
	numbered map[string]bool
	// unread lines wait for the step above them. lastUnread is the latest one's number.
	unread     []Step
	lastUnread int

	typed    int // steps that the reader sees
	commands int
	waited   time.Duration
	depth    int
	scratch  []string
}

func (r *reader) read(doc *document.Document) error {
	r.format = doc.Format
	surveys := r.surveyAll(doc.Blocks)
	capacity := 0
	for i := range surveys {
		capacity += surveys[i].prompts
	}
	if !slices.ContainsFunc(surveys, func(s survey) bool { return s.certain || s.listing == convincing }) {
		return nil
	}
	r.headings, r.page.Steps = doc.Headings(), make([]Step, 0, min(capacity, MaxCommands))
	for i := range doc.Blocks {
		if err := r.block(doc.Blocks, surveys, i); err != nil {
			return err
		}
	}
	if r.unspent != nil && doc.Format == document.Redis {
		return document.Errorf(r.unspent.line, "no command follows @%s", r.unspent.name)
	}
	r.settleNodes()
	return nil
}

func (r *reader) block(blocks []document.Block, surveys []survey, at int) error {
	b, found := &blocks[at], surveys[at]
	switch {
	case b.Kind == document.Comment:
		return r.comment(b, aboveSession(blocks[at+1:], surveys[at+1:]))
	case !found.certain && !found.possible && (!r.listens || b.Kind != document.Code):
		r.passOver(b, found)
		return nil
	}
	first, typed, lead, prose := len(r.page.Steps), r.typed, r.leadTo(b), r.prose
	scan := blockReader{reader: r, block: b, survey: found}
	if err := scan.readLines(); err != nil {
		return err
	}
	if found.output.block > 0 {
		outputBlock := &blocks[found.output.block]
		r.takeOutput(r.page.Steps[first:], outputBlock, found.output, lead)
		if err := r.addUnread(outputBlock); err != nil {
			return err
		}
	}
	if r.typed == typed {
		return nil
	}
	if r.format != document.Redis && !r.setAside(first, found.listing > noEvidence, lead) {
		r.typed, r.prose, r.forBlock.Skip, r.forBlock.Claim = typed, prose, "", ""
		return nil
	}
	if first > 0 && first < len(r.page.Steps) && saysItContinues(prose) {
		r.page.Steps[first].extras().Continues = true
	}
	r.endGroup()
	return nil
}

// passOver notes what a block that holds no session means for the next one.
func (r *reader) passOver(b *document.Block, found survey) {
	if b.Kind == document.Code {
		r.forBlock.Skip, r.forBlock.Claim = "", "" // they were meant for this block, not a later one
	}
	if found.unsure != "" {
		r.leaveAlone(b.Lines[0].Number, 1, found.unsure)
	}
	for _, l := range slices.Backward(b.Lines) {
		if hasText(l) {
			r.prose = b.Lines
			r.noteClient(l.Text)
			break
		}
	}
}

// sectionAt counts the headings above a line.
func (r *reader) sectionAt(line int) int32 {
	for int(r.section) < len(r.headings) && r.headings[r.section].Number < line {
		r.section++
	}
	return r.section
}

// leadTo returns the words that introduce a block: its section's heading, and
// the last line of prose.
func (r *reader) leadTo(b *document.Block) (lead string) {
	if section := r.sectionAt(b.Lines[0].Number); section > 0 && (len(r.page.Steps) == 0 || r.page.Steps[len(r.page.Steps)-1].Section != section) {
		lead = r.headings[section-1].Text
	}
	for _, l := range slices.Backward(r.prose) {
		if hasText(l) {
			return lead + " " + l.Text
		}
	}
	return lead
}

func (r *reader) endGroup() {
	r.group++
	r.forBlock, r.listens = Extras{}, false
}

func hasText(l document.Line) bool { return trimIndent(l.Text) != "" }

func aboveSession(blocks []document.Block, surveys []survey) bool {
	for i, b := range blocks {
		if b.Kind != document.Comment && slices.ContainsFunc(b.Lines, hasText) {
			return surveys[i].certain
		}
	}
	return false
}

// comment obeys the directives in an invisible comment. Other tools keep their
// own @words there, so an unknown one is an error only where it was surely for us.
func (r *reader) comment(b *document.Block, aboveSession bool) error {
	for _, l := range b.Lines {
		use, ok := cutDirective(strings.TrimLeft(l.Text, "# \t"), l.Number)
		if !ok {
			continue
		}
		if near, _ := use.resembles(); near == "" && !aboveSession {
			continue
		}
		use.wholeBlock = true
		if err := r.obey(use); err != nil {
			return err
		}
	}
	return nil
}

// next returns the extras of the step to come.
func (r *reader) next() *Extras {
	if r.pending == nil {
		r.pending = &Extras{}
	}
	return r.pending
}

// newStep starts a step, and hands it what was waiting for one.
func (r *reader) newStep(line int, p prompt) Step {
	if r.timed() {
		r.noteProse()
	}
	r.prose = nil
	p = r.resolve(p)
	step := Step{
		Line: line, Command: command.Unknown, Conn: cmp.Or(p.conn, r.connName), Server: r.serverOf(p),
		Group: r.group, Section: r.sectionAt(line), Style: r.style, Indent: p.indent, Extras: noExtras,
	}
	if r.pending != nil {
		step.Extras, r.pending = r.pending, nil
	}
	if p.db != nil || p.subscribed {
		step.extras().DB, step.extras().Subscribed = p.db, p.subscribed
	}
	return step
}

// resolve settles what a prompt leaves to the ones above it.
func (r *reader) resolve(p prompt) prompt {
	switch {
	case p.continues:
		p.conn, p.node, p.product = r.above.conn, r.above.node, r.above.product
	case p.desktop && *p.db == 0:
		if r.numbered == nil {
			r.numbered = map[string]bool{}
		}
		r.numbered[p.name] = true
	case p.desktop && !r.numbered[p.name] && (p.name == "user" || namesClient(p.name)): // "user:2" is the second user
		p.conn, p.db = p.name+":"+strconv.Itoa(*p.db), nil
	}
	if p.kind == redisPrompt {
		r.above = p
	}
	return p
}

// timed reports whether an earlier step could have started a clock.
func (r *reader) timed() bool { return len(r.page.Steps) > 0 && len(r.prose) > 0 }

func (r *reader) add(step Step) error {
	if r.forBlock.Claim != "" && step.Claim == "" && step.Want != nil {
		step.extras().Claim = r.forBlock.Claim
	}
	r.typed++
	r.listens, r.unspent = false, nil
	return r.append(step)
}

// addHidden adds a set-up step, which leaves @skip and @claim to the step that shows.
func (r *reader) addHidden(step Step) error {
	if r.pending != nil { // what waited for an included file goes to its first step
		own, waiting := step.extras(), r.pending
		own.Wait, own.Pause, own.Fresh = own.Wait+waiting.Wait, own.Pause+waiting.Pause, own.Fresh || waiting.Fresh
		own.Skip, own.Claim, r.pending = waiting.Skip, waiting.Claim, nil
	}
	if r.unspent != nil && !r.unspent.wholeBlock {
		r.next().Skip, r.next().Claim = step.Skip, step.Claim
		step.extras().Skip, step.extras().Claim = "", ""
	}
	return r.append(step)
}

func (r *reader) append(step Step) error {
	if r.forBlock.Skip != "" {
		step.extras().Skip = r.forBlock.Skip
	}
	if len(r.fileRequires)+len(r.forBlock.Requires) > 0 {
		step.extras().Requires = slices.Concat(step.Requires, r.fileRequires, r.forBlock.Requires)
	}
	r.page.Steps = append(r.page.Steps, step)
	return r.count(step.Line, step.Times())
}

func (r *reader) count(line, commands int) error {
	if r.commands += commands; r.commands > MaxCommands {
		return document.Errorf(line, "the page sends more than the limit of %d commands", MaxCommands)
	}
	return nil
}

// StartsWithPrompt reports whether a document is a bare session: its first
// line, comments aside, has a prompt.
func StartsWithPrompt(doc *document.Document) bool {
	var prompts promptReader
	for _, b := range doc.Blocks {
		for _, l := range b.Lines {
			if text := trimIndent(l.Text); text != "" && !isComment(text) {
				p := prompts.read(text)
				return p.kind == redisPrompt || p.kind == sharedPrompt && command.IsName(firstWord(p.typed))
			}
		}
	}
	return false
}
