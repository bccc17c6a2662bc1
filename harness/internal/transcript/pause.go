package transcript

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// someTime is the pause allowed where a page says that time passes, but not how much.
const someTime = 365 * 24 * time.Hour

const (
	amountPattern = `(\d+(?:\.\d+)?|\b(?:an?|one|two|three|four|five|six|ten|fifteen|twenty|thirty|sixty|half an?)\b)[ -]?(?:more )?` +
		`((?:ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|days?)\b|毫秒|秒钟|秒|分钟|分|小时|초|분|วินาที|นาที|ชั่วโมง)`
	hedgePattern = `(?:(?:for|about|around|another|at least|over|more than|just over|roughly|~) ?)*`
)

var patterns = sync.OnceValue(func() (p struct{ stated, amount, vague *regexp.Regexp }) {
	// Each form of a statement that time passes, as against one of how long a key lasts.
	p.stated = regexp.MustCompile(strings.Join([]string{
		`^(?:(?:now|then|we|and|let's|please),? )*(?:wait(?:ing|ed)?|sleep|pause|等待|等|รอ) ?` + hedgePattern + amountPattern,
		`^(?:after(?: waiting)?|过了?|ผ่านไป|หลังจาก) ?` + hedgePattern + amountPattern + `(?:之后|以后|后)?\s*(?:$|[,:，：]|(?:have |has )?(?:passed|elapsed))`,
		`^` + hedgePattern + amountPattern + ` ?(?:later|(?:have |has )?pass(?:ed|es)?\b|elapsed?|(?:之后|以后|后|後|후)(?:$|[,，、 再])|ต่อมา|ผ่านไป|待|대기)`,
	}, "|"))
	p.amount = regexp.MustCompile(amountPattern)
	p.vague = regexp.MustCompile(`\b(?:wait|waiting|waited|later|elapsed?|sleep|after (?:` + hedgePattern + `\d|(?:a|an|one|two|three|five|ten|some|a few|several) (?:while|time|second|minute|hour|moment))|` +
		`(?:after|once|when|until)\b[^.]{0,30}\b(?:expir|timeout|times out)|time passes|(?:has|have|is) expired)|等待|等一|之后|秒后|过期后|已过期|一段时间|過ぎ|待|후|รอ|ผ่านไป|หมดอายุแล้ว`)
	return p
})

// pauseIn reads a remark for passing time. A stated pause has happened; a
// hinted one may have.
func pauseIn(remark string) (stated, hinted time.Duration) {
	remark = strings.ToLower(strings.Trim(remark, "#/*-;=<>()（）[].…。! \t"))
	if !mayMentionTime(remark) {
		return 0, 0
	}
	amount := patterns().amount.FindStringSubmatch(remark)
	switch {
	case amount != nil && patterns().stated.MatchString(remark):
		return lengthOf(amount[1], amount[2]), 0
	case !patterns().vague.MatchString(remark):
		return 0, 0
	case amount != nil:
		return 0, lengthOf(amount[1], amount[2])
	}
	return 0, someTime
}

// mayMentionTime spares most text the patterns.
func mayMentionTime(text string) bool {
	for _, stem := range []string{"wait", "later", "after", "elaps", "sleep", "paus", "pass", "expir", "time", "等", "后", "後", "过", "過", "待", "후", "대기", "รอ", "ผ่าน", "หลัง", "ต่อมา", "หมดอายุ"} {
		if strings.Contains(text, stem) {
			return true
		}
	}
	return false
}

func lengthOf(amount, unit string) time.Duration {
	n, err := strconv.ParseFloat(amount, 64)
	if err != nil {
		n = map[string]float64{
			"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "ten": 10, "fifteen": 15,
			"twenty": 20, "thirty": 30, "sixty": 60, "half a": 0.5, "half an": 0.5,
		}[amount]
	}
	scale := time.Second
	switch {
	case unit == "ms", unit == "毫秒", strings.HasPrefix(unit, "milli"):
		scale = time.Millisecond
	case unit[0] == 'm', strings.HasPrefix(unit, "分"), unit == "분", unit == "นาที":
		scale = time.Minute
	case unit[0] == 'h', unit == "小时", unit == "ชั่วโมง":
		scale = time.Hour
	case unit[0] == 'd':
		scale = 24 * time.Hour
	}
	return time.Duration(min(n*float64(scale), float64(someTime)))
}
