package command

import (
	"slices"
	"strings"
	"unicode"
)

// A module is one of those that ship with Redis, or once did.
type module struct {
	// name is what a server lists it as, and provider what a report calls it.
	name, provider string
	// writes and reads have a line for each command: its name, the arguments that
	// every call has, and its options as redis.tsv spells them, dated by the
	// module's version. An argument led by # is a number.
	writes, reads string
}

const (
	seriesOptions = " RETENTION= ENCODING= CHUNK_SIZE= DUPLICATE_POLICY= IGNORE=@1.12 LABELS="
	rangeOptions  = " LATEST FILTER_BY_TS= FILTER_BY_VALUE= COUNT= ALIGN= AGGREGATION= BUCKETTIMESTAMP= EMPTY COUNTNAN@8.6 COUNTALL@8.6"
	labelOptions  = " WITHLABELS SELECTED_LABELS= FILTER= GROUPBY= REDUCE= EXCLUDEEMPTY@8.10"
	queryOptions  = " VERBATIM FILTER= TIMEOUT= SORTBY= LIMIT= PARAMS=@2.4 SCORER= DIALECT=@2.4 WITHCOUNT WITHOUTCOUNT"
	fieldOptions  = " SCHEMA= AS= TEXT TAG NUMERIC GEO GEOSHAPE@2.8 VECTOR=@2.4 SVS-VAMANA@8.2 SORTABLE INDEXEMPTY@2.10 INDEXMISSING@2.10 SKIPINITIALSCAN"
)

