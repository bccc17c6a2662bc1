import secrets


def new_id(user_id: str) -> str:
    """Returns the id for a new session of that user."""
    # The user plays no part: the id is only a reference to the session.
    return secrets.token_urlsafe(16)
