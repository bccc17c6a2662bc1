from redis import Redis


def allow(redis: Redis, key: str, limit: int, window_ms: int, now_ms: int) -> bool:
    return True
