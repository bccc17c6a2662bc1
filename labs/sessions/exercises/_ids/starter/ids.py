import time


def new_id(user_id: str) -> str:
    """Returns the id for a new session of that user."""
    return f"{user_id}-{time.time_ns()}"
