from datetime import timedelta

from redis import Redis


def grant_sudo(redis: Redis, prefix: str, id: str, window: timedelta) -> None:
    """Gives a session the field sudo for the length of window."""
    key = prefix + id
    # HSET clears a field's timer, so HEXPIRE has to follow it every time.
    # From Redis 8.0, HSETEX does both in one command.
    with redis.pipeline(transaction=True) as tx:
        tx.hset(key, "sudo", "1")
        tx.hexpire(key, window, "sudo")
        tx.execute()
