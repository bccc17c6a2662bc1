from redis import Redis


def rotate(redis: Redis, prefix: str, old_id: str, new_id: str) -> bool:
    """Moves a session to a new id, and reports whether there was one to move."""
    # TODO: move the session from prefix + old_id to prefix + new_id.
    return False
