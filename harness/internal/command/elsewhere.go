package command

import (
	"slices"
	"strings"
)

// laterRedis is the version whose commands are listed here by hand, because no
// build of it was at hand to generate redis.tsv from.
const laterRedis = "8.10"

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
	return slices.Contains([]string{"rejson", "search", "timeseries", "bf", "graph", "vectorset"}, ModuleName(name))
}

// ModuleOfSetting returns the module whose setting a CONFIG command names, or "".
func ModuleOfSetting(c *Command, args []string) string {
	if c.Name != "CONFIG SET" && c.Name != "CONFIG GET" {
		return ""
	}
	prefix, _, _ := strings.Cut(strings.ToLower(argument(args, 2)), "-")
	member := map[string]string{"ts": "TS.ADD", "search": "FT.SEARCH", "bf": "BF.ADD", "cf": "CF.ADD"}[prefix]
	return Lookup([]string{member}).Provider
}

// addElsewhere adds the commands that a later Redis, a module or another
// server has, so that they are told from typos.
func addElsewhere(commands map[string]*Command) {
	for _, family := range []struct{ since, provider, prefix, writes, reads string }{
		{since: laterRedis, writes: "LMOVEM BLMOVEM HIMPORT BACKUP", reads: "SUNIONCARD SDIFFCARD"},
		{provider: "Valkey", writes: "DELIFEQ COMMANDLOG CLUSTERSCAN"},
		{provider: "Dragonfly", writes: "FIELDEXPIRE SADDEX STICK PREPEND CL.THROTTLE", reads: "FIELDTTL"},
		{provider: "Redis Sentinel", writes: "SENTINEL"},
		{
			provider: "the JSON module", prefix: "JSON.",
			writes: "ARRAPPEND ARRINSERT ARRPOP ARRTRIM CLEAR DEL FORGET MERGE MSET NUMINCRBY NUMMULTBY NUMPOWBY SET STRAPPEND TOGGLE",
			reads:  "ARRINDEX ARRLEN DEBUG GET MGET OBJKEYS OBJLEN RESP STRLEN TYPE",
		},
		{
			provider: "the Search module", prefix: "FT.",
			writes: "ADD ALIASADD ALIASDEL ALIASUPDATE ALTER CONFIG CREATE CURSOR DEL DICTADD DICTDEL DROP DROPINDEX SUGADD SUGDEL SYNUPDATE",
			reads:  "_LIST AGGREGATE ALIASLIST DICTDUMP EXPLAIN EXPLAINCLI GET HYBRID INFO MGET PROFILE SEARCH SPELLCHECK SUGGET SUGLEN SYNDUMP TAGVALS",
		},
		{
			provider: "the time series module", prefix: "TS.",
			writes: "ADD ALTER CREATE CREATERULE DECRBY DEL DELETERULE INCRBY MADD",
			reads:  "GET INFO MGET MRANGE MREVRANGE NRANGE NREVRANGE QUERYINDEX QUERYLABELS RANGE READ REVRANGE",
		},
		{provider: "the Bloom module", prefix: "BF.", writes: "ADD INSERT LOADCHUNK MADD RESERVE", reads: "CARD EXISTS INFO MEXISTS SCANDUMP"},
		{provider: "the Bloom module", prefix: "CF.", writes: "ADD ADDNX COMPACT DEL INSERT INSERTNX LOADCHUNK RESERVE", reads: "COUNT EXISTS INFO MEXISTS SCANDUMP"},
		{provider: "the Bloom module", prefix: "CMS.", writes: "INCRBY INITBYDIM INITBYPROB MERGE", reads: "INFO QUERY"},
		{provider: "the Bloom module", prefix: "TOPK.", writes: "ADD INCRBY RESERVE", reads: "COUNT INFO LIST QUERY"},
		{provider: "the Bloom module", prefix: "TDIGEST.", writes: "ADD CREATE MERGE RESET", reads: "BYRANK BYREVRANK CDF INFO MAX MIN QUANTILE RANK REVRANK TRIMMED_MEAN"},
		{provider: "the Graph module", prefix: "GRAPH.", writes: "CONFIG CONSTRAINT DELETE PROFILE QUERY", reads: "EXPLAIN LIST RO_QUERY SLOWLOG"},
	} {
		for i, names := range []string{family.writes, family.reads} {
			for name := range strings.FieldsSeq(names) {
				add(commands, &Command{Name: family.prefix + name, Arity: -1, Since: family.since, Provider: family.provider, Writes: i == 0, ReadOnly: i == 1})
			}
		}
	}
	for _, name := range []string{"XREAD", "XREADGROUP"} {
		commands[name].addOption("MAXCOUNT=@" + laterRedis)
		commands[name].addOption("MAXSIZE=@" + laterRedis)
	}
	commands["LMOVEM"].Group, commands["LMOVEM"].keySpecs = "list", commands["LMOVE"].keySpecs
	commands["HIMPORT"].Group, commands["HIMPORT"].keySpecs = "hash", []keySpec{{keyword: "SET", step: 1}}
}
