package command

import (
	"slices"
	"time"
)

// An entry gives a trait to some commands, whose names are separated by commas.
type entry struct {
	names string
	set   func(*Traits)
}

func traits() []entry {
	return slices.Concat(scopes(), varyingReplies(), families(), deadlines(), sightings(), waits(), moduleReplies(), moduleEffects())
}

// scopes covers every command that is not plainly a read or write of keys. One
// that is left out counts as server-wide.
func scopes() []entry {
	scope := func(s Scope) func(*Traits) { return func(t *Traits) { t.Scope = s } }
	outside := func(why func([]string) string) func(*Traits) { return func(t *Traits) { t.Outside = why } }
	script := func(at int) func(*Traits) {
		return func(t *Traits) {
			t.Script = func(args []string) string { return argument(args, at) }
		}
	}
	return []entry{
		{"DBSIZE,FLUSHALL,FLUSHDB,SWAPDB,ECHO,TIME,MEMORY USAGE", scope(KeysOnly)},
		{"PING,SELECT,HELLO,RESET,QUIT,MULTI,EXEC,DISCARD,WATCH,UNWATCH,WAIT,WAITAOF,READONLY,READWRITE,ASKING,HIMPORT," +
			"SUBSCRIBE,PSUBSCRIBE,SSUBSCRIBE,UNSUBSCRIBE,PUNSUBSCRIBE,SUNSUBSCRIBE,PUBLISH,SPUBLISH," +
			"PUBSUB CHANNELS,PUBSUB NUMPAT,PUBSUB NUMSUB,PUBSUB SHARDCHANNELS,PUBSUB SHARDNUMSUB," +
			"CLIENT ID,CLIENT INFO,CLIENT LIST,CLIENT GETNAME,CLIENT SETNAME,CLIENT SETINFO,CLIENT NO-EVICT,CLIENT NO-TOUCH," +
			"CLIENT TRACKING,CLIENT TRACKINGINFO,CLIENT CACHING,CLIENT GETREDIR,CLIENT REPLY," +
			"COMMAND,COMMAND COUNT,COMMAND DOCS,COMMAND GETKEYS,COMMAND GETKEYSANDFLAGS,COMMAND INFO,COMMAND LIST," +
			"INFO,ROLE,LASTSAVE,LOLWUT,CONFIG GET,MODULE LIST,MEMORY DOCTOR,MEMORY STATS,MEMORY MALLOC-STATS," +
			"ACL CAT,ACL GENPASS,ACL WHOAMI,SLOWLOG GET,SLOWLOG LEN,SCRIPT EXISTS,FUNCTION LIST,FUNCTION STATS,FUNCTION DUMP," +
			"LATENCY DOCTOR,LATENCY GRAPH,LATENCY HISTOGRAM,LATENCY HISTORY,LATENCY LATEST", scope(OwnConnection)},
		{"AUTH,EVAL,EVAL_RO,EVALSHA,EVALSHA_RO,SCRIPT LOAD,FT.CURSOR", scope(LeavesTrace)},
		{"FT.CONFIG,FT.DICTADD,FT.DICTDEL,GRAPH.CONFIG,SENTINEL,COMMANDLOG,BACKUP,PFDEBUG", scope(ServerWide)},

		{"MIGRATE,CLUSTER MEET,FAILOVER", outside(always(reachesHost))},
		{"REPLICAOF,SLAVEOF", outside(replicates)},
		{"MODULE LOAD,MODULE LOADEX,SAVE,BGSAVE,BGREWRITEAOF,BACKUP,CONFIG REWRITE,ACL LOAD,ACL SAVE", outside(always(reachesFiles))},
		{"CONFIG SET", outside(setsPathOrPort)},
		{"SHUTDOWN", outside(always("would stop the server"))},
		{"DEBUG", outside(always("can crash the server or reach the file system"))},
		{"SYNC,PSYNC,REPLCONF,SCRIPT DEBUG", outside(always("leaves the ordinary protocol"))},
		{"CLIENT REPLY", outside(silences)},

		{"EVAL,EVAL_RO", script(1)},
		{"SCRIPT LOAD,FUNCTION LOAD", script(-1)},
		{"EVAL,EVAL_RO,EVALSHA,EVALSHA_RO,FCALL,FCALL_RO", func(t *Traits) { t.RunsScript = true }},
		{"SUBSCRIBE,PSUBSCRIBE,SSUBSCRIBE,MONITOR", func(t *Traits) { t.Listens = true }},
		{"BITFIELD,BITFIELD_RO", func(t *Traits) { t.HashOffsets = true }},
		{"ACL SETUSER,FT.SEARCH,FT.AGGREGATE,FT.HYBRID,FT.PROFILE,FT.EXPLAIN,FT.EXPLAINCLI", func(t *Traits) { t.TakesBrackets = true }},
		{"WAIT,WAITAOF,ROLE", func(t *Traits) { t.Needs = "replicas" }},
		{"INFO,CLIENT LIST,CLIENT INFO,MEMORY DOCTOR,MEMORY MALLOC-STATS,LATENCY DOCTOR,LATENCY GRAPH,LOLWUT,CLUSTER INFO,CLUSTER NODES",
			func(t *Traits) { t.PrintsRaw = true }},
	}
}

