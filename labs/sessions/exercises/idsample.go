package exercises

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// This file measures a sample of ids.

// commonParts returns the runs of characters that stand at the same place in
// every id, counted from its start and from its end.
func commonParts(sample []string) (parts []string) {
	shortest := len(slices.MinFunc(sample, func(a, b string) int { return len(a) - len(b) }))
	for _, fromEnd := range []bool{false, true} {
		window := func(id string) string {
			if fromEnd {
				return id[len(id)-shortest:]
			}
			return id[:shortest]
		}
		common := []byte(window(sample[0]))
		for _, id := range sample {
			for i := range common {
				if window(id)[i] != common[i] {
					common[i] = ' '
				}
			}
		}
		parts = append(parts, strings.Fields(string(common))...)
	}
	return parts
}

func meanLength(sample []string) float64 {
	return float64(len(strings.Join(sample, ""))) / float64(len(sample))
}

// tellsTime reports whether the parts that ids have in common come from the clock: they
// spell the Unix time, or the code reads the clock and does not spell them itself.
func tellsTime(sample []string, code string) bool {
	now, spelt := time.Now(), strings.Join(commonParts(sample), " ")
	for _, clock := range []int64{now.Unix(), now.UnixMilli(), now.UnixMicro(), now.UnixNano()} {
		for _, base := range []int{10, 16, 36} {
			if start := strconv.FormatInt(clock, base)[:4]; strings.Contains(spelt, start) && !strings.Contains(code, start) {
				return true
			}
		}
	}
	words := regexp.MustCompile(`[[:alnum:]]{2,}`).FindAllString(spelt, -1)
	return readsClock(code) && (slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(code, word) }) || hasComputedEnd(sample, code))
}

// hasComputedEnd reports whether all ids start or end with one same letter or
// digit that no string in the code has, such as one that stands for the hour.
func hasComputedEnd(sample []string, code string) bool {
	code = regexp.MustCompile(`(?ms)^import \(.*?^\)|^import [^\n]*`).ReplaceAllString(code, "")
	quoted := strings.Join(regexp.MustCompile("\"[^\"\n]*\"|'[^'\n]*'|`[^`]*`").FindAllString(code, -1), "")
	for _, end := range []*regexp.Regexp{regexp.MustCompile(`^[[:alnum:]]`), regexp.MustCompile(`[[:alnum:]]$`)} {
		char := end.FindString(sample[0])
		if !strings.Contains(quoted, char) && !slices.ContainsFunc(sample, func(id string) bool { return end.FindString(id) != char }) {
			return true
		}
	}
	return false
}

// varyingBits is an upper bound on the entropy of ids like these: the sum of
// that of each position. One that only respells another adds nothing.
func varyingBits(sample []string) (bits float64) {
	counted := map[string]bool{}
	for at := range len(slices.MaxFunc(sample, func(a, b string) int { return len(a) - len(b) })) {
		// Characters are numbered as they first come. An id that has ended has the character 0.
		var numbers [256]byte
		var counts []float64
		column := make([]byte, len(sample))
		for i, id := range sample {
			var char byte
			if at < len(id) {
				char = id[at]
			}
			if numbers[char] == 0 {
				counts = append(counts, 0)
				numbers[char] = byte(len(counts))
			}
			column[i] = numbers[char]
			counts[numbers[char]-1]++
		}
		if !counted[string(column)] {
			counted[string(column)] = true
			bits += entropy(counts, float64(len(sample)))
		}
	}
	return bits
}

// entropy estimates that of a source from how often each symbol came, with the
// Miller-Madow correction for what a sample misses.
func entropy(counts []float64, total float64) (bits float64) {
	for _, count := range counts {
		bits -= count / total * math.Log2(count/total)
	}
	return bits + float64(len(counts)-1)/(2*total*math.Ln2)
}
