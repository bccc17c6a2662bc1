package command

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// moduleReplies covers what may vary in the replies of modules.
func moduleReplies() []entry {
	family := func(f Family, scoresWith string) func(*Traits) {
		return func(t *Traits) { t.Family, t.ScoresWith = f, scoresWith }
	}
	// An index's description gains fields with each release, and most of them are sizes and times.
	exact := named{"index_name": nil, "index_options": nil, "num_docs": Tally, "hash_indexing_failures": Tally, "stopwords_list": unordered(nil)}
	exact["attributes"], exact["index_definition"] = Doubles, &Shape{Rule: Excerpt, Item: Doubles}
	suggestions := each(tuple(nil, nil, &Shape{Rule: Ranked, Item: Doubles}))
	return []entry{
		{"JSON.GET,JSON.MGET,JSON.ARRPOP,JSON.NUMINCRBY,JSON.NUMMULTBY,JSON.NUMPOWBY", shape(Documents)},
		{"JSON.DEBUG", shapeIf("MEMORY", memory, nil)},
		{"JSON.RESP,TS.GET,TS.RANGE,TS.REVRANGE,TS.NRANGE,TS.NREVRANGE,TS.READ,FT.SUGGET," +
			"TDIGEST.MIN,TDIGEST.MAX,TDIGEST.QUANTILE,TDIGEST.CDF,TDIGEST.BYRANK,TDIGEST.BYREVRANK,TDIGEST.TRIMMED_MEAN", shape(Doubles)},
		{"TS.MGET,TS.MRANGE,TS.MREVRANGE", shape(unordered(Doubles))},
		{"TS.QUERYINDEX,TS.QUERYLABELS,FT._LIST,FT.ALIASLIST,FT.TAGVALS,FT.DICTDUMP,FT.CONFIG", shape(unordered(nil))},
		{"FT.SYNDUMP", shape(pairs(unordered(nil), nil))},
		{"FT.SPELLCHECK", shape(suggestions)},
		{"FT.HYBRID", shape(pairs(nil, named{"execution_time": Statistics, "results": each(pairs(Distances, nil))}))},

		{"FT.INFO", shape(&Shape{Rule: Excerpt, Item: Statistics, Named: exact})},
		{"TS.INFO,CF.INFO,TDIGEST.INFO,TOPK.INFO", shape(sized)},
		{"BF.INFO", shapeBy(func(args []string) *Shape {
			if len(args) == 2 {
				return sized
			}
			return shapeUnless(!strings.EqualFold(argument(args, 2), "SIZE"), memory)
		})},
		{"FT.INFO,FT.HYBRID,TS.INFO,BF.INFO,CF.INFO,TDIGEST.INFO,TOPK.INFO", family(Descriptions, "")},

		{"FT.SEARCH,FT.AGGREGATE,FT.PROFILE,FT.CURSOR", family(Searches, "")},
		{"FT.SUGGET", family(Rankings, "WITHSCORES")},
		{"TS.ADD,TS.MADD,TS.INCRBY,TS.DECRBY", family(Samples, "")},
		{"TOPK.ADD,TOPK.INCRBY,TOPK.QUERY,TOPK.COUNT", family(HeavyHitters, "")},
		{"TOPK.LIST", family(HeavyHitters, "WITHCOUNT")},
		{"TS.READ", func(t *Traits) { t.Timeout = millisAfter("BLOCK") }},
	}
}

var memory = &Shape{Rule: Size}

// sized is a description of a key in which only the memory that it takes may differ.
var sized = pairs(Doubles, named{"memoryUsage": positive, "Size": positive, "Memory usage": positive})

