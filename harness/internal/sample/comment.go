package sample

import (
	"slices"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/printed"
)

const (
	labelLead  = `(?:(?:the|this|it|which|should|will|would|expected|example|sample|possible|unordered|console) )*`
	labelWords = `out|outputs?|prints?(?: out)?|results?|returns?|logs|expected|response|reply|yields|displays?|shows|gives|raises|throws|` +
		`输出(?:结果)?|輸出|结果|結果|返回值?|打印|出力|출력|결과|ผลลัพธ์|вывод|результат|salida|saída|resultado|sortie|résultat|ausgabe|ergebnis`
)

var (
	marked   = pattern(`^[\s*]*>>>+ ?`)
	labelled = pattern(`(?i)^[\s*]*(?:=+>|-+>|>>|→|⇒|➜|👉\x{FE0F}?|` + labelLead + `(?:` + labelWords + `)\s*(?:[:：]|=>|->| - | is:))\s?`)
	// verb leaves a comment Bare, since a description may follow it as well as a value.
	verb     = pattern(`(?i)^[\s*]*(?:` + labelLead + `(?:prints?|outputs?|returns?|logs?|raises?|throws?)|should be|>|输出|返回|打印) +`)
	ofOutput = pattern(`(?i)out|print|log|display|输出|輸出|打印|出力|출력|вывод|salida|saída|sortie|ausgabe`)
	// toolMark is a line for a site generator or a linter.
	toolMark     = pattern(`^\s*(?:[A-Z]+_[A-Z_]+\b|\[(?:!|START|END)|@|(?:TODO|NOTE|FIXME|noqa|eslint|type: ignore|pylint|nolint))`)
	quotedCode   = pattern(`^(?:import |from \w+ import |[\w.]+ = |\w+\.\w+\(.*\)$)`)
	namesAnError = pattern(`^\W*(?:Uncaught )?[\w.]*(?:Error|Exception)\w*\b|^(?:\(error\) )?(?:ERR|WRONGTYPE|NOSCRIPT|BUSYGROUP|NOGROUP|EXECABORT) `)
)

// findClaims reads the comments of a unit.
func (s *Sample) findClaims(u unit) {
	for place := u.from; place <= u.to; place++ {
		if !s.line(place).hasComment() {
			continue
		}
		claim, last := s.readComment(place, u)
		if len(claim.Stated) > 0 && s.attach(&claim, place, u) {
			s.Claims, place = append(s.Claims, claim), last
		}
	}
}

var bound = pattern(`^\s*(?:[<>]=?|≤|≥|up to|at (?:most|least)|(?:less|more) than|between) ?-?\d`)

// IsBound reports whether a text gives a limit, such as "<= 60", in place of a value.
func IsBound(text string) bool { return bound().MatchString(text) }

// cutMark parts a comment's mark from the rest.
func cutMark(comment string) (rest string, certainty Certainty) {
	if mark := marked().FindString(comment); mark != "" {
		return comment[len(mark):], Marked
	} else if mark := labelled().FindString(comment); mark != "" {
		return comment[len(mark):], Labelled
	}
	if IsBound(comment) {
		return strings.TrimLeft(comment, " \t"), Bare
	}
	return strings.TrimLeft(comment[len(verb().FindString(comment)):], " \t"), Bare
}

// readComment takes the comment at a place for a result, with the lines that go on with it.
func (s *Sample) readComment(first int, u unit) (c Claim, last int) {
	l := s.line(first)
	text, certainty := cutMark(l.comment())
	c = Claim{Line: l.Number, Certainty: certainty, Under: !l.hasCode(), AnyOrder: strings.Contains(l.comment(), "nordered output")}
	c.OfOutput = ofOutput().MatchString(l.comment()[:len(l.comment())-len(text)])
	if certainty == Bare && (toolMark().MatchString(l.comment()) || strings.TrimSpace(text) == "" && !l.inBlockComment) {
		return c, first
	}
	c.place = place{first: first, column: l.commentEnd - len(text)}
	announced := strings.TrimSpace(text) == ""
	if !announced {
		c.Stated, c.Sure = []string{strings.TrimRight(text, " \t")}, 1
		c.place.lines = []span{{first, c.place.column}}
	}
	for last = first; last < u.to && len(c.Stated) < longestResult; last++ {
		next := s.line(last + 1)
		if next.hasCode() || !next.hasComment() || next.inBlockComment != l.inBlockComment || toolMark().MatchString(next.comment()) {
			break
		}
		own, ownCertainty := cutMark(next.comment())
		if l.inBlockComment && len(c.Stated) == 0 && certainty == Bare && ownCertainty != Bare { // the mark is on a line of its own
			certainty, c.Certainty, c.OfOutput = ownCertainty, ownCertainty, ofOutput().MatchString(strings.TrimSuffix(next.comment(), own))
		} else if ownCertainty == Bare || ownCertainty != certainty && announced {
			if own = strings.TrimPrefix(next.comment(), " "); l.inBlockComment {
				own = strings.TrimPrefix(strings.TrimLeft(own, " "), "* ")
			}
		} else if ownCertainty != certainty {
			break
		}
		sofar := strings.Join(c.Stated, "\n")
		isOpen := printed.IsOpen(sofar) && (!strings.HasSuffix(sofar, "...") || !IsProse(own)) || strings.HasSuffix(sofar, ",") && certainty != Bare
		if strings.TrimSpace(own) == "" && !isOpen && !l.inBlockComment {
			break
		} else if strings.TrimSpace(own) == "" {
			continue
		}
		c.Stated, c.place.lines = append(c.Stated, strings.TrimRight(own, " \t")), append(c.place.lines, span{last + 1, next.commentEnd - len(own)})
		word, _, _ := strings.Cut(strings.TrimSpace(own), " ")
		isOutput := (announced || certainty == Bare && c.Under) && (!IsProse(own) || s.Quotes(1, u.to, word)) && !strings.HasPrefix(word, "(")
		if ownCertainty == certainty && certainty != Bare || isOpen || l.inBlockComment || len(c.Stated) == 1 || isOutput && c.Sure == len(c.Stated)-1 {
			c.Sure = len(c.Stated)
		}
	}
	if len(c.Stated) > 0 && (c.Under && quotedCode().MatchString(c.Stated[0]) && !s.Quotes(1, u.to, c.Stated[0][:3]) || strings.Trim(c.Stated[0], ".… ") == "" && len(c.Stated) == 1) {
		c.Stated = nil
	}
	c.Raises = len(c.Stated) > 0 && namesAnError().MatchString(strings.TrimSpace(c.Stated[0]))
	return c, last
}

