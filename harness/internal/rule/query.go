package rule

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/harness/internal/command"
)

// query is the arguments of an FT.SEARCH or an FT.AGGREGATE.
type query []string

// firstOption follows the command's name, the index and the query string.
const firstOption = 3

// queryOf returns the query that a command runs, or nil.
func queryOf(c *command.Command, args []string) query {
	if len(args) < firstOption {
		return nil
	}
	if c.Name == "FT.SEARCH" || c.Name == "FT.AGGREGATE" {
		return slices.Concat([]string{c.Name}, args[1:])
	}
	at := command.IndexOf(args, firstOption, "QUERY")
	if c.Name != "FT.PROFILE" || at < 0 || at+1 == len(args) || strings.EqualFold(args[2], "HYBRID") {
		return nil
	}
	return slices.Concat([]string{"FT." + strings.ToUpper(args[2]), args[1]}, args[at+1:])
}

func (q query) aggregates() bool { return q[0] == "FT.AGGREGATE" }

// clause is a keyword of a query, at its index, with the words that are counted after it.
type clause struct {
	keyword string
	at      int
	words   []string
}

// clauses walks the options, so that no field or parameter is taken for a keyword.
func (q query) clauses() (all []clause) {
	for at := firstOption; at < len(q); at++ {
		next := clause{keyword: strings.ToUpper(q[at]), at: at}
		switch next.keyword {
		case "REDUCE":
			at++
			fallthrough
		case "LOAD", "GROUPBY", "SORTBY", "PARAMS", "RETURN", "INKEYS", "INFIELDS", "FIELDS":
			if at++; at < len(q) && isCount(q[at]) && (next.keyword != "SORTBY" || q.aggregates()) {
				count, _ := strconv.Atoi(q[at])
				next.words = q[at+1 : at+1+min(count, len(q)-at-1)]
				at += len(next.words)
			}
		case "AS", "APPLY", "FILTER":
			next.words = q[at+1 : min(at+2, len(q))]
			at++
		}
		all = append(all, next)
	}
	return all
}

func (q query) has(keyword string) bool {
	return slices.ContainsFunc(q.clauses(), func(c clause) bool { return c.keyword == keyword })
}

// The parts of a query for vectors: how many neighbours it takes, and what it calls their distance.
var (
	neighbours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(\[\s*KNN\s+)\S+`) })
	distance   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\[\s*KNN\s[^\]]*\sAS\s+([^\s\]]+)|\$YIELD_DISTANCE_AS\s*:\s*([^\s;}]+)|\[\s*KNN\s+\S+\s+@(\S+)`)
	})
)

// measured returns the fields in which a query gives the distances between vectors.
func (q query) measured() (names []string) {
	for _, match := range distance().FindAllStringSubmatch(q[2], -1) {
		names = append(names, cmp.Or(match[1], match[2], "__"+match[3]+"_score"))
	}
	return names
}

// distances is measured, with the fields that an aggregation works out from those.
func (q query) distances() []string {
	names, from := q.measured(), []string(nil)
	for _, c := range q.clauses() {
		if c.keyword == "AS" && slices.ContainsFunc(names, func(name string) bool { return strings.Contains(strings.Join(from, " "), "@"+name) }) {
			names = append(names, c.words...)
		}
		from = c.words
	}
	return names
}

// sortsByDistance reports whether the nearest neighbours come first, with nothing done to them but that.
func (q query) sortsByDistance() bool {
	at := slices.IndexFunc(q.clauses(), func(c clause) bool { return c.keyword == "SORTBY" })
	if at < 0 || q.has("GROUPBY") || q.aggregates() && q.has("FILTER") {
		return false
	}
	order := q[q.clauses()[at].at+1:]
	if q.aggregates() {
		order = q.clauses()[at].words
	}
	return len(order) > 0 && slices.Contains(q.measured(), strings.TrimPrefix(order[0], "@")) && (len(order) == 1 || !strings.EqualFold(order[1], "DESC"))
}

// followsIndexOrder reports whether a reply may turn, in a way that no ranking shows,
// on the order in which the documents were indexed.
func (q query) followsIndexOrder() bool {
	cut := false
	for _, c := range q.clauses() {
		if cut = cut || c.keyword == "LIMIT" || c.keyword == "MAX"; cut && (c.keyword == "GROUPBY" || c.keyword == "FILTER") && q.aggregates() {
			return true
		}
	}
	return neighbours().MatchString(q[2]) && !q.sortsByDistance() ||
		slices.ContainsFunc(q.reducers(), func(r reducer) bool { return r.function == "FIRST_VALUE" && !r.picks })
}