var modules = []module{
	{"rejson", "the JSON module", `
		JSON.SET key path value NX XX FPHA=@8.8
		JSON.MSET key path value
		JSON.MERGE key path value
		JSON.DEL key
		JSON.FORGET key
		JSON.CLEAR key
		JSON.TOGGLE key
		JSON.NUMINCRBY key path #value
		JSON.NUMMULTBY key path #value
		JSON.NUMPOWBY key path #value
		JSON.STRAPPEND key value
		JSON.ARRAPPEND key value
		JSON.ARRINSERT key path #position value
		JSON.ARRPOP key
		JSON.ARRTRIM key path #start #stop`, `
		JSON.GET key INDENT= NEWLINE= SPACE=
		JSON.MGET key path
		JSON.ARRINDEX key path value
		JSON.ARRLEN key
		JSON.OBJKEYS key
		JSON.OBJLEN key
		JSON.STRLEN key
		JSON.RESP key
		JSON.TYPE key
		JSON.DEBUG subcommand`,
	},
	{"search", "the Search module", `
		FT.CREATE index schema ON=@2.0 PREFIX=@2.0 FILTER= LANGUAGE= STOPWORDS=` + fieldOptions + `
		FT.ALTER index schema` + fieldOptions + `
		FT.DROPINDEX index DD
		FT.DROP index
		FT.ADD index document
		FT.DEL index document
		FT.ALIASADD alias index
		FT.ALIASUPDATE alias index
		FT.ALIASDEL alias
		FT.SYNUPDATE index group term
		FT.DICTADD dict term
		FT.DICTDEL dict term
		FT.SUGADD key string #score INCR PAYLOAD=
		FT.SUGDEL key string
		FT.CONFIG subcommand`, `
		FT.SEARCH index query NOCONTENT WITHSCORES WITHPAYLOADS WITHSORTKEYS RETURN= INKEYS= INFIELDS= SUMMARIZE HIGHLIGHT SLOP= INORDER LANGUAGE=` + queryOptions + `
		FT.AGGREGATE index query LOAD= GROUPBY= REDUCE= APPLY= AS= WITHCURSOR ADDSCORES@2.10 COLLECT@8.8` + queryOptions + `
		FT.HYBRID index search
		FT.PROFILE index kind LIMITED QUERY= HYBRID@8.4
		FT.CURSOR subcommand index #cursor COUNT=
		FT.EXPLAIN index query DIALECT=
		FT.EXPLAINCLI index query DIALECT=
		FT.SPELLCHECK index query DISTANCE= TERMS= DIALECT=
		FT.INFO index
		FT.TAGVALS index field
		FT.GET index document
		FT.MGET index document
		FT.SYNDUMP index
		FT.ALIASLIST index
		FT.DICTDUMP dict
		FT.SUGGET key prefix FUZZY WITHSCORES WITHPAYLOADS MAX=
		FT.SUGLEN key
		FT._LIST`,
	},
	{"timeseries", "the time series module", `
		TS.CREATE key` + seriesOptions + `
		TS.ALTER key` + seriesOptions + `
		TS.ADD key #timestamp #value ON_DUPLICATE=` + seriesOptions + `
		TS.MADD key #timestamp #value
		TS.INCRBY key #addend TIMESTAMP=` + seriesOptions + `
		TS.DECRBY key #subtrahend TIMESTAMP=` + seriesOptions + `
		TS.DEL key #fromtimestamp #totimestamp
		TS.CREATERULE sourcekey destkey AGGREGATION=
		TS.DELETERULE sourcekey destkey`, `
		TS.GET key LATEST
		TS.INFO key DEBUG
		TS.RANGE key #fromtimestamp #totimestamp` + rangeOptions + `
		TS.REVRANGE key #fromtimestamp #totimestamp` + rangeOptions + `
		TS.NRANGE #numkeys key` + rangeOptions + `
		TS.NREVRANGE #numkeys key` + rangeOptions + `
		TS.READ key #timestamp BLOCK= MAX_COUNT=
		TS.MRANGE #fromtimestamp #totimestamp` + rangeOptions + labelOptions + `
		TS.MREVRANGE #fromtimestamp #totimestamp` + rangeOptions + labelOptions + `
		TS.MGET filter LATEST` + labelOptions + `
		TS.QUERYINDEX filter
		TS.QUERYLABELS what VALUES= FILTER=`,
	},
	{"bf", "the Bloom module", `
		BF.RESERVE key #error_rate #capacity EXPANSION= NONSCALING
		BF.ADD key item
		BF.MADD key item
		BF.INSERT key CAPACITY= ERROR= EXPANSION= NOCREATE NONSCALING ITEMS=
		BF.LOADCHUNK key #iterator data
		CF.RESERVE key #capacity BUCKETSIZE= MAXITERATIONS= EXPANSION=
		CF.ADD key item
		CF.ADDNX key item
		CF.INSERT key CAPACITY= NOCREATE ITEMS=
		CF.INSERTNX key CAPACITY= NOCREATE ITEMS=
		CF.DEL key item
		CF.COMPACT key
		CF.LOADCHUNK key #iterator data
		CMS.INITBYDIM key #width #depth
		CMS.INITBYPROB key #error #probability
		CMS.INCRBY key item #increment
		CMS.MERGE destination #numkeys source WEIGHTS=
		TOPK.RESERVE key #k
		TOPK.ADD key item
		TOPK.INCRBY key item #increment
		TDIGEST.CREATE key COMPRESSION=
		TDIGEST.ADD key #value
		TDIGEST.MERGE destination #numkeys source COMPRESSION= OVERRIDE
		TDIGEST.RESET key`, `
		BF.EXISTS key item
		BF.MEXISTS key item
		BF.CARD key
		BF.INFO key
		BF.DEBUG key
		BF.SCANDUMP key #iterator
		CF.EXISTS key item
		CF.MEXISTS key item
		CF.COUNT key item
		CF.INFO key
		CF.DEBUG key
		CF.SCANDUMP key #iterator
		CMS.QUERY key item
		CMS.INFO key
		TOPK.QUERY key item
		TOPK.COUNT key item
		TOPK.LIST key WITHCOUNT
		TOPK.INFO key
		TDIGEST.MIN key
		TDIGEST.MAX key
		TDIGEST.QUANTILE key #quantile
		TDIGEST.CDF key #value
		TDIGEST.RANK key #value
		TDIGEST.REVRANK key #value
		TDIGEST.BYRANK key #rank
		TDIGEST.BYREVRANK key #rank
		TDIGEST.TRIMMED_MEAN key #low_cut_quantile #high_cut_quantile
		TDIGEST.INFO key`,
	},
	{"graph", "the Graph module", `
		GRAPH.QUERY key
		GRAPH.PROFILE key
		GRAPH.DELETE key
		GRAPH.CONSTRAINT subcommand
		GRAPH.CONFIG subcommand`, `
		GRAPH.RO_QUERY key
		GRAPH.EXPLAIN key
		GRAPH.SLOWLOG key
		GRAPH.LIST`,
	},
}

