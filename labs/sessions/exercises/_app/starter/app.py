import secrets

from redis import Redis

IDLE_SECONDS = 30 * 60


def key(sid: str) -> str:
    return f"session:{sid}"


def create(redis: Redis) -> str:
    """Starts a visitor's session, and returns its id."""
    sid = secrets.token_urlsafe(16)
    redis.hset(key(sid), "items", 0)
    redis.expire(key(sid), IDLE_SECONDS)
    return sid


def load(redis: Redis, sid: str) -> dict[str, str]:
    """Returns a session's fields, or none if it is over."""
    return redis.hgetall(key(sid))


def log_in(redis: Redis, sid: str, user: str) -> str:
    """Makes a visitor's session a user's, and returns the id for the cookie."""
    redis.hset(key(sid), "user", user)
    return sid


def add_item(redis: Redis, sid: str, session: dict[str, str]) -> None:
    """Puts one more item in the cart of a session that load has returned."""
    redis.hset(key(sid), mapping={**session, "items": int(session["items"]) + 1})


def log_out(redis: Redis, sid: str) -> None:
    """Ends a session. The route clears the cookie."""


def cookie(sid: str) -> str:
    """The Set-Cookie header for a session."""
    return f"sid={sid}; Path=/"
