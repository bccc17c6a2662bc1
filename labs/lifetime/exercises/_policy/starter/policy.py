def evaluate(created_at: int, last_activity: int, now: int, idle: int, absolute: int) -> str:
    """Returns why a session has ended, or "" if it has not. Times and limits are in milliseconds."""
    # TODO: return "absolute_timeout" or "idle_timeout" when a limit is passed.
    return ""
