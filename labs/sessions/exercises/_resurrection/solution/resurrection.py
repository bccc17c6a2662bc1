from datetime import timedelta

from redis import Redis

# A transaction cannot look at a reply and then decide. A script can, and no
# other client's command runs in the middle of it.
VISIT = """
local user = redis.call('HGET', KEYS[1], 'userId')
if not user then return '' end
redis.call('HSET', KEYS[1], 'lastSeen', ARGV[1])
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return user
"""


def authenticate(redis: Redis, prefix: str, id: str, now_ms: int, idle: timedelta) -> str:
    """Runs before every request. Returns the id of the session's user, or "" if there is no such session."""
    return redis.eval(VISIT, 1, prefix + id, now_ms, idle // timedelta(milliseconds=1))