// keyNames are the arguments that count as keys. An index, an alias and a dictionary
// are none to Redis, but a page creates them or takes them for granted just as it does keys.
var keyNames = []string{"key", "sourcekey", "destkey", "destination", "index", "alias", "dict"}

func addModules(commands map[string]*Command) {
	for _, m := range modules {
		for i, lines := range []string{m.writes, m.reads} {
			for line := range strings.Lines(strings.TrimSpace(lines)) {
				c := parseSyntax(strings.Fields(line))
				c.Module, c.Provider, c.Writes, c.ReadOnly = m.name, m.provider, i == 0, i == 1
				add(commands, c)
			}
		}
	}
	every := func(step, last int) []keySpec { return []keySpec{{index: 1, last: last, step: step}} }
	counted := func(at int) keySpec { return keySpec{index: at, counted: true, step: 1} }
	for name, specs := range map[string][]keySpec{
		"JSON.MSET": every(3, -1), "TS.MADD": every(3, -1), "JSON.MGET": every(1, -2), "JSON.DEBUG": {{index: 2, step: 1}},
		"TS.NRANGE": {counted(1)}, "TS.NREVRANGE": {counted(1)},
		"CMS.MERGE": append(every(1, 0), counted(2)), "TDIGEST.MERGE": append(every(1, 0), counted(2)),
	} {
		commands[name].keySpecs = specs
	}
}

func parseSyntax(words []string) *Command {
	c := &Command{Name: words[0], Arity: -1, keySpecs: []keySpec{}}
	for _, word := range words[1:] {
		if unicode.IsUpper(rune(word[0])) {
			c.addOption(word)
			continue
		}
		name, isNumber := strings.CutPrefix(word, "#")
		if slices.Contains(keyNames, name) {
			c.keySpecs = append(c.keySpecs, keySpec{index: -c.Arity, step: 1})
		}
		kind := "s"
		if isNumber {
			kind = "n"
		}
		c.Arity, c.argumentNames, c.leadingKinds = c.Arity-1, c.argumentNames+" "+name, c.leadingKinds+kind
	}
	return c
}

// ModuleName returns the name under which a server lists the module that an
// author calls name, such as "rejson" for "JSON" or "RedisJSON".
func ModuleName(name string) string {
	name = strings.TrimPrefix(strings.ToLower(name), "redis")
	switch name {
	case "json":
		return "rejson"
	case "bloom":
		return "bf"
	case "earch", "ft":
		return "search"
	case "ts":
		return "timeseries"
	}
	return name
}

// IsKnownModule reports whether name is one of the modules that ship with Redis.
func IsKnownModule(name string) bool {
	name = ModuleName(name)
	return name == "vectorset" || slices.ContainsFunc(modules, func(m module) bool { return m.name == name })
}

// ModuleOfSetting returns a command of the module whose setting a CONFIG command names, or Unknown.
func ModuleOfSetting(c *Command, args []string) *Command {
	if c.Name != "CONFIG SET" && c.Name != "CONFIG GET" {
		return Unknown
	}
	prefix, _, _ := strings.Cut(strings.ToLower(argument(args, 2)), "-")
	return Lookup([]string{map[string]string{"ts": "TS.ADD", "search": "FT.SEARCH", "bf": "BF.ADD", "cf": "CF.ADD"}[prefix]})
}
