from datetime import timedelta

from redis import Redis


def touch(redis: Redis, prefix: str, id: str, idle: timedelta) -> dict[str, str] | None:
    """Returns the session's fields and restarts its countdown, or None if there is no such session."""
    key = prefix + id
    # EXPIRE does nothing to a missing key, and HGETALL gives an empty hash.
    with redis.pipeline(transaction=True) as tx:
        tx.hgetall(key)
        tx.expire(key, idle)
        session, _ = tx.execute()
    return session or None
