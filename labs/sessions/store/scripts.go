package store

import "github.com/redis/go-redis/v9"

// These are scripts because MULTI cannot ask whether the session still exists
// before it writes. Time is the server's, so the application servers' clocks
// need not agree.

const nowMS = `
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)`

// ARGV: life in ms, then fields and values. Nothing is rolled back if a script
// fails half-way, so the deadline is set before the data.
var createScript = redis.NewScript(`-- create` + nowMS + `
redis.call('HSET', KEYS[1], '_created', now)
redis.call('PEXPIRE', KEYS[1], ARGV[1])
for i = 2, #ARGV, 2 do redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1]) end
return 1`)

// ARGV: the idle limit and the greatest age, in ms. The age is read each time,
// so a lower limit also catches the sessions that already exist.
var touchScript = redis.NewScript(`-- touch` + nowMS + `
local created = tonumber(redis.call('HGET', KEYS[1], '_created'))
if not created then return nil end
local life, maxAge = tonumber(ARGV[1]), tonumber(ARGV[2])
if maxAge > 0 then life = math.min(life, created + maxAge - now) end
if life <= 0 then
  redis.call('UNLINK', KEYS[1])
  return nil
end
redis.call('PEXPIRE', KEYS[1], life)
return redis.call('HGETALL', KEYS[1])`)

// ARGV: fields and values.
var updateScript = redis.NewScript(`-- update
if redis.call('EXISTS', KEYS[1]) == 0 then return nil end
for i = 1, #ARGV, 2 do redis.call('HSET', KEYS[1], ARGV[i], ARGV[i + 1]) end
return 1`)

// KEYS: old and new. ARGV: fields and values.
var rotateScript = redis.NewScript(`-- rotate
if redis.call('EXISTS', KEYS[1]) == 0 then return nil end
if redis.call('RENAMENX', KEYS[1], KEYS[2]) == 0 then return redis.error_reply('ERR the new session id is taken') end
for i = 1, #ARGV, 2 do redis.call('HSET', KEYS[2], ARGV[i], ARGV[i + 1]) end
return 1`)

// ARGV: field, value, life in ms. On a server without field timers the first
// HPEXPIRE fails, before HSET can write a flag that would never end.
var grantScript = redis.NewScript(`-- grant
if redis.call('EXISTS', KEYS[1]) == 0 then return nil end
redis.call('HPEXPIRE', KEYS[1], ARGV[3], 'FIELDS', 1, ARGV[1])
redis.call('HSET', KEYS[1], ARGV[1], ARGV[2])
redis.call('HPEXPIRE', KEYS[1], ARGV[3], 'FIELDS', 1, ARGV[1])
return 1`)
