def evaluate(created_at: int, last_activity: int, now: int, idle: int, absolute: int) -> str:
    """Returns why a session has ended, or "" if it has not. Times and limits are in milliseconds."""
    if absolute > 0 and now - created_at > absolute:
        return "absolute_timeout"
    if idle > 0 and now - last_activity > idle:
        return "idle_timeout"
    return ""
