from datetime import timedelta

from redis import Redis


def store_token(redis: Redis, prefix: str, id: str, token: str, lifetime: timedelta) -> None:
    """Puts a refreshed token in the session's vault."""
    # Activity renews the cookie, so it must renew the vault too, and from the
    # same setting. SET writes the value and the TTL in one command, and with XX
    # it does not bring back a vault that a logout has just deleted.
    redis.set(prefix + id, token, px=lifetime, xx=True)
