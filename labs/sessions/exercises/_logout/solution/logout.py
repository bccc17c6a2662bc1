from redis import Redis


def logout(redis: Redis, prefix: str, id: str) -> None:
    """Ends a session. The caller clears the cookie."""
    # DEL would do as well. UNLINK frees a large value in the background.
    redis.unlink(prefix + id)
