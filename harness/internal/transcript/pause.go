package transcript

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// someTime is the pause allowed where a page says that time passes, but not how much.
const someTime = 365 * 24 * time.Hour

// pause is what some words say of time. A stated pause has happened; a hinted one may have.
type pause struct{ stated, hinted time.Duration }

func (p pause) any() bool              { return p.longest() > 0 }
func (p pause) longest() time.Duration { return max(p.stated, p.hinted) }

const (
	hedge  = `(?:(?:for|about|around|approximately|another|at least|over|more than|just over|roughly|the|those|these|~|大约|大概|约|约莫|약) ?)*`
	amount = hedge + `(` + amountPattern + `)`
	waits  = `(?:\b(?:wait(?:s|ing|ed)?|sleep(?:ing)?|pause)|等待|等上|等了|等|休眠|รอ)`
	// while is a length of time that is not told, and few one whose unit is.
	while = `(?:a (?:little |short |long )?while|some ?time|a long time|long enough)`
	few   = `(?:(?:a few|a couple(?: of)?|several|some|few) (?:more )?(seconds|secs|minutes|hours|days|moments)|a (moment|bit|little))`
	// lapsed is a lifetime having run out, and lapses its running out.
	lapsed = `(?:expired|elapsed|lapsed|timed out|run out|ran out)`
	lapses = `(?:expir\w+|elapses?|lapses?|times? out|timeout|runs? out|` + lapsed + `|(?:time|ttl) (?:is up|passes|has passed|reaches))`
)

type pausePatterns struct {
	// Each of these says that time passes. All but vague capture how much.
	stated, told, few, vague *regexp.Regexp
	// general says what happens when time passes, which is a hint only in the
	// sentence that leads to a block. lifetime is such talk with an amount.
	general, lifetime *regexp.Regexp
	// denied says that no time need pass, or that none has.
	denied, sentenceEnd *regexp.Regexp
	// maxim tells what happens to any key, atOnce that the reader does not wait,
	// and nextStep what the reader does after a pause.
	maxim, atOnce, nextStep *regexp.Regexp
}

var patterns = sync.OnceValue(func() pausePatterns {
	anyOf := func(forms ...string) *regexp.Regexp { return regexp.MustCompile(strings.Join(forms, "|")) }
	const later = ` ?(?:later|(?:have |has )?(?:pass(?:ed|es)?|elapsed?|go(?:ne|es)? by)\b|(?:之后|以后|过后|后|後|후|뒤)(?:$|[,，、 再查执获에にも])|経過|ต่อมา|ผ่านไป|待|대기)`
	return pausePatterns{
		stated: anyOf(
			`^(?:(?:now|then|we|and|let's|please),? |然后|再)*`+waits+` ?`+amount,
			`^(?:after(?: waiting)?|过了?|经过|ผ่านไป|หลังจาก) ?`+amount+`(?:之后|以后|后)?\s*(?:$|[,:，：]|(?:have |has )?(?:passed|elapsed))`,
			`^`+amount+later),
		told: anyOf(waits+` ?`+amount, amount+later, `(?:^(?:(?:now|then|and|so|but|finally|ok),? )?|\b(?:again|check|try|retry|run|read|query|get)\b[^,]*)after `+amount, `(?:过了?|经过|ผ่านไป|หลังจาก) ?`+amount),
		few:  anyOf(`(?:`+waits+`(?: for)?|\bafter) `+few, few+` later`, `\b(seconds|moments|minutes|hours|days) later`, `几(秒|分钟)`, `(?:等|过了?)待?一(会|下)`, `(잠시) ?(?:후|뒤)`),
		vague: anyOf(
			`^(?:(?:much|and|then) )?later$`, `^(?:now |then )?wait(?:ing)?(?: here| again)?$`, `^(?:等待|รอ)$`, `^later,.*(?:`+lapsed+`|gone)`,
			`(?:`+waits+`(?: for)?|\bafter) `+while, while+` (?:later|passes|has passed)`, `\btime (?:passes|has passed|goes by)`,
			waits+` (?:for|until|till)\b.{0,40}\b`+lapses, `\b(?:once|after|now that)\b.{0,40}\b`+lapses, `\b(?:has|have|had|is|now|already|key) (?:now |already |just )?`+lapsed, `^`+lapsed,
			`(?:等|过了?)(?:待)?一(?:段时间|阵)|稍等|稍后再|一段时间(?:之|以)?后|(?:过期|超时|到期|失效)(?:之|以)?后|已经?(?:过期|失效|超时)|等.{0,12}过期|过期了`,
			`しばらく|時間が経|期限切れ(?:後|にな)|만료(?:된 ?(?:후|뒤)| 후|되었|됨)|시간이 지[나난]|รอสัก|ผ่านไป|หมดอายุแล้ว|รอ(?:จน|ให้).*หมดอายุ`),
		general:     anyOf(`\bwhen\b.{0,40}\b`+lapses, `过期时|(?:超时|过期|到期)(?:自动|释放)|만료되면`),
		lifetime:    anyOf(`\bafter `+amount, amount+`(?:之后|以后|后|後|후)`),
		denied:      anyOf(`\b(?:no need|will|would|can|not|never|without|instead of|rather than|unless|before|if (?:the|a|it|its) )|n't\b`, `不用|不必|无需|不需要|没有|还没|尚未|未过期|之前|如果|ไม่ต้อง|ยังไม่`),
		maxim:       anyOf(`^(?:when(?:ever)?|once|after) (?:an?|any|each|keys)\b (?:\w+ )?(?:keys?|ttl|timeout|has|have|expir)`, `^[^等再查]*(?:过期|超时|到期|失效)(?:之|以)?后[^再查]*[会将][^再查]*$`),
		atOnce:      anyOf(`\b(?:immediately|right away|at once|straight away)\b`, `立即|立刻|马上`),
		nextStep:    anyOf(`^[,，、 ]*(?:$|(?:and |then )+(?:check|run|try|read|get|look|query)|(?:check|run|try|read|look)\b|(?:然后)?[再查])`),
		sentenceEnd: regexp.MustCompile(`[.!?;](?:\s+|$)|[。！？；]`),
	}
})

