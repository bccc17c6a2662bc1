package transcript

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The parts of a length of time, as people write it.
const (
	tensPattern   = `twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety`
	onesPattern   = `one|two|three|four|five|six|seven|eight|nine`
	numberPattern = `\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?|[一二两三四五六七八九十百半]+|` +
		`\b(?:half an?|(?:` + tensPattern + `)(?:[ -](?:` + onesPattern + `))?|` + onesPattern + `|ten|eleven|twelve|fifteen|an?)\b`
	unitPattern = `(?:ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|days?|weeks?)\b|` +
		`毫秒|秒钟|秒鐘|秒|分钟|分鐘|分|小时|小時|時間|天|초|분|시간|วินาที|นาที|ชั่วโมง`
	partPattern = `(?:` + numberPattern + `)[ -]?(?:more |个|and a half )?(?:` + unitPattern + `)`
	// amountPattern matches "90 seconds", "1 hour and 30 minutes" and "an hour and a half".
	amountPattern = partPattern + `(?:,? ?(?:and )?` + partPattern + `)*(?: and a half)?`
)

var amountPart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(` + numberPattern + `)[ -]?(?:more |个|(and a half) )?(` + unitPattern + `)( and a half)?`)
})

// lengthOf adds up the parts of text that amountPattern matched.
func lengthOf(amount string) time.Duration {
	total := 0.0
	for _, part := range amountPart().FindAllStringSubmatch(amount, -1) {
		n := numberIn(part[1])
		if part[2]+part[4] != "" {
			n += 0.5
		}
		total += n * float64(unitOf(part[3]))
	}
	return time.Duration(min(total, float64(someTime)))
}

var numberWords = map[string]float64{
	"a": 1, "an": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10,
	"eleven": 11, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "seventy": 70,
	"eighty": 80, "ninety": 90, "一": 1, "二": 2, "两": 2, "三": 3, "四": 4, "五": 5, "六": 6, "七": 7, "八": 8, "九": 9,
}

func numberIn(text string) (n float64) {
	if n, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64); err == nil {
		return n
	}
	if strings.HasPrefix(text, "half") || text == "半" {
		return 0.5
	}
	if text[0] <= 'z' {
		for word := range strings.FieldsSeq(strings.ReplaceAll(text, "-", " ")) {
			n += numberWords[word]
		}
		return n
	}
	digit := 0.0
	for _, r := range text {
		switch r {
		case '十':
			n, digit = n+10*max(digit, 1), 0
		case '百':
			n, digit = n+100*max(digit, 1), 0
		default:
			digit = numberWords[string(r)]
		}
	}
	return n + digit
}

func unitOf(unit string) time.Duration {
	const day = 24 * time.Hour
	switch {
	case unit == "ms", unit == "毫秒", strings.HasPrefix(unit, "milli"):
		return time.Millisecond
	case unit[0] == 'm', strings.HasPrefix(unit, "分"), unit == "분", unit == "นาที":
		return time.Minute
	case unit[0] == 'h', strings.HasPrefix(unit, "小"), unit == "時間", unit == "시간", unit == "ชั่วโมง":
		return time.Hour
	case unit[0] == 'd', unit == "天":
		return day
	case unit[0] == 'w':
		return 7 * day
	}
	return time.Second
}
