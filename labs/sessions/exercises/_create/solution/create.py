from datetime import timedelta

from redis import Redis


def create(redis: Redis, prefix: str, id: str, fields: dict[str, str], idle: timedelta) -> None:
    """Stores a new session that expires after idle."""
    key = prefix + id
    # A pipeline wraps its commands in MULTI and EXEC. Redis runs nothing until
    # EXEC arrives, so a crash before then leaves nothing behind.
    with redis.pipeline(transaction=True) as tx:
        tx.hset(key, mapping=fields)
        tx.expire(key, idle)
        tx.execute()
