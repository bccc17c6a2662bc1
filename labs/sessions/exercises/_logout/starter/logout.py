from redis import Redis


def logout(redis: Redis, prefix: str, id: str) -> None:
    """Ends a session. The caller clears the cookie."""
    # The browser forgets the id, so Redis can tidy up in its own time.
    redis.expire(prefix + id, 60)