// moduleEffects covers what the commands of modules create and need.
func moduleEffects() []entry {
	creates := func(keys func(args []string) []string) func(*Traits) { return func(t *Traits) { t.creates = keys } }
	later := func(syntax func([]string) (string, string)) func(*Traits) {
		return func(t *Traits) { t.laterSyntax = syntax }
	}
	return []entry{
		{"JSON.DEL,JSON.FORGET,JSON.CLEAR,JSON.TOGGLE,JSON.NUMINCRBY,JSON.NUMMULTBY,JSON.NUMPOWBY,JSON.STRAPPEND," +
			"JSON.ARRAPPEND,JSON.ARRINSERT,JSON.ARRPOP,JSON.ARRTRIM,TS.ALTER,TS.MADD,TS.DEL,TS.CREATERULE,TS.DELETERULE," +
			"FT.ALTER,FT.DROP,FT.DROPINDEX,FT.ADD,FT.DEL,FT.ALIASDEL,FT.SYNUPDATE,FT.DICTDEL,FT.SUGDEL," +
			"CF.DEL,CF.COMPACT,CMS.INCRBY,CMS.MERGE,TOPK.ADD,TOPK.INCRBY,TDIGEST.ADD,TDIGEST.RESET", func(t *Traits) { t.NeedsKey = true }},
		{"JSON.SET,JSON.MERGE,JSON.MSET", creates(setsRoots)},
		{"FT.CREATE,FT.ALIASADD,FT.ALIASUPDATE,TDIGEST.MERGE", creates(func(args []string) []string { return args[1:2] })},
		{"BF.INSERT,CF.INSERT,CF.INSERTNX", creates(func(args []string) []string {
			if IndexOf(args, 2, "NOCREATE") > 0 {
				return nil
			}
			return args[1:2]
		})},
		{"FT.CREATE,FT.DROP,FT.DROPINDEX", func(t *Traits) { t.effects = onKeys(Replace) }},
		{"JSON.DEL,JSON.FORGET", func(t *Traits) { t.effects = deletesRoot }},

		{"FT.CREATE,FT.ALTER,FT.SYNUPDATE", func(t *Traits) { t.StartsIndexing = true }},
		{"FT.SEARCH,FT.AGGREGATE,FT.HYBRID,FT.PROFILE,FT.CURSOR,FT.INFO,FT.TAGVALS,FT.SPELLCHECK", func(t *Traits) { t.ReadsIndex = true }},

		{"FT.SEARCH,FT.AGGREGATE,FT.INFO,FT.TAGVALS,FT.SPELLCHECK", later(func([]string) (string, string) { return "an index that follows its keys", "2.0" })},
		{"JSON.GET,JSON.MGET,JSON.SET,JSON.DEL,JSON.FORGET,JSON.CLEAR,JSON.TYPE,JSON.NUMINCRBY,JSON.ARRAPPEND,JSON.ARRLEN,JSON.STRLEN", later(extendedPath)},
		{"TS.RANGE,TS.REVRANGE,TS.MRANGE,TS.MREVRANGE", later(func(args []string) (string, string) {
			if strings.Contains(argument(args, IndexOf(args, 3, "AGGREGATION")+1), ",") {
				return "more than one aggregator", "8.8"
			}
			return "", ""
		})},
	}
}

// IsRoot reports whether a JSON path is that of the whole document.
func IsRoot(path string) bool { return path == "$" || path == "." }

func setsRoots(args []string) (keys []string) {
	for i := 1; i+2 < len(args) && IndexOf(args[:min(len(args), 5)], 4, "XX") < 0; i += 3 {
		if IsRoot(args[i+1]) {
			keys = append(keys, args[i])
		}
	}
	return keys
}

func deletesRoot(_ *Command, effects []Effect, args []string, _ *reply.Value) []Effect {
	if len(args) > 2 && !IsRoot(args[2]) {
		return effects
	}
	return append(effects, Effect{Op: Replace, Key: args[1]})
}

// The parts of a JSONPath that came with 8.10: functions, arithmetic, negation, "~",
// operators that are words, and comparison with an array or an object.
var (
	pathString = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`) })
	laterPath  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\w\(|[\w)\]@] [-+*/%] |![@($]|[^=]~|[=!]= *[\[{]| (?:n?in|(?:subset|any|none|size)of|size|empty) `)
	})
)

func extendedPath(args []string) (what, since string) {
	if slices.ContainsFunc(args[2:], func(arg string) bool {
		return strings.HasPrefix(strings.TrimLeft(arg, "(-"), "$") && laterPath().MatchString(pathString().ReplaceAllString(arg, `""`))
	}) {
		return "this JSONPath", "8.10"
	}
	return "", ""
}

// NewestSyntax names what in args came last to the command's module, and with which version.
func (c *Command) NewestSyntax(args []string) (what, since string) {
	if c.laterSyntax != nil && c.Accepts(len(args)) {
		what, since = c.laterSyntax(args)
	}
	if keyword, added := c.NewestOption(args); Older(since, added) {
		return c.Name + " with " + keyword, added
	}
	return what, since
}

// ClockedSamples returns args with a "*" for each timestamp that is left to the
// server's clock, and where those are.
func (c *Command) ClockedSamples(args []string) (spelt []string, stars []int) {
	if c.Family != Samples || !c.Accepts(len(args)) {
		return args, nil
	}
	places := []int{2}
	switch c.Name {
	case "TS.MADD":
		for at := 5; at+1 < len(args); at += 3 {
			places = append(places, at)
		}
	case "TS.INCRBY", "TS.DECRBY":
		at, labels := IndexOf(args, 3, "TIMESTAMP"), IndexOf(args, 3, "LABELS")
		if at < 0 || labels > 0 && labels < at {
			args, at = slices.Concat(args[:3], []string{"TIMESTAMP", "*"}, args[3:]), 3
		}
		places[0] = at + 1
	}
	return args, slices.DeleteFunc(places, func(at int) bool { return argument(args, at) != "*" })
}
