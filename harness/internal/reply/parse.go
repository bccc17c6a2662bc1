package reply

import (
	"fmt"
	"strings"
)

// Parse reads what redis-cli printed for one command: usually one value, but
// more for a repeated command or a subscription.
func Parse(lines []string) ([]Value, error) {
	if len(lines) == 1 { // most replies are one value
		if v, rest, ok := typed(lines[0]); ok && rest == "" {
			return []Value{v}, nil
		}
	}
	values, _, err := parse(withBrackets(lines), nil)
	return values, err
}

// withBrackets respells a list numbered "1. a", as the first clients and some
// typists did. Only a list that starts at 1 is one: other text has dots too.
func withBrackets(lines []string) []string {
	if len(lines) == 0 || !strings.HasPrefix(strings.TrimSpace(lines[0]), "1. ") {
		return lines
	}
	respelt := make([]string, len(lines))
	for i, line := range lines {
		number, item, dotted := strings.Cut(line, ". ")
		if digits := strings.TrimSpace(number); dotted && digits != "" && strings.Trim(digits, "0123456789") == "" {
			line = number + ") " + item
		}
		respelt[i] = line
	}
	return respelt
}

// parse also reports whether the indentation settled the nesting. If it did
// not, guide, the real replies, can.
func parse(lines []string, guide []Value) (values []Value, settled bool, err error) {
	p := parser{guide: guide, lines: len(lines)}
	for i := range lines {
		if err := p.line(lines[i]); err != nil {
			return nil, false, err
		}
	}
	p.closeTo(0)
	return p.values, p.indented && !p.misaligned, nil
}

type parser struct {
	values []Value
	open   []level // the aggregates that may take more items, outermost first
	guide  []Value
	lines  int
	// afterDots is true between an elision and the next item.
	afterDots            bool
	indented, misaligned bool
}

type level struct {
	Value
	label label // of the latest item
	// position goes to the next item: it follows an elision.
	position int32
	// awaiting is true when the latest item's value is on the next line.
	awaiting bool
	// guideLength is the number of labels in the real reply at this place.
	guideLength int
	guide       []Value
}

func (p *parser) top() *level { return &p.open[len(p.open)-1] }

func (p *parser) line(text string) error {
	trimmed := strings.TrimSpace(text)
	awaiting := len(p.open) > 0 && p.top().awaiting
	first, rest, numbered := cutLabel(text, 0)
	switch {
	case trimmed == "":
		return nil
	case !numbered && awaiting:
		return p.item(text, 0)
	case IsElision(trimmed):
		if len(p.open) == 0 {
			p.add(Value{Kind: Elision})
		}
		p.afterDots = true
		return nil
	case !numbered:
		p.closeTo(0)
		p.afterDots = false
		if keys, ok := strings.CutPrefix(trimmed, invalidatePrefix); ok {
			p.add(invalidation(keys))
		} else {
			v, _ := scalar(trimmed)
			p.add(v)
		}
		return nil
	case awaiting && first.number == 1:
		return p.item(text, 0)
	}

	depth := p.continued(first)
	p.closeTo(depth + 1)
	switch {
	case depth >= 0:
		p.resume(first)
	case first.number == 1:
		p.push(first)
	case p.afterDots: // the dots stood for the first items
		if last := len(p.values) - 1; last >= 0 && p.values[last].Kind == Elision {
			p.values = p.values[:last]
		}
		p.push(label{kind: first.kind, column: first.column})
		p.resume(first)
	default:
		return fmt.Errorf("item %d does not follow an item %d", first.number, first.number-1)
	}
	p.afterDots = false
	return p.item(rest, first.column+1)
}

