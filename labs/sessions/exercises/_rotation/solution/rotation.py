from redis import Redis, ResponseError


def rotate(redis: Redis, prefix: str, old_id: str, new_id: str) -> bool:
    """Moves a session to a new id, and reports whether there was one to move."""
    # RENAME takes the data and every timer along. Asking EXISTS first would
    # not help: the session could expire between the two commands.
    try:
        redis.rename(prefix + old_id, prefix + new_id)
    except ResponseError as error:
        if "no such key" in str(error):
            return False
        raise
    return True
