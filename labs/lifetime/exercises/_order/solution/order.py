from redis import Redis


def validate(redis: Redis, prefix: str, id: str, now: int, idle: int) -> str:
    """Runs on every request. Returns why the session is refused, or "" to let the request through.

    Times and limits are in milliseconds.
    """
    key = prefix + id
    last_activity = redis.hget(key, "lastActivity")
    if last_activity is None:
        return "no_session"
    if idle > 0 and now - int(last_activity) > idle:
        redis.delete(key)
        return "idle_timeout"
    # The stamp overwrites the only evidence of idleness, so it comes last.
    stamp(redis, key, "lastActivity", now)
    return ""


def stamp(redis: Redis, key: str, *names_and_values: str | int) -> None:
    """Sets fields of the record, unless a logout has just deleted it."""
    script = "return redis.call('EXISTS', KEYS[1]) == 1 and redis.call('HSET', KEYS[1], unpack(ARGV)) or 0"
    redis.eval(script, 1, key, *names_and_values)
