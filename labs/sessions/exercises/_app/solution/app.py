import secrets

from redis import Redis

IDLE_SECONDS = 30 * 60

ADD_IF_ALIVE = """
if redis.call('EXISTS', KEYS[1]) == 0 then return 0 end
return redis.call('HINCRBY', KEYS[1], 'items', 1)"""


def key(sid: str) -> str:
    return f"session:{sid}"


def create(redis: Redis) -> str:
    """Starts a visitor's session, and returns its id."""
    sid = secrets.token_urlsafe(16)
    redis.pipeline().hset(key(sid), "items", 0).expire(key(sid), IDLE_SECONDS).execute()
    return sid


def load(redis: Redis, sid: str) -> dict[str, str]:
    """Returns a session's fields, or none if it is over."""
    redis.expire(key(sid), IDLE_SECONDS)
    return redis.hgetall(key(sid))


def log_in(redis: Redis, sid: str, user: str) -> str:
    """Makes a visitor's session a user's, and returns the id for the cookie."""
    fresh = secrets.token_urlsafe(16)
    redis.rename(key(sid), key(fresh))
    redis.hset(key(fresh), "user", user)
    return fresh


def add_item(redis: Redis, sid: str, session: dict[str, str]) -> None:
    """Puts one more item in the cart of a session that load has returned."""
    redis.eval(ADD_IF_ALIVE, 1, key(sid))


def log_out(redis: Redis, sid: str) -> None:
    """Ends a session. The route clears the cookie."""
    redis.unlink(key(sid))


def cookie(sid: str) -> str:
    """The Set-Cookie header for a session. A site on HTTPS adds Secure."""
    return f"sid={sid}; Path=/; HttpOnly; SameSite=Lax"
