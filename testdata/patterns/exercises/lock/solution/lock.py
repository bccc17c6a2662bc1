import secrets
from datetime import timedelta

from redis import Redis

RELEASE = "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0"


def acquire(redis: Redis, key: str, lease: timedelta) -> str | None:
    token = secrets.token_hex(16)
    return token if redis.set(key, token, nx=True, px=lease) else None


def release(redis: Redis, key: str, token: str) -> bool:
    return redis.eval(RELEASE, 1, key, token) == 1