func shapeBy(choose func([]string) *Shape) func(*Traits) { return func(t *Traits) { t.shape = choose } }

func shape(s *Shape) func(*Traits) { return shapeBy(func([]string) *Shape { return s }) }

func shapeIf(keyword string, with, without *Shape) func(*Traits) {
	return shapeBy(func(args []string) *Shape {
		if IndexOf(args, 1, keyword) > 0 {
			return with
		}
		return without
	})
}

func varyingReplies() []entry {
	pick := func(p Pick) func(*Traits) { return func(t *Traits) { t.Pick, t.Family = &p, Picks } }
	scan := func(s Scan) func(*Traits) { return func(t *Traits) { t.Scan, t.Family = &s, Scans } }

	set := unordered(nil)
	info := tuple(nil, nil, set, nil, nil, nil, set, set, nil)
	commandInfo := tuple(append(info.Tuple[:9:9], unordered(info))...)
	commandDocs := pairs(pairs(nil, named{"subcommands": pairs(nil, nil)}), nil)
	idling := each(tuple(nil, nil, count)) // entries whose third item is an idle time
	consumer := pairs(nil, named{"seen-time": millis, "active-time": sameKind, "pending": each(tuple(nil, millis))})
	group := pairs(nil, named{"pending": each(tuple(nil, nil, sameKind)), "consumers": each(consumer)})
	loaded := pairs(anything, named{"name": text, "ver": count})
	return []entry{
		{"SMEMBERS,SINTER,SUNION,SDIFF,KEYS,HKEYS,HVALS,PUBSUB CHANNELS,PUBSUB SHARDCHANNELS,COMMAND LIST,ACL CAT", shape(set)},
		{"HGETALL,ARINFO", shape(pairs(nil, nil))},
		{"GEOSEARCH,GEORADIUS,GEORADIUS_RO,GEORADIUSBYMEMBER,GEORADIUSBYMEMBER_RO", shapeBy(unlessSorted)},
		{"COMMAND", shape(unordered(commandInfo))},
		{"COMMAND INFO", shapeBy(func(args []string) *Shape { return orderedIf(len(args) > 2, commandInfo) })},
		{"COMMAND DOCS", shape(commandDocs)},
		{"FUNCTION LIST", shape(unordered(pairs(nil, named{"functions": unordered(nil)})))},
		{"CONFIG GET", shape(pairs(nil, named{
			"dir": Installed, "bind": Installed, "port": Installed, "unixsocket": Installed, "unixsocketperm": Installed, "pidfile": Installed, "logfile": Installed,
			"protected-mode": {Rule: Setting, Ours: "no", Stock: "yes"},
			"maxmemory":      {Rule: Setting, Ours: "1073741824", Stock: "0"},
			"save":           {Rule: Setting, Ours: "", Stock: "3600 1 300 100 60 10000"},
		}))},

		{"SPOP", pick(Pick{Lookup: "SISMEMBER", Peek: "SRANDMEMBER", Remove: "SREM"})},
		{"SRANDMEMBER", pick(Pick{Lookup: "SISMEMBER"})},
		{"HRANDFIELD", pick(Pick{Lookup: "HGET"})},
		{"ZRANDMEMBER", pick(Pick{Lookup: "ZSCORE"})},
		{"VRANDMEMBER", pick(Pick{Lookup: "VEMB"})},
		{"RANDOMKEY", pick(Pick{Lookup: "EXISTS"})},
		{"SCAN", scan(Scan{Cursor: 1, Size: "DBSIZE"})},
		{"SSCAN", scan(Scan{Cursor: 2, Size: "SCARD"})},
		{"HSCAN", scan(Scan{Cursor: 2, Size: "HLEN", Pairs: true})},
		{"ZSCAN", scan(Scan{Cursor: 2, Size: "ZCARD", Pairs: true})},

		{"TIME", shape(tuple(seconds, between(0, 999_999)))},
		{"LASTSAVE", shape(seconds)},
		{"CLIENT ID,CLIENT GETREDIR", shape(&Shape{Rule: ClientID})},
		{"CLIENT TRACKINGINFO", shape(pairs(nil, named{"flags": set, "prefixes": set, "redirect": {Rule: ClientID}}))},
		{"HELLO", shape(pairs(nil, named{"version": {Rule: Version}, "id": {Rule: ClientID}, "modules": sample(loaded)}))},
		{"MODULE LIST", shape(sample(loaded))},
		{"COMMAND COUNT", shape(between(100, 1000))}, // each loaded module adds some
		{"ROLE", shape(tuple(nil, count))},
		{"ACL GENPASS", shape(&Shape{Rule: Hex})},
		{"ACL LOG", shape(each(pairs(nil, named{"age-seconds": sameKind, "client-info": text, "timestamp-created": millis, "timestamp-last-updated": millis})))},
		{"DUMP,FUNCTION DUMP", shape(&Shape{Rule: Payload})},
		{"MEMORY USAGE,OBJECT REFCOUNT", shape(positive)},
		{"OBJECT IDLETIME,SLOWLOG LEN", shape(count)},
		{"OBJECT FREQ", shape(between(0, 255))},
		{"MEMORY STATS", shape(pairs(sameKind, named{"keys.count": nil}))},
		{"FUNCTION STATS", shape(pairs(nil, named{"engines": pairs(nil, nil)}))},
		{"HOTKEYS GET", shape(sameKind)},
		{"SLOWLOG GET", shape(sample(tuple(count, seconds, count, sample(text), text, text, count)))},
		{"LATENCY LATEST", shape(sample(tuple(text, seconds, count, count)))},
		{"LATENCY HISTORY", shape(sample(tuple(seconds, count)))},
		{"LATENCY HISTOGRAM", shape(sample(anything))},
		{"LATENCY DOCTOR,LATENCY GRAPH,MEMORY DOCTOR,MEMORY MALLOC-STATS,LOLWUT", shape(text)},
		{"INFO", shape(lines(InfoText, "role", "redis_mode", "cluster_enabled", "connected_slaves", "maxmemory_policy", "keys", "expires"))},
		{"CLIENT INFO", shape(lines(ClientText, "name", "db", "user", "resp", "sub", "psub", "multi", "cmd"))},
		{"CLIENT LIST", shape(lines(ClientText))},

		{"XPENDING", shapeBy(func(args []string) *Shape { return shapeUnless(len(args) == 3, idling) })},
		{"XREADGROUP", shapeIf("CLAIM", each(&Shape{Tuple: []*Shape{nil, idling}, Item: idling}), nil)},
		{"XINFO CONSUMERS", shape(each(pairs(nil, named{"idle": count, "inactive": count})))},
		{"XINFO STREAM", shapeIf("FULL",
			pairs(nil, named{"radix-tree-keys": count, "radix-tree-nodes": count, "groups": each(group)}),
			pairs(nil, named{"radix-tree-keys": count, "radix-tree-nodes": count}))},
		{"VINFO", shape(pairs(nil, named{"max-level": count, "vset-uid": count, "hnsw-max-node-uid": count}))},
		{"VLINKS", shape(sample(sample(sameKind)))},
	}
}

