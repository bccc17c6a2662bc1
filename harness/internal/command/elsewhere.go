package command

import (
	"strings"
)

// laterRedis is the version whose commands are listed here by hand, because no
// build of it was at hand to generate redis.tsv from.
const laterRedis = "8.10"

// addElsewhere adds the commands that a later Redis or another server has,
// so that they are told from typos.
func addElsewhere(commands map[string]*Command) {
	for _, family := range []struct{ since, provider, writes, reads string }{
		{since: laterRedis, writes: "LMOVEM BLMOVEM HIMPORT BACKUP", reads: "SUNIONCARD SDIFFCARD"},
		{
			since: "8.12", writes: "ZMOVE BZMOVE ZMOVEMEMBER SADDEX SEXPIRE SPEXPIRE SEXPIREAT SPEXPIREAT SPERSIST BITCONVERT BITROAROP BLESS",
			reads: "STTL SPTTL SEXPIRETIME SPEXPIRETIME BITRANGEINTARRAY",
		},
		{provider: "Valkey", writes: "DELIFEQ COMMANDLOG CLUSTERSCAN"},
		{provider: "Dragonfly", writes: "FIELDEXPIRE STICK PREPEND CL.THROTTLE", reads: "FIELDTTL"},
		{provider: "Redis Sentinel", writes: "SENTINEL"},
	} {
		for i, names := range []string{family.writes, family.reads} {
			for name := range strings.FieldsSeq(names) {
				add(commands, &Command{Name: name, Arity: -1, Since: family.since, Provider: family.provider, Writes: i == 0, ReadOnly: i == 1})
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
