from datetime import timedelta

from redis import Redis


def acquire(redis: Redis, key: str, lease: timedelta) -> str | None:
    return None


def release(redis: Redis, key: str, token: str) -> bool:
    return False
