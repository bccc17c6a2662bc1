from datetime import timedelta

from redis import Redis


def create(redis: Redis, prefix: str, id: str, fields: dict[str, str], idle: timedelta) -> None:
    """Stores a new session that expires after idle."""
    # TODO: store fields in a hash at prefix + id, and give the key its TTL.