func families() []entry {
	family := func(f Family) func(*Traits) { return func(t *Traits) { t.Family = f } }
	return []entry{
		{"VSIM", func(t *Traits) { t.Family, t.ScoresWith = Rankings, "WITHSCORES" }},
		{"SORT,SORT_RO", family(Sorts)},
		{"XADD", family(Streams)},
		{"ACL CAT,COMMAND LIST", family(Catalogue)},
		{"CLIENT LIST,CLIENT KILL", family(Clients)},
	}
}

func deadlines() []entry {
	reads := func(l Lifetime) func(*Traits) { return func(t *Traits) { t.Lifetime, t.Family = &l, Lifetimes } }
	does := func(e effector) func(*Traits) { return func(t *Traits) { t.effects = e } }
	fields := func(f func([]string) []string) func(*Traits) { return func(t *Traits) { t.Fields = f } }
	const s, ms = time.Second, time.Millisecond
	return []entry{
		{"TTL", reads(Lifetime{Unit: s})},
		{"HTTL", reads(Lifetime{Unit: s, RoundsUp: true})},
		{"PTTL,HPTTL", reads(Lifetime{Unit: ms})},
		{"EXPIRETIME", reads(Lifetime{Unit: s, Absolute: true})},
		{"HEXPIRETIME", reads(Lifetime{Unit: s, Absolute: true, RoundsUp: true})},
		{"PEXPIRETIME,HPEXPIRETIME", reads(Lifetime{Unit: ms, Absolute: true})},

		{"EXPIRE,HEXPIRE", does(expiresBy("EX"))},
		{"PEXPIRE,HPEXPIRE", does(expiresBy("PX"))},
		{"EXPIRE,HEXPIRE,PEXPIRE,HPEXPIRE", func(t *Traits) { t.takesCondition = true }},
		{"EXPIREAT,HEXPIREAT", does(expiresBy("EXAT"))},
		{"PEXPIREAT,HPEXPIREAT", does(expiresBy("PXAT"))},
		{"SET", does(sets)},
		{"SETEX", does(setsFor("EX"))},
		{"PSETEX", does(setsFor("PX"))},
		{"GETEX,HGETEX,INCREX", does(expiresByOption)},
		{"HSETEX,MSETEX", does(setsByOption)},
		{"RESTORE", does(restores)},
		{"DEL,UNLINK,GETDEL,GETSET,MSET", does(onKeys(Replace))},
		{"SETNX,MSETNX,DELEX", does(replacesUnlessDeclined)},
		{"PERSIST,HPERSIST,HSET,HMSET,HDEL,HGETDEL", does(persists)},
		{"SINTERSTORE,SUNIONSTORE,SDIFFSTORE,ZINTERSTORE,ZUNIONSTORE,ZDIFFSTORE,ZRANGESTORE,GEOSEARCHSTORE", does(storesIn(1))},
		{"BITOP", does(storesIn(2))},
		{"SORT,GEORADIUS,GEORADIUSBYMEMBER", does(storesIn(0, "STORE", "STOREDIST"))},
		{"RENAME,RENAMENX", does(carries(Move))},
		{"COPY", does(carries(Copy))},
		{"MOVE", does(movesToDatabase)},
		{"EVAL,EVALSHA,FCALL", does(onKeys(Blur))},
		{"FLUSHALL", does(flushes(FlushAll))},
		{"FLUSHDB", does(flushes(FlushDB))},
		{"SWAPDB", does(swaps)},

		{"HTTL,HPTTL,HEXPIRETIME,HPEXPIRETIME,HEXPIRE,HPEXPIRE,HEXPIREAT,HPEXPIREAT,HPERSIST,HGETEX,HGETDEL", fields(afterFields(1))},
		{"HSETEX", fields(afterFields(2))},
		{"HGET,HMGET,HEXISTS,HSTRLEN,HDEL", fields(everyNth(1))},
		{"HSET,HMSET", fields(everyNth(2))},
	}
}

