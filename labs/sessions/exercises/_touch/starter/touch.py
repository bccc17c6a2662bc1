from datetime import timedelta

from redis import Redis


def touch(redis: Redis, prefix: str, id: str, idle: timedelta) -> dict[str, str] | None:
    """Returns the session's fields and restarts its countdown, or None if there is no such session."""
    # TODO: read the hash at prefix + id and renew its TTL.
    return None
