from datetime import timedelta

from redis import Redis


def grant_sudo(redis: Redis, prefix: str, id: str, window: timedelta) -> None:
    """Gives a session the field sudo for the length of window."""
    # TODO: set the field sudo to 1, with a timer of its own.
