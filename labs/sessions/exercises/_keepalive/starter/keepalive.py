from datetime import timedelta

from redis import Redis


def authenticate(redis: Redis, prefix: str, id: str, now_ms: int, idle: timedelta) -> str:
    """Runs before every request. Returns the id of the session's user, or "" if there is no such session."""
    key = prefix + id
    session = redis.hgetall(key)
    if "userId" not in session:
        return ""
    # Keeps the session alive.
    redis.hset(key, "lastSeen", now_ms)
    return session["userId"]