// continued returns the depth of the open aggregate that l adds to, or -1.
func (p *parser) continued(l label) int {
	best, bestCost := -1, 0
	for depth := len(p.open) - 1; depth >= 0; depth-- {
		at := &p.open[depth]
		if at.Kind != l.kind || l.number != at.label.number+1 && (!p.afterDots || l.number <= at.label.number) {
			continue
		}
		cost := max(l.column-at.label.column, at.label.column-l.column)
		if p.guide != nil {
			cost = max(0, l.number-at.guideLength)
		}
		if best < 0 || cost < bestCost {
			best, bestCost = depth, cost
		}
	}
	p.indented = p.indented || best > 0
	p.misaligned = p.misaligned || bestCost > 0
	return best
}

// resume moves the innermost aggregate on to the item labelled l.
func (p *parser) resume(l label) {
	at := p.top()
	if at.awaiting {
		p.add(Value{Kind: Status})
	}
	if l.number > at.label.number+1 {
		p.elide()
		at.position = int32(l.number)
	}
	at.label = l
}

// item reads what follows a label: more labels, then a value.
func (p *parser) item(text string, column int) error {
	for {
		l, rest, numbered := cutLabel(text, column)
		if numbered && l.number == 1 {
			if len(p.open) >= MaxDepth {
				return fmt.Errorf("items nest more than %d deep", MaxDepth)
			}
			p.push(l)
			text, column = rest, l.column+1
			continue
		}
		body := strings.TrimSpace(text)
		if p.top().awaiting = body == ""; body == "" {
			return nil
		}
		if IsElision(body) {
			p.add(Value{Kind: Placeholder})
			p.afterDots = true
			return nil
		}
		v, rest := scalar(body)
		if at := p.top(); at.Kind != Map || len(at.Items)%2 == 1 {
			p.add(v)
			return nil
		}
		if v.Kind == Status {
			v.Text, _, _ = strings.Cut(body, " =>")
			rest = body[len(v.Text):]
		}
		value, ok := strings.CutPrefix(strings.TrimSpace(rest), "=>")
		if !ok {
			return fmt.Errorf("map entry %d has no \"=>\"", p.top().label.number)
		}
		p.add(v)
		// An aggregate that starts inline is indented as if it began at the key.
		text, column = " "+strings.TrimSpace(value), p.top().label.column+1
	}
}

func (p *parser) push(l label) {
	siblings, index := p.guide, len(p.values)
	if len(p.open) > 0 {
		parent := p.top()
		parent.awaiting = false
		if siblings, index = parent.guide, parent.label.number-1; parent.Kind == Map {
			index = 2*index + 1
		}
	}
	next := level{Kind: l.kind, label: l}
	if len(p.open)+len(p.values) == 0 { // most replies are flat: an item a line
		next.Items = make([]Value, 0, p.lines)
	}
	if index >= 0 && index < len(siblings) {
		next.guide = siblings[index].Items
		if next.guideLength = len(next.guide); l.kind == Map {
			next.guideLength /= 2
		}
	}
	p.open = append(p.open, next)
}

func (p *parser) add(v Value) {
	if len(p.open) == 0 {
		p.values = append(p.values, v)
		return
	}
	at := p.top()
	v.Position, at.position, at.awaiting = at.position, 0, false
	at.Items = append(at.Items, v)
}

// elide adds dots to the innermost aggregate; to a map as a whole entry.
func (p *parser) elide() {
	p.add(Value{Kind: Elision})
	if at := p.top(); at.Kind == Map && len(at.Items)%2 == 1 {
		p.add(Value{Kind: Elision})
	}
}

// closeTo ends the aggregates beyond depth. Dots do not say which level they
// belong to, so each one that ends right after them may have more items.
func (p *parser) closeTo(depth int) {
	for len(p.open) > depth {
		if p.top().awaiting {
			p.add(Value{Kind: Status})
		}
		if p.afterDots {
			p.elide()
		}
		done := p.top().Value
		p.open = p.open[:len(p.open)-1]
		p.add(done)
	}
}

func invalidation(keys string) Value {
	var items []Value
	for key := range strings.SplitSeq(strings.TrimSuffix(strings.TrimPrefix(keys, "'"), "'"), "', '") {
		items = append(items, String(key))
	}
	return Value{Kind: Push, Items: []Value{String("invalidate"), List(items...)}}
}
