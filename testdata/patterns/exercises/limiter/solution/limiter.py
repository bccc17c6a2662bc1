import secrets

from redis import Redis

ALLOW = """
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', ARGV[3] - ARGV[2])
if redis.call('ZCARD', KEYS[1]) >= tonumber(ARGV[1]) then return 0 end
redis.call('ZADD', KEYS[1], ARGV[3], ARGV[4])
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return 1
"""


def allow(redis: Redis, key: str, limit: int, window_ms: int, now_ms: int) -> bool:
    return redis.eval(ALLOW, 1, key, limit, window_ms, now_ms, secrets.token_hex(8)) == 1