// pauseIn reads a remark for passing time.
func pauseIn(remark string) pause {
	remark = plainWords(remark)
	if !mayMentionTime(remark) {
		return pause{}
	}
	if found := patterns().stated.FindStringSubmatch(remark); found != nil {
		return pause{stated: lengthOf(captured(found))}
	}
	return pause{hinted: hintIn(remark)}
}

// TimeToldIn is the most time that some lines of prose, or a comment, say has passed.
func TimeToldIn(lines ...string) time.Duration {
	return max(pauseIn(strings.Join(lines, " ")).stated, pauseInProse(lines).longest())
}

// shortLife is the pause that a maxim on expiry allows: enough for a key that was set to show it.
const shortLife = time.Minute

// pauseInProse reads the sentences above a block. Only the last can state a pause.
func pauseInProse(lines []string) (found pause) {
	for i, line := range lines {
		if lines[i] = strings.ToLower(line); strings.TrimSpace(line) == "" {
			lines[i] = "."
		}
	}
	text := strings.Join(lines, " ")
	if !mayMentionTime(text) {
		return pause{}
	}
	p := patterns()
	sentences := slices.DeleteFunc(p.sentenceEnd.Split(text, -1), func(s string) bool { return plainWords(s) == "" })
	for i, sentence := range sentences {
		isLast := i == len(sentences)-1
		leadsIn := isLast && strings.ContainsAny(sentence, ":：") && !p.atOnce.MatchString(sentence)
		sentence = plainWords(sentence)
		hinted := hintIn(sentence)
		if stated := p.stated.FindStringSubmatch(sentence); isLast && stated != nil && p.nextStep.MatchString(sentence[len(stated[0]):]) {
			found.stated = lengthOf(captured(stated))
		} else if lifetime := p.lifetime.FindStringSubmatch(sentence); leadsIn && lifetime != nil {
			hinted = max(hinted, lengthOf(captured(lifetime)))
		} else if leadsIn && p.general.MatchString(sentence) {
			hinted = someTime
		} else if !leadsIn && p.maxim.MatchString(sentence) {
			hinted = min(hinted, shortLife)
		}
		if found.stated == 0 {
			found.hinted = max(found.hinted, hinted)
		}
	}
	return found
}

// hintIn returns how much time a sentence says passes, as against one that
// tells how long a key lasts, or only has a word such as "later" in it.
func hintIn(sentence string) time.Duration {
	for _, pattern := range []*regexp.Regexp{patterns().told, patterns().few, patterns().vague} {
		at := pattern.FindStringIndex(sentence)
		if at == nil {
			continue
		}
		clause := sentence[strings.LastIndexAny(sentence[:at[0]], ",，")+1 : at[1]]
		switch length := captured(pattern.FindStringSubmatch(sentence)); {
		case patterns().denied.MatchString(clause):
			return 0
		case pattern == patterns().told:
			return lengthOf(length)
		case pattern == patterns().few:
			return aFew(length)
		}
		return someTime
	}
	return 0
}

// aFew is the most that "a few seconds" or "a moment" can mean.
func aFew(unit string) time.Duration {
	const most = 30
	if slices.Contains([]string{"moment", "moments", "bit", "little", "잠시", "会", "下"}, unit) {
		return 10 * time.Minute
	}
	return most * unitOf(unit)
}

func captured(match []string) string { return strings.Join(match[1:], "") }

func plainWords(text string) string {
	return strings.ToLower(strings.Trim(strings.ReplaceAll(text, "`", ""), "#/*-;=<>()（）[].…。!:： \t"))
}

// mayMentionTime spares most text the patterns.
func mayMentionTime(text string) bool {
	return containsAny(text,
		"wait", "later", "after", "laps", "sleep", "paus", "pass", "expir", "time", " by", " out",
		"等", "后", "後", "过", "過", "待", "几", "休眠", "失效", "超时", "しばらく", "時間", "期限", "후", "뒤", "대기", "만료", "시간", "รอ", "ผ่าน", "หลัง", "ต่อมา", "หมดอายุ")
}
