from datetime import timedelta

from redis import Redis


def authenticate(redis: Redis, prefix: str, id: str, now_ms: int, idle: timedelta) -> str:
    """Runs before every request. Returns the id of the session's user, or "" if there is no such session."""
    key = prefix + id
    session = redis.hgetall(key)
    if "userId" not in session:
        return ""
    # HSET records the visit. Only EXPIRE moves the deadline. A logout just
    # after the read above is still a danger: see the exercise "resurrection".
    with redis.pipeline(transaction=True) as tx:
        tx.hset(key, "lastSeen", now_ms)
        tx.expire(key, idle)
        tx.execute()
    return session["userId"]