// usesSample reports whether a later stage of an aggregation reads what RANDOM_SAMPLE has picked.
func (q query) usesSample() bool {
	return slices.ContainsFunc(q.reducers(), func(r reducer) bool { return r.function == "RANDOM_SAMPLE" && !r.picks })
}

// unfiltered returns an aggregation whole, and with filters that pass every row.
func (q query) unfiltered() []string {
	open := slices.Clone(q)
	for _, c := range q.clauses() {
		if c.keyword == "FILTER" && len(c.words) == 1 {
			open[c.at+1] = "1"
		}
	}
	return open.whole()
}

// filter matches a clause on a tag, a number or a place.
var filter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@[^\s:]+:\s*(?:\{(?:[^}\\]|\\.)*\}|\[[^\]]*\])`) })

// onlyFilters reports whether a search looks for no word, and says nothing of scores. Its
// order is then an accident of the version, which may or may not weigh a document's length.
func (q query) onlyFilters() bool {
	return strings.Trim(filter().ReplaceAllString(q[2], ""), " ()|-*") == "" && !q.has("WITHSCORES") && !q.has("SCORER")
}

// ranks returns the search for each document's score and sort key.
func (q query) ranks() []string {
	args := append(q.whole(), "NOCONTENT", "WITHSCORES", "WITHSORTKEYS")
	if q.onlyFilters() {
		return append(args, "SCORER", "DOCSCORE")
	}
	return args
}

// sortedBy returns the fields that order an aggregation's rows.
func (q query) sortedBy() (fields []string) {
	for _, c := range q.clauses() {
		switch c.keyword {
		case "GROUPBY":
			fields = nil
		case "SORTBY":
			for _, word := range c.words {
				fields = append(fields, strings.TrimPrefix(word, "@"))
			}
		}
	}
	return fields
}

// reducer is one REDUCE of an aggregation.
type reducer struct {
	clause
	function, name string
	named          bool
	// picks is true if it takes any one value of its group, or any few.
	picks bool
}

func (q query) reducers() (all []reducer) {
	clauses, sorted := q.clauses(), false
	for i, c := range clauses {
		if sorted = sorted || c.keyword == "SORTBY"; c.keyword != "REDUCE" || len(c.words) == 0 {
			continue
		}
		r := reducer{clause: c, function: strings.ToUpper(q[c.at+1])}
		if r.named = i+1 < len(clauses) && clauses[i+1].keyword == "AS" && len(clauses[i+1].words) == 1; r.named {
			r.name = clauses[i+1].words[0]
		} else {
			r.name = strings.ToLower("__generated_alias" + r.function + strings.ReplaceAll(strings.Join(c.words, ","), "@", ""))
		}
		used := slices.ContainsFunc(q[c.at+len(c.words)+3:], func(arg string) bool { return strings.Contains(arg, "@"+r.name) })
		r.picks = !used && (r.function == "RANDOM_SAMPLE" && len(c.words) == 2 || r.function == "FIRST_VALUE" && len(c.words) == 1 && !sorted)
		all = append(all, r)
	}
	return all
}

const (
	// mostRows is how far down a ranking is fetched.
	mostRows = 10000
	// largestSample is the module's limit. Such a sample has every value of a page's group, repeats included.
	largestSample = "1000"
)

// whole returns the query for every row, in one reply, and with all that a reducer could pick.
func (q query) whole() []string {
	instead := map[int][]string{} // by the index of each word that changes
	drop := func(from, count int) {
		for i := range count {
			instead[from+i] = nil
		}
	}
	for _, c := range q.clauses() {
		switch c.keyword {
		case "WITHCURSOR":
			drop(c.at, 1)
		case "COUNT", "MAXIDLE":
			drop(c.at, 2)
		}
	}
	for _, r := range q.reducers() {
		if r.picks {
			drop(r.at+1, 2+len(r.words))
			if instead[r.at+1] = []string{"RANDOM_SAMPLE", "2", r.words[0], largestSample}; !r.named {
				instead[r.at+1] = append(instead[r.at+1], "AS", r.name)
			}
		}
	}
	if q.sortsByDistance() { // the last neighbour may tie with one that was left out
		instead[2] = []string{neighbours().ReplaceAllString(q[2], "${1}"+strconv.Itoa(mostRows))}
	}
	var args []string
	for i, word := range q {
		words, changes := instead[i]
		if !changes {
			words = []string{word}
		}
		args = append(args, words...)
	}
	return append(args, "LIMIT", "0", strconv.Itoa(mostRows)) // the last LIMIT counts
}
