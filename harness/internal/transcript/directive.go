package transcript

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/rehearse/rehearse/harness/internal/document"
	"github.com/rehearse/rehearse/harness/internal/require"
	"github.com/rehearse/rehearse/harness/internal/suggest"
)

// Directive is an instruction for what cannot be inferred from a page.
type Directive struct {
	Name, Example, Help string
	apply               func(r *reader, use directiveUse) error
}

// directiveUse is one directive on a page.
type directiveUse struct {
	name, argument string
	line           int
	// wholeBlock is true in a document's own comment, above the block.
	wholeBlock bool
}

// Directives lists every directive. The reference in the manual is made from it.
func Directives() []Directive {
	return []Directive{
		{"wait", "@wait 1.5s", "Sleeps for that long, on the real clock, before the next command.", (*reader).wait},
		{"clock", "@clock strict", "Allows no typing delay anywhere in the file: only `@wait` and stated pauses let time pass.", (*reader).clock},
		{"require", "@require redis>=7.4", "Skips steps on a server that is outside the range, or lacks a module (`@require json`). Above the first command it covers the file; later, the rest of the block.", (*reader).require},
		{"skip", "@skip needs a cluster", "Leaves out the next command, or from a document's comment the next block. The reason is required.", (*reader).skip},
		{"fresh", "@fresh", "Goes on with an empty server and new connections.", (*reader).fresh},
		{"setup", "@setup SET visits 41", "Runs a command that the reader need not see. It must not give an error.", (*reader).setup},
		{"include", "@include shop.redis", "Runs the steps of a `.redis` file, named relative to this one, as set-up.", (*reader).include},
		{"claim", "@claim sessions/idle", "Cites a course's claim for the next command, or from a document's comment for the next block.", (*reader).claim},
		{"conn", "@conn worker", "Types the commands that follow on the named connection. Reply lines right after it are what arrived there.", (*reader).conn},
	}
}

// cutDirective reads "@name argument" from the text of a comment.
func cutDirective(comment string, line int) (directiveUse, bool) {
	text, ok := strings.CutPrefix(strings.TrimSpace(strings.ReplaceAll(comment, noBreakSpace, " ")), "@")
	end := strings.IndexAny(text+" ", " \t")
	use := directiveUse{name: strings.ToLower(text[:end]), argument: strings.TrimSpace(text[end:]), line: line}
	// "@run" marks a program, not a transcript, and "@format" is a formatter's.
	return use, ok && isWord(use.name) && use.name != "run" && use.name != "format"
}

// directiveIn reads a directive from a line of a transcript.
func directiveIn(l *document.Line) (directiveUse, bool) {
	comment, ok := strings.CutPrefix(trimIndent(l.Text), "#")
	if !ok {
		return directiveUse{}, false
	}
	return cutDirective(comment, l.Number)
}

func (use directiveUse) resembles() (name string, exact bool) {
	var names []string
	for _, d := range Directives() {
		names = append(names, d.Name)
	}
	name = suggest.Nearest(use.name, names)
	return name, name == use.name
}

func (r *reader) obey(use directiveUse) error {
	for _, d := range Directives() {
		if d.Name != use.name {
			continue
		}
		if hasArgument := strings.Contains(d.Example, " "); hasArgument != (use.argument != "") {
			return document.Errorf(use.line, "write @%s like this: %s", d.Name, d.Example)
		}
		err := d.apply(r, use)
		if _, located := errors.AsType[*document.Error](err); err != nil && !located {
			return document.Errorf(use.line, "@%s: %v", d.Name, err)
		}
		return err
	}
	if near, _ := use.resembles(); near != "" {
		return document.Errorf(use.line, "unknown directive @%s; did you mean @%s?", use.name, near)
	}
	var names []string
	for _, d := range Directives() {
		names = append(names, "@"+d.Name)
	}
	return document.Errorf(use.line, "unknown directive @%s; the directives are %s", use.name, strings.Join(names, ", "))
}

func (r *reader) wait(use directiveUse) error {
	d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(use.argument, " ", "")))
	if err != nil || d < 0 {
		return fmt.Errorf("%q is not a duration such as 1.5s or 200ms", use.argument)
	}
	if r.waited += min(d, 2*MaxWait); r.waited > MaxWait {
		return fmt.Errorf("a page may wait %v in all; for longer, state the pause in a comment: # wait 2 hours", MaxWait)
	}
	r.next().Wait += d
	return nil
}

func (r *reader) clock(use directiveUse) error {
	if !strings.EqualFold(use.argument, "strict") {
		return fmt.Errorf("the only clock is \"strict\", not %q", use.argument)
	}
	r.page.Strict = true
	return nil
}

func (r *reader) require(use directiveUse) error {
	requirement, err := require.Parse(use.argument)
	if r.typed == 0 {
		r.fileRequires = append(r.fileRequires, requirement)
	} else {
		r.forBlock.Requires = append(r.forBlock.Requires, requirement)
	}
	return err
}

func (r *reader) scope(use directiveUse) *Extras {
	if r.unspent = &use; use.wholeBlock {
		return &r.forBlock
	}
	return r.next()
}

func (r *reader) skip(use directiveUse) error {
	r.scope(use).Skip = use.argument
	return nil
}

func (r *reader) claim(use directiveUse) error {
	if strings.ContainsAny(use.argument, " \t,") || r.scope(use).Claim != "" {
		return errors.New("a step cites one claim")
	}
	r.scope(use).Claim = use.argument
	return nil
}

func (r *reader) fresh(directiveUse) error {
	r.next().Fresh = true
	return nil
}

func (r *reader) conn(use directiveUse) error {
	r.connName, r.listens, r.namedByDirective = strings.ToLower(use.argument), true, true
	return nil
}

func (r *reader) setup(use directiveUse) error {
	step := r.newStep(use.line, prompt{})
	if err := step.setCommand(splitLine(use.argument, splitRules{remarks: true})); err != nil {
		return err
	}
	return r.addHidden(step)
}

// maxIncludeDepth also ends a file that includes itself.
const maxIncludeDepth = 8

func (r *reader) include(use directiveUse) error {
	switch format, _ := document.FormatOf(use.argument); {
	case format != document.Redis:
		return fmt.Errorf("%s is not a .redis file", use.argument)
	case r.Include == nil:
		return errors.New("there is no folder to look in")
	case r.depth >= maxIncludeDepth:
		return fmt.Errorf("includes nest more than %d deep; does a file include itself?", maxIncludeDepth)
	}
	content, nested, err := r.Include(use.argument)
	if err != nil {
		return err
	}
	doc, err := document.Parse(document.Redis, content)
	if err != nil {
		return fmt.Errorf("%s: %s", use.argument, err.Error())
	}
	inner := reader{Include: nested, depth: r.depth + 1, commands: r.commands + 1, waited: r.waited}
	if err := inner.read(doc); err != nil {
		return fmt.Errorf("%s: %s", use.argument, err.Error()) // as text, so that the line reported is this file's
	}
	r.commands, r.waited = r.commands+MaxCommands/10_000, inner.waited // so that empty files cannot multiply without end
	for _, step := range inner.page.Steps {
		step.Line, step.Block, step.Group, step.Section = use.line, nil, r.group, r.sectionAt(use.line)
		if err := r.addHidden(step); err != nil {
			return err
		}
	}
	return r.count(use.line, 0)
}
