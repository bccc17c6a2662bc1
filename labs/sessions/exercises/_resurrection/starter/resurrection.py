from datetime import timedelta

from redis import Redis


def authenticate(redis: Redis, prefix: str, id: str, now_ms: int, idle: timedelta) -> str:
    """Runs before every request. Returns the id of the session's user, or "" if there is no such session."""
    key = prefix + id
    with redis.pipeline(transaction=True) as tx:
        tx.hgetall(key)
        tx.hset(key, "lastSeen", now_ms)
        tx.expire(key, idle)
        session, _, _ = tx.execute()
    return session.get("userId", "")