// sightings covers what a reply tells of whether its keys exist.
func sightings() []entry {
	ifMissing := func(answer func([]string) string) func(*Traits) { return func(t *Traits) { t.ifMissing = answer } }
	return []entry{
		{"SETNX,MSETNX,INCR", ifMissing(answers("1"))},
		{"DECR", ifMissing(answers("-1"))},
		{"INCRBY", ifMissing(func(args []string) string { return args[2] })},
		{"LPUSH,RPUSH", ifMissing(countsFrom(2))},
		{"SET", ifMissing(setsIfMissing)},
		{"EXPIRE,PEXPIRE", ifMissing(expiresIfMissing)},
		{"PERSIST,DEL,UNLINK,GETDEL,GETEX,GETSET,LPOP,RPOP,LPUSHX,RPUSHX,SPOP,ZPOPMIN,ZPOPMAX,HGETEX,HGETDEL", ifMissing(answers(nothing))},
		{"HEXPIRE,HPEXPIRE,HPERSIST", ifMissing(answers("-2"))},
		{"MGET,HMGET,HTTL,HPTTL,HEXPIRETIME,HPEXPIRETIME,HGETEX,HGETDEL,HEXPIRE,HPEXPIRE,HPERSIST", func(t *Traits) { t.itemwise = true }},
		{"EXISTS,TOUCH,DEL,UNLINK", func(t *Traits) { t.countsKeys = true }},
		{"DEL,UNLINK,DELEX,GETDEL,GETEX,EXPIRE,PEXPIRE,EXPIREAT,PEXPIREAT,PERSIST,MOVE," +
			"HDEL,HGETDEL,HGETEX,HEXPIRE,HPEXPIRE,HEXPIREAT,HPEXPIREAT,HPERSIST," +
			"LPOP,RPOP,BLPOP,BRPOP,LMPOP,BLMPOP,LREM,LSET,LTRIM,LINSERT,LPUSHX,RPUSHX,SPOP,SREM," +
			"ZREM,ZPOPMIN,ZPOPMAX,BZPOPMIN,BZPOPMAX,ZMPOP,BZMPOP,ZREMRANGEBYRANK,ZREMRANGEBYSCORE,ZREMRANGEBYLEX," +
			"XDEL,XDELEX,XTRIM,XACK,XACKDEL,XCLAIM,XAUTOCLAIM,XREADGROUP,XSETID,XNACK,XCFGSET,XGROUP DESTROY,XGROUP SETID,XGROUP CREATECONSUMER,XGROUP DELCONSUMER,VREM",
			func(t *Traits) { t.NeedsKey = true }},
	}
}

func waits() []entry {
	timeout := func(limit func([]string) (time.Duration, bool)) func(*Traits) {
		return func(t *Traits) { t.Timeout = limit }
	}
	minIdle := func(idle func([]string) time.Duration) func(*Traits) { return func(t *Traits) { t.MinIdle = idle } }
	return []entry{
		{"BLPOP,BRPOP,BLMOVE,BRPOPLPUSH,BZPOPMIN,BZPOPMAX", timeout(timeoutAt(-1, time.Second))},
		{"BLMPOP,BZMPOP", timeout(timeoutAt(1, time.Second))},
		{"BLMOVEM", timeout(timeoutAt(5, time.Second))},
		{"WAIT,WAITAOF", timeout(timeoutAt(-1, time.Millisecond))},
		{"XREAD,XREADGROUP", timeout(millisAfter("BLOCK"))},
		{"XCLAIM,XAUTOCLAIM", minIdle(withoutFlag(timeoutAt(4, time.Millisecond)))},
		{"XPENDING", minIdle(withoutFlag(millisAfter("IDLE")))},
		{"XREADGROUP", minIdle(withoutFlag(millisAfter("CLAIM")))},
	}
}
