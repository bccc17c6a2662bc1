from datetime import timedelta

from redis import Redis


def store_token(redis: Redis, prefix: str, id: str, token: str, lifetime: timedelta) -> None:
    """Puts a refreshed token in the session's vault."""
    key = prefix + id
    # Stay in step with the cookie: use the time that the vault has left.
    left = redis.ttl(key)
    redis.set(key, token, ex=left if left > 0 else lifetime)
