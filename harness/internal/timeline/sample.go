// Package timeline records what happens on a server: the commands sent, and
// how long each key and timed field has left after them.
package timeline

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/rehearse/rehearse/harness/result"
)

// sampleScript reads every lifetime in one step, so that a sample is one
// moment. Its limits keep the server from stalling on a large data set, and
// pcall lets it run on servers that have no HPTTL. ARGV names the fields to
// list even without a timer.
const sampleScript = `
local lives, followed = {}, {}
for _, name in ipairs(ARGV) do followed[name] = true end
local keys = redis.call('SCAN', 0, 'COUNT', 200)[2]
for _, key in ipairs(keys) do
  local left = redis.call('PTTL', key)
  if left ~= -2 then
    lives[#lives + 1] = {key = key, remaining_ms = left}
    if redis.call('TYPE', key).ok == 'hash' and redis.call('HLEN', key) <= 128 then
      local fields = redis.call('HKEYS', key)
      for i, ms in ipairs(redis.pcall('HPTTL', key, 'FIELDS', #fields, unpack(fields))) do
        if ms >= 0 or ms == -1 and followed[key .. ' ' .. fields[i]] then
          lives[#lives + 1] = {key = key, field = fields[i], remaining_ms = ms}
        end
      end
    end
  end
end
for _, life in ipairs(lives) do life.remaining_ms = math.min(life.remaining_ms, 99999999999999) end
return #lives == 0 and '[]' or cjson.encode(lives)`

// IsSample reports whether a command is the one that Sample sends.
func IsSample(args []string) bool { return len(args) > 1 && args[1] == sampleScript }

// Sample lists the keys of the client's database (about the first 200) and
// their timed fields, sorted, with the time that each has left.
func Sample(ctx context.Context, client redis.Scripter) ([]result.Life, error) {
	return sampleAfter(ctx, client, nil)
}

// sampleAfter is Sample, but goes on listing a field whose timer has been
// cleared since the earlier sample: left out, it would seem to have expired.
func sampleAfter(ctx context.Context, client redis.Scripter, earlier []result.Life) ([]result.Life, error) {
	var followed []any
	for _, life := range earlier {
		if life.Field != "" {
			followed = append(followed, life.Key+" "+life.Field)
		}
	}
	encoded, err := client.Eval(ctx, sampleScript, nil, followed...).Text()
	if err != nil {
		return nil, err
	}
	var lives []result.Life
	if err := json.Unmarshal([]byte(encoded), &lives); err != nil {
		return nil, err
	}
	slices.SortFunc(lives, func(a, b result.Life) int {
		return cmp.Or(cmp.Compare(a.Key, b.Key), cmp.Compare(a.Field, b.Field))
	})
	return lives, nil
}
