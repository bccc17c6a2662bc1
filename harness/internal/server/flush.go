package server

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rehearse/rehearse/harness/internal/reply"
)

// flushScript flushes only if every key that would go is ours. Looking and
// flushing are one step, so no write can come between them. ARGV holds the
// number of words in the flush command, those words, and the digests of our keys.
const flushScript = `
local last, owned = tonumber(ARGV[1]) + 1, {}
for i = last + 1, #ARGV do owned[ARGV[i]] = true end
local function allOwned()
  for _, key in ipairs(redis.call('KEYS', '*')) do
    if not owned[redis.sha1hex(key)] then return false end
  end
  return true
end
local safe = allOwned()
if ARGV[2]:upper() == 'FLUSHALL' then
  for db in redis.call('INFO', 'keyspace'):gmatch('db(%d+):') do
    redis.call('SELECT', db)
    safe = safe and allOwned()
  end
end
if not safe then return redis.error_reply('ERR not flushed: the server holds keys that rehearse did not write') end
return redis.pcall(unpack(ARGV, 2, last))`

func guardedFlush(flush, owned []string) []string {
	return slices.Concat([]string{"EVAL", flushScript, "0", strconv.Itoa(len(flush))}, flush, owned)
}

// scriptFlush finds a flush that a script spells out, which nothing can guard.
var scriptFlush = regexp.MustCompile(`(?i)call\s*\(\s*['"]flush(all|db)['"]`)

var errScriptFlush = errors.New("a script that flushes is not sent to a server given by URL")

// guard returns what to send for a command that may write.
func (l *loan) guard(ctx context.Context, args []string, wire []byte) ([]byte, error) {
	switch name := strings.ToUpper(args[0]); {
	case name == "FLUSHALL" || name == "FLUSHDB":
		err := l.witness.catchUp(ctx) // for the keys that scripts have made
		return reply.AppendCommand(nil, guardedFlush(args, l.witness.owned())), err
	case (name == "EVAL" || name == "SCRIPT") && slices.ContainsFunc(args[1:], scriptFlush.MatchString):
		return nil, errScriptFlush
	}
	l.witness.expect(args)
	return wire, nil
}