// longestResult bounds the lines of a result in comments.
const longestResult = 1000

// attach finds the code that a comment is about. It is false for what can only be a remark.
func (s *Sample) attach(c *Claim, place int, u unit) bool {
	at := place
	if below := s.announced(c, place, u); below != 0 {
		at, c.Under = below, false
	} else if c.Under {
		at = s.codeAbove(place, 1)
		// A bare comment belongs to the code above only if nothing parts them.
		if c.Certainty == Bare && (at != place-1 || at < u.from) {
			return false
		}
	}
	if at == 0 {
		c.Title = strings.TrimSpace(s.line(place).Text)
		return c.Certainty == Marked
	}
	if at < u.from {
		u = s.unitOf(at)
	}
	c.From, c.To = s.start(at, u.from), s.end(at, u)
	opensBlock := strings.HasSuffix(s.line(c.To).code, ":") || strings.HasSuffix(s.line(c.To).code, "{")
	if (opensBlock || c.To != at) && c.Certainty != Marked && (c.Certainty == Bare || opensBlock || c.Under || c.From != at) {
		return false // it speaks of a block, or of an argument
	}
	if c.Under {
		c.From = s.widen(c.From, s.line(place).indent(), u.from)
	}
	if inside := s.line(place).inside; s.Language == Go && c.Under && c.Certainty == Labelled && inside.char == '{' && exampleFunc().MatchString(s.line(inside.place).code) &&
		strings.Contains(strings.ToLower(s.line(place).comment()), "output:") {
		c.From, c.Whole, c.Certainty, c.Sure = inside.place, true, Marked, len(c.Stated)
	}
	code := s.Code(c.From, c.To)
	c.Title = s.titleOf(c.From, c.To)
	c.Prints = printing().MatchString(code) || printsInside().MatchString(code)
	c.Conditional = s.isConditional(c.From, u.from)
	for above := s.enclosing(c.From, u.from); above != 0; above = s.enclosing(above, u.from) {
		c.tried = c.tried || strings.HasPrefix(strings.TrimSpace(s.line(above).code), "try")
	}
	return true
}

// announced is the place of the print statement that a comment stands on top of,
// if it cannot well be about the code above it; or 0.
func (s *Sample) announced(c *Claim, place int, u unit) int {
	if !c.Under || c.Certainty == Bare || s.line(place).inBlockComment {
		return 0
	}
	below := c.place.lines[len(c.place.lines)-1].place + 1
	if below > u.to || !printing().MatchString(s.line(below).code) || s.line(below).hasComment() || s.end(below, u) != below ||
		below < u.to && !s.line(below+1).hasCode() && s.line(below+1).hasComment() {
		return 0
	}
	above := s.codeAbove(place, u.from)
	statesAbove := func(other Claim) bool {
		return other.To == above && (other.Certainty != Bare || printed.FormOf(other.Stated[0]) != printed.Bare)
	}
	if above == 0 || len(s.Claims) > 0 && statesAbove(s.Claims[len(s.Claims)-1]) || above < place-1 && !printsInside().MatchString(s.Code(s.start(above, u.from), above)) {
		return below
	}
	return 0
}

var exampleFunc = pattern(`^func Example\w*\(`)

// TitleAt names the statement at a place, or with 0 the sample.
func (s *Sample) TitleAt(place int) string {
	if place == 0 || !s.line(place).hasCode() {
		return "the " + s.Language + " sample"
	}
	u := s.unitOf(place)
	return s.titleOf(s.start(place, u.from), s.end(place, u))
}

func (s *Sample) titleOf(from, to int) string {
	const longest = 100
	var words []string
	for place := from; place <= to && len(words) < longest; place++ {
		l := s.line(place)
		words = append(words, strings.Fields(l.Text[:len(l.code)])...)
	}
	title := []rune(strings.Join(words, " "))
	if len(title) > longest {
		return string(title[:longest-1]) + "…"
	}
	return string(title)
}

var proseWords = strings.Fields("a an the of is are was were be been has have if to in on for from with and or not no now it its this that " +
	"all each any will should when as by we you your until after before since because only but then here see")

// IsProse reports whether a text reads as a sentence rather than a value.
func IsProse(text string) bool {
	words := strings.Fields(strings.ToLower(text))
	return len(words) > 1 && printed.FormOf(text) == printed.Bare && !strings.ContainsAny(words[0][:1], "[{") && !namesAnError().MatchString(strings.TrimSpace(text)) &&
		slices.ContainsFunc(words, func(word string) bool { return slices.Contains(proseWords, strings.Trim(word, "(),.:")) })
}
